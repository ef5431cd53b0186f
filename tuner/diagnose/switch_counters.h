/* A snapshot from the switches of an inventory. Nothing is written to them. */
#pragma once

#include "tuner/devices/inventory.h"

typedef struct {
    const char *text; /* the time and the switch's own JSON, as counters_read takes them; NULL if it failed */
    message problem;  /* why, or what is missing from the text; or "" */
    arena memory;     /* the caller releases it */
} switch_snapshot;

/* Fills a zeroed one for each switch. A switch that fails does not stop the others. */
status switch_counters_take(const inventory *listed, int thread_count, const atomic_bool *cancel,
                            switch_snapshot *taken, message *why);
