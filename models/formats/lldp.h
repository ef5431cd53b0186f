/* Private: what the readers of LLDP's tables, blocks and JSON share. */
#pragma once

#include "models/formats/cabling.h"

/* A switch whose neighbours were read. */
typedef struct lldp_reporter {
    const char *name;
    const char *path; /* of its file; NULL if a prompt names it, so that the name is sure */
} lldp_reporter;

typedef struct {
    char local_port[MAX_PORT_NAME + 2], speed[16];
    char name[MAX_DEVICE_NAME + 2], chassis[MAX_PORT_NAME + 1];
    char port[MAX_PORT_NAME + 1], description[MAX_PORT_NAME + 1];
} lldp_neighbour;

#define SET_TEXT(field, ...) text_format(field, sizeof(field), __VA_ARGS__)

/* One without a local port, or with nothing at the far end, is passed over. */
status lldp_add(cabling *cabled, const char *reporter, lldp_neighbour seen, message *why);

/* lldpctl's JSON in both its forms, or EOS's. */
status lldp_read_json(const text_file *file, const char *start, size_t length, const char *reporter,
                      cabling *cabled, message *why);
