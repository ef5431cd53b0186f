/* The list of switches, and how to reach each. docs/devices.md has the format. */
#pragma once

#include "models/readers/document.h"
#include "tuner/devices/driver.h"

enum { MAX_SWITCHES = 16384 };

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

typedef struct {
    int count;
    listed_switch *switches;
    file_set files;
    document_node root;
    arena memory;
} inventory;

/* Takes the secrets from the environment. Call inventory_release whether or not it succeeds. */
status inventory_load(const char *path, inventory *listed, message *why);

/* Keeps only the switches that match one of these shell patterns, which commas separate. Each must match. */
status inventory_keep(inventory *listed, const char *patterns, message *why);

void inventory_release(inventory *listed);
