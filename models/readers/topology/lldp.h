/* From what each switch sees of its neighbours to cables. */
#pragma once

#include "models/readers/topology/cabling.h"

/* One table, or its like, and the switch whose neighbours it lists. */
typedef struct {
    const char *name;
    const char *path; /* of its file; NULL if a prompt names it, so that the name is sure */
} lldp_reporter;

/* The first end is the switch that reports it. Both ends may report one cable. */
typedef struct {
    cable seen;
    int report; /* counted in the order of reading */
    bool is_on_subinterface;
} lldp_sighting;

/* Set `cabled`, and zero the rest. */
typedef struct {
    cabling *cabled;
    LIST_OF(lldp_sighting) sightings;
    LIST_OF(lldp_reporter) reporters;
} lldp_survey;

typedef struct {
    char local_port[MAX_PORT_NAME + 2], speed[16];
    char name[MAX_DEVICE_NAME + 2], chassis[MAX_PORT_NAME + 1];
    char port[MAX_PORT_NAME + 1], description[MAX_PORT_NAME + 1];
} lldp_neighbour;

#define SET_TEXT(field, ...) text_format(field, sizeof(field), __VA_ARGS__)

/* One without a local port, or with nothing at the far end, is passed over. */
status lldp_add(lldp_survey *survey, const char *reporter, lldp_neighbour seen, message *why);

/* Adds the cables to the survey's cabling, each once. */
status lldp_join_sightings(lldp_survey *survey, message *why);
