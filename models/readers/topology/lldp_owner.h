/* LLDP output does not say whose it is. That comes from a line above it, from a prefix on each of its lines,
 * or else from the file's name. */
#pragma once

#include "models/readers/topology/cabling_names.h"

enum { LLDP_LINE_BYTES = 1024 };

typedef struct {
    char name[MAX_DEVICE_NAME + 2];
    bool is_sure; /* the switch's own prompt gave it */
} lldp_owner;

lldp_owner lldp_owner_of_file(const char *path);

/* Whether the line names the owner of what follows: a prompt, an ssh command, or a tool's header. */
bool lldp_names_owner(const char *line, bool is_between_rules, lldp_owner *owner);

/* Of "leaf1: " or "leaf1 | "; else 0. */
size_t lldp_prefix_length(const char *line, lldp_owner *owner);
