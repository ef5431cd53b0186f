/* The readings of counters at one moment. */
#pragma once

#include "common/arena.h"
#include "models/parsing/files.h"
#include "models/readers/counters/counter_names.h"

#include <stdint.h>

enum { MAX_COUNTER_READINGS = 1 << 22 };

typedef struct {
    const char *device, *port; /* either may be "" */
    const char *path;
    uint64_t value;
    float grain; /* to which the value was rounded, or 0 */
    int line;
    int order;   /* of reading */
    short queue; /* the RoCE queue or ANY_QUEUE; or, of COUNTER_SENT_BYTES, another */
    uint8_t id, source;
    bool is_nic;
} counter_reading;

/* Set `noticed`, in whose arena all of it lives, and `queue`; zero the rest. */
typedef struct {
    warnings *noticed;
    int queue;
    LIST_OF(counter_reading) readings;
} snapshot;

/* Sorts the readings, and keeps one of each counter. Refuses two values from one source. */
status counters_settle(snapshot *taken, message *why);

/* The order of settled readings: by device, port, counter and queue. */
int counters_compare(const counter_reading *a, const counter_reading *b);
