/* What all that acts during a run shares: the clock, the agenda's kinds of event, and the engine that moves
 * what is sent. */
#pragma once

#include "simcore/engine.h"

enum {
    EVENT_STEP_DUE = TRAFFIC_MESSAGE_DONE + 1,
    EVENT_STEP_ENDED,
    EVENT_PROJECTION_DUE,
    EVENT_PLACE_PIECES,
    EVENT_LOAD_REPORTED,
    EVENT_TELL_WORKLOAD /* plus its cause, so it comes last */
};

#define CLOCK_LIMIT_PS ((sim_ps)1 << 62)

/* A cause is a tenant, and the sampler's number for the last of its operations that led to an event. */
static inline int cause_of(int operation, int tenant)
{
    return operation * SIM_MAX_TENANTS + tenant;
}

static inline int cause_operation(int cause)
{
    return cause / SIM_MAX_TENANTS;
}

static inline int cause_tenant(int cause)
{
    return cause % SIM_MAX_TENANTS;
}

typedef struct {
    sim_traffic traffic;
    const sim_engine *engine; /* NULL for an infinitely fast fabric */
    void *engine_state;
    sim_ps now_ps, measuring_from_ps;
    bool is_measuring;
    sim_tally tallies[SIM_MAX_TENANTS]; /* from the start of the run */
} sim_transport;

static inline void transport_plan(sim_transport *transport, sim_ps at_ps, int kind, int64_t subject)
{
    sim_agenda_add(&transport->traffic.agenda, transport->traffic.memory, at_ps, kind, subject);
}

static inline void transport_tell_workload(sim_transport *transport, sim_ps at_ps, int64_t tag, int cause)
{
    transport_plan(transport, at_ps, EVENT_TELL_WORKLOAD + cause, tag);
}

/* `completion` is from traffic_expect. */
static inline void transport_send(sim_transport *transport, int pair, double wire_bytes, int completion)
{
    traffic_post(&transport->traffic, &transport->traffic.pairs[pair], (int64_t)wire_bytes, completion,
                 transport->now_ps);
    if (!transport->traffic.memory->exhausted)
        transport->engine->start(transport->engine_state, pair, transport->now_ps);
}

static inline void transport_count_transfers(sim_transport *transport, int cause, double count,
                                             double duration_ps)
{
    sim_tally *own = &transport->tallies[cause_tenant(cause)];
    transport->traffic.result->transfer_count += count;
    transport->traffic.result->transfer_ps += duration_ps;
    own->transfer_count += count;
    own->transfer_ps += duration_ps;
}
