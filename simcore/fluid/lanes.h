/* The state of stepped flows, laid out for vectors. */
#pragma once

#include "simcore/fluid/step.h"

/* While a flow is stepped these hold its state; the first six are copies from its queue pair. */
typedef enum {
    LANE_RATE,
    LANE_DUE_PS, /* the sender's next CNP or timer */
    LANE_POSTED,
    LANE_MESSAGE_END,
    LANE_COUNTER_END,
    LANE_WINDOW,
    LANE_SENT,
    LANE_DELIVERED,
    LANE_CEILING, /* see fluid_ceiling_rate */
    LANE_ROUND_TRIP_PS,
    LANE_ENDING_STEP_PS, /* the step that the end of its oldest message calls for */
    LANE_BRIEF_UNTIL_PS, /* after this it has run so long that ending late by a step hardly counts */
    LANE_UNTIL_MARK,     /* marked bytes still to arrive before they make a marked packet */
    LANE_STEP_SENT,      /* bytes sent in the latest step */
    LANE_ARRIVAL_RATE,   /* at the receiver, in the latest step */
    LANE_EARLIER_RATE,   /* and in the one before */
    LANE_MARKED_RATE,
    LANE_EARLIER_MARKED_RATE,
    LANE_FIELD_COUNT
} lane_field;

enum { BLOCK_LANES = 4 };

typedef struct {
    _Alignas(32) double field[LANE_FIELD_COUNT][BLOCK_LANES];
} lane_block;

typedef struct {
    lane_block *blocks;
    int *flows; /* [capacity] whose each lane is */
    int count, capacity;
    /* A route that does not follow the ports' ranks is cut into segments that do, and takes a step for each.
     */
    parcel *cells; /* [segment_count][capacity] */
    int segment_count;
    double ending_step_ps; /* the least that a message which is about to end calls for, or infinity */
} lane_set;

#define LANE(lanes, lane, name) \
    (lanes)->blocks[(unsigned)(lane) / BLOCK_LANES].field[name][(unsigned)(lane) % BLOCK_LANES]
