/* Private: what the readers of LLDP's tables, blocks and JSON share. */
#pragma once

#include "models/readers/topology/cabling.h"

enum { LLDP_LINE_BYTES = 1024 };

/* One table, or its like, and the switch whose neighbours it lists. */
typedef struct lldp_reporter {
    const char *name;
    const char *path; /* of its file; NULL if a prompt names it, so that the name is sure */
} lldp_reporter;

typedef struct lldp_sighting {
    cable seen;
    int report; /* counted in the order of reading */
    bool is_on_subinterface;
} lldp_sighting;

typedef struct {
    char local_port[MAX_PORT_NAME + 2], speed[16];
    char name[MAX_DEVICE_NAME + 2], chassis[MAX_PORT_NAME + 1];
    char port[MAX_PORT_NAME + 1], description[MAX_PORT_NAME + 1];
} lldp_neighbour;

#define SET_TEXT(field, ...) text_format(field, sizeof(field), __VA_ARGS__)

/* One without a local port, or with nothing at the far end, is passed over. */
status lldp_add(cabling *cabled, const char *reporter, lldp_neighbour seen, message *why);

/* ---- Whose they are ---- */

typedef struct {
    char name[MAX_DEVICE_NAME + 2];
    bool is_sure; /* the switch's own prompt gave it */
} lldp_owner;

lldp_owner lldp_owner_of_file(const char *path);

/* Whether the line names the owner of what follows: a prompt, an ssh command, or a tool's header. */
bool lldp_names_owner(const char *line, bool is_between_rules, lldp_owner *owner);

/* Of "leaf1: " or "leaf1 | "; else 0. */
size_t lldp_prefix_length(const char *line, lldp_owner *owner);

/* ---- Their forms ---- */

/* Into LLDP_LINE_BYTES, without the spaces at its end. */
void lldp_copy_line(const char *start, size_t length, char *line);

/* Whether it heads a table, or one of lldpctl's blocks. */
bool lldp_is_heading(const char *line);

/* `owner` holds until a line names another. */
status lldp_read_text(const text_file *file, lldp_owner owner, cabling *cabled, message *why);

/* lldpctl's JSON in both its forms, NVUE's or EOS's. */
status lldp_read_json(const text_file *file, const char *start, size_t length, const char *reporter,
                      cabling *cabled, message *why);
