/* Cabling: named devices and the cables between their ports, as plans and LLDP tables give them. A reader
 * adds what its file says; settling then tells servers from switches and leaves management out. */
#pragma once

#include "models/readers/reading.h"
#include "models/readers/topology/cabling_names.h"

typedef struct {
    const char *name;
    device_role role;
    const char *system;  /* words that name its operating system, or "" */
    const char *address; /* for management, or "" */
} cabled_device;

typedef struct {
    const char *name, *port; /* the port may be "" */
    int device;              /* once settled */
    const char *alias;       /* another name that the file has for the port, or NULL */
    bool is_first_hand;      /* the device itself reported the port */
} cable_end;

typedef struct {
    cable_end ends[2];
    double speed_bps; /* 0 if the file does not say */
} cable;

/* Set `found`, in whose arena all of it lives, and zero the rest. */
typedef struct {
    reading *found;
    const char *path; /* of the first file */
    LIST_OF(cabled_device) devices;
    LIST_OF(cable) cables;
    int server_count; /* once settled: servers come first, and both kinds are in the order of their names */
    int made_count;   /* of cables and sightings of them, against the limit */
} cabling;

/* Texts are copied, and the arena is checked later. */

void cabling_declare(cabling *cabled, cabled_device device);

/* `speed` may be "". */
status cabling_make_cable(cabling *cabled, cable_end a, cable_end b, const char *speed, cable *made,
                          message *why);
status cabling_add(cabling *cabled, cable_end a, cable_end b, const char *speed, message *why);

bool cabling_is_switch(const cabled_device *device);
