/* What groups.c measures, window by window, and rests.c goes on with. */
#pragma once

#include "simcore/fluid/state.h"

/* The means of a rate, a queue or a paused share over the latest two windows in which it was stepped. */
typedef struct {
    double total; /* its integral over time, at the start of the window under way */
    double latest, earlier;
} gauge;

static inline double gauge_mean(const gauge *self)
{
    return (self->latest + self->earlier) / 2;
}

typedef struct {
    gauge delivered;
    sim_ps read_ps;       /* when its window began, or its rest */
    sim_ps grouped_ps;    /* the latest review that put it in a group */
    sim_ps rest_until_ps; /* of the member by which its group is listed */
    int windows;          /* in a row, and in the same company, that its gauge has covered */
    int next;             /* a group's members form a ring */
} flow_record;

typedef struct {
    gauge queued, paused;
    double opening_queue_bytes, closing_queue_bytes; /* of the latest window */
    sim_ps read_ps, grouped_ps;
    bool is_resting, was_near;
} port_record;

struct fluid_groups {
    flow_record *flows; /* [route_count] */
    port_record *ports; /* [port_count] */
    sim_ps reviewed_ps;
    sim_ps accrued_ps;                 /* the resting ports' counters are complete up to here */
    index_list steady;                 /* a member of each group that is about to rest */
    index_list resting, resting_ports; /* as of the latest review, and so with some that have woken */
};

/* Once round the ring. Members that are added after `flow` on the way are visited too. */
// NOLINTBEGIN(bugprone-macro-parentheses): `flow` is declared
#define FOR_EACH_MEMBER(groups, first, flow)                                           \
    for (int flow = (first), flow##_count = 0; flow##_count++ == 0 || flow != (first); \
         flow = (groups)->flows[flow].next)
// NOLINTEND(bugprone-macro-parentheses)

/* A congested port binds the flows that cross it into one group. */
static inline bool fluid_port_is_congested(const fluid_engine *engine, int port)
{
    const port_record *record = &engine->groups->ports[port];
    return engine->ports[port].watch_index >= 0 || gauge_mean(&record->queued) > 0 ||
           gauge_mean(&record->paused) > 0;
}

/* rests.c */
void fluid_rest_steady_groups(fluid_engine *engine);
