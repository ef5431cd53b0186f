/* Cabling: named devices and the cables between their ports, as plans and LLDP tables give them. A reader
 * adds what its file says; settling then tells servers from switches and leaves management out. */
#pragma once

#include "models/readers/reading.h"

enum { CABLING_LIMIT_BYTES = 64 << 20, MAX_DEVICE_NAME = 127, MAX_PORT_NAME = 63 };

/* Settled devices are in this order. An upper switch is one whose name or role says spine or core. */
typedef enum {
    DEVICE_SERVER,
    DEVICE_SWITCH,
    DEVICE_UPPER_SWITCH,
    DEVICE_MANAGEMENT,
    DEVICE_UNSTATED
} device_role;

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

    /* LLDP's, whose first end is the switch that reports it. Both ends may report one cable. */
    LIST_OF(struct lldp_sighting) sightings;
    LIST_OF(struct lldp_reporter) reporters;
} cabling;

bool format_is_cabling(const file_format *format);

/* Reads and settles the files, which are a plan or several LLDP tables. */
status cabling_read(const text_file *files, int count, cabling *cabled, message *why);

/* ---- For readers. Texts are copied, and the arena is checked later. ---- */

status dot_read(const text_file *file, cabling *cabled, message *why);
status containerlab_read(const text_file *file, cabling *cabled, message *why);
status lldp_read(const text_file *file, cabling *cabled, message *why);
status lldp_join_sightings(cabling *cabled, message *why);

status cabling_describe(const text_file *file, reading *found, message *why);
void cabling_declare(cabling *cabled, cabled_device device);

/* `speed` may be "". */
status cabling_make_cable(cabling *cabled, cable_end a, cable_end b, const char *speed, cable *made,
                          message *why);
status cabling_add(cabling *cabled, cable_end a, cable_end b, const char *speed, message *why);

/* ---- For settling ---- */

bool cabling_is_switch(const cabled_device *device);

/* Once roles are told, and ends know their devices. */
status cabling_drop_front_ends(cabling *cabled, message *why);

/* What the words in a name such as "pod1-leaf3" say. */
device_role cabling_role_by_name(const char *name);
bool cabling_is_switch_port(const char *port);
bool cabling_is_nic_port(const char *port);
bool cabling_is_mac(const char *text);

/* One that devices have until they are given their own, such as "sonic" or "localhost.localdomain". */
bool cabling_is_factory_name(const char *name);

/* Without its domain. An address has none. */
size_t cabling_host_name_length(const char *name);

/* How much of a port's name is left without a subinterface's ".100". */
size_t cabling_physical_port_length(const char *port);

/* "Ethernet1/1" for "Et1/1", as EOS's tables shorten it. */
void cabling_spell_out_port(const char *port, char *spelled, size_t size);

/* Letter case aside, and "leaf2" before "leaf10". */
int cabling_compare_names(const char *a, const char *b);
