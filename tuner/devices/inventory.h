/* The list of switches and hosts, and how to reach each. docs/reference/devices.md has the format. */
#pragma once

#include "models/parsing/document.h"
#include "tuner/devices/driver.h"
#include "tuner/devices/nic_files.h"

enum { MAX_SWITCHES = 16384, MAX_HOSTS = 65536, MAX_HOST_NICS = 64 };

typedef struct {
    const char *name;
    const switch_driver *driver;
    endpoint where;
    int tier; /* 0 if it is not given */
    int queue;
    double apply_timeout_s;
    double buffer_bytes;  /* for groups without their own; 0 if it is not given */
    double most_rounding; /* the share by which a fill level may miss a threshold */
    int group_count;
    port_group groups[MAX_PROFILES];
    const document_node *source;
} listed_switch;

/* Names have only letters, digits and ._:-, so a script may hold them as they are. */
typedef struct {
    text_list names, nics;
    const char *command; /* runs the script on its input on every host */
    const nic_files *files;
    double timeout_s;
} listed_hosts;

typedef struct {
    int count;
    listed_switch *switches;
    listed_hosts hosts;
    text_list secret_names; /* of environment variables, which no command of the user's gets; NULL-ended */
    file_set files;
    document_node root;
    arena memory;
} inventory;

/* Takes the secrets from the environment. Call inventory_release whether or not it succeeds. */
status inventory_load(const char *path, inventory *listed, message *why);

/* Keeps only the switches and hosts that match one of these shell patterns, which commas separate. Each must
 * match. */
status inventory_keep(inventory *listed, const char *patterns, message *why);

/* A view of it with the switches, the hosts or both. It is not released. */
inventory inventory_part(const inventory *listed, bool has_switches, bool has_hosts);

void inventory_release(inventory *listed);
