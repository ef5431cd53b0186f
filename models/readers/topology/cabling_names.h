/* What the names of devices and ports give away. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MAX_DEVICE_NAME = 127, MAX_PORT_NAME = 63 };

/* Settled devices are in this order. An upper switch is one whose name or role says spine or core. */
typedef enum {
    DEVICE_SERVER,
    DEVICE_SWITCH,
    DEVICE_UPPER_SWITCH,
    DEVICE_MANAGEMENT,
    DEVICE_UNSTATED
} device_role;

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
