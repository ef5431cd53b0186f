/* The runtime's private state. The runtime owns the clock, expands operations into messages on queue pairs,
 * lets the engine move them, and tells the workload what is done. */
#pragma once

#include "simcore/engine.h"
#include "simcore/runtime/pass.h"

enum {
    EVENT_STEP_DUE = TRAFFIC_MESSAGE_DONE + 1,
    EVENT_STEP_ENDED,
    EVENT_PROJECTION_DUE,
    EVENT_PLACE_PIECES,
    EVENT_LOAD_REPORTED,
    EVENT_TELL_WORKLOAD /* plus its cause, so it comes last */
};

#define CLOCK_LIMIT_PS ((sim_ps)1 << 62)

typedef struct {
    int steps_begun;
    int steps_ended; /* with all before them */
    int feeders[2];  /* or SIM_NO_TRANSFER */
    bool has_alarm;  /* for next_step_ps */
    sim_ps next_step_ps;
} transfer_progress;

typedef struct {
    int events_left;
    bool is_awaited; /* by a later step */
    bool has_ended;
    sim_ps started_ps;
} step_progress;

typedef struct sampler sampler;
typedef struct balancer balancer;
typedef struct recorder recorder;

/* An operation on the fabric, or some steps of one. */
typedef struct {
    sim_operation operation;
    int step_count;
    bool is_samplers;  /* and so is the tag; else it is the workload's */
    bool is_continued; /* earlier steps have filled the tree, so no transfer waits for its first data */
    bool is_company;   /* for a sample: its transfers are projected, and not counted here */
    int64_t tag;
    int cause;
    sim_ps earliest_end_ps;

    bool is_dropped;    /* it starts no more steps, and nobody hears of its end */
    int pending;        /* steps under way, and alarms for the next */
    int64_t steps_left; /* of all transfers */
    double transfer_ps;
    int next_free; /* 1 + a slot, while this one is free */
    int capacity;
    transfer_progress *transfers;
    step_progress *steps; /* [transfer_count][1 + lead] by the step's number, in turn */
} posting;

typedef struct {
    double wire_bytes;
    unsigned tenants;              /* a bit for the one that uses it, from its first use on */
    double placed_bytes, *by_path; /* [choice_count] of the simulated messages, if the pair can move */
} pair_load;

typedef struct {
    int steps_sending;
    sim_ps from_ps;
} connection_clock;

typedef struct {
    sim_tally so_far, before; /* now, and when its laps began */
    sim_ps from_ps;
    int first_cause, last_cause;
    sim_tenant_result measured;
    int64_t awaited_tag;
} tenant_account;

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

struct sim_runtime {
    sim_setup setup; /* the caller's, but for a network with host limits */
    sim_pass pass;
    sim_traffic traffic;
    const sim_engine *engine;
    void *engine_state, *workload_state;

    sim_ps now_ps, measuring_from_ps;
    bool is_measuring, is_finished;
    bool outlasts_clock; /* by some transfer's size alone */
    int cause;           /* of what the workload now hears */

    bool has_tenants;
    tenant_account tenants[SIM_MAX_TENANTS];
    int foreground_count; /* of the postings */
    unsigned awaiting;    /* a bit for each tenant that waits for one */

    LIST_OF(posting) postings;
    int first_free; /* 1 + a slot, or 0 */
    int posting_count;
    sim_ps busy_ps, busy_from_ps;  /* time with a posting, up to the latter */
    pair_load *loads;              /* [route_count] */
    connection_clock *connections; /* [connection_count] */
    sampler *sampler;              /* NULL if everything is simulated */
    balancer *balancer;            /* NULL if paths are fixed */
    recorder *recorder;            /* NULL unless a timeline is being filled */

    const sim_network *given_network;
    double *host_limits_bps; /* [node_count] or NULL; 0 for none */
    bool limits_changed;

    int phase;        /* -1 before the first */
    sim_phase totals; /* when it began */
};

static inline void runtime_set_alarm(sim_runtime *runtime, sim_ps at_ps, int64_t tag, int cause)
{
    sim_agenda_add(&runtime->traffic.agenda, runtime->traffic.memory, at_ps, EVENT_TELL_WORKLOAD + cause,
                   tag);
}

static inline void runtime_count_transfers(sim_runtime *runtime, int cause, double count, double duration_ps)
{
    sim_tally *own = &runtime->tenants[cause_tenant(cause)].so_far;
    runtime->traffic.result->transfer_count += count;
    runtime->traffic.result->transfer_ps += duration_ps;
    own->transfer_count += count;
    own->transfer_ps += duration_ps;
}

static inline double runtime_busy_ps(const sim_runtime *runtime)
{
    return (double)(runtime->busy_ps +
                    (runtime->posting_count > 0 ? runtime->now_ps - runtime->busy_from_ps : 0));
}

/* What a port would have gone through, from then until now, for some steps of an operation. */
typedef struct {
    int port;
    const sim_operation *operation;
    double steps;
    sim_ps from_ps;
    double queue_byte_ps, paused_ps;
} projected_load;

/* recorder.c. While an operation is recorded it bears a negative tag in place of the workload's. */
void recorder_begin(sim_runtime *runtime);
void recorder_note_compute(sim_runtime *runtime, sim_work work);
int64_t recorder_open_operation(sim_runtime *runtime, const sim_operation *operation, int64_t tag);
int64_t recorder_close_operation(sim_runtime *runtime, int64_t tag);
void recorder_note_projection(sim_runtime *runtime, const projected_load *load);
void recorder_end(sim_runtime *runtime);

/* postings.c */
int postings_add(sim_runtime *runtime, posting added); /* its slot, or -1 when memory runs out */
void postings_drop(sim_runtime *runtime, int slot);
/* The end of a message, or an event of a step. True if that ends its posting, which is then copied to
 * `ended`. */
bool postings_hear(sim_runtime *runtime, int event_kind, int64_t tag, posting *ended);
void postings_count(sim_runtime *runtime, const sim_operation *operation);
double postings_wire_bytes(const sim_runtime *runtime, const sim_operation *operation,
                           const sim_transfer *transfer, int route);
void postings_transmit(sim_runtime *runtime, int pair, double wire_bytes, int completion);

/* balancer.c */
balancer *balancer_open(const sim_setup *setup, arena *memory);
void balancer_send(sim_runtime *runtime, int pair, double wire_bytes, int urgency, int64_t tag);
void balancer_place_arrivals(sim_runtime *runtime);
void balancer_hear_report(sim_runtime *runtime, int leaf);
/* Returns the tag with which the message was sent. Those of other messages, which are never
 * negative, pass. */
int64_t balancer_end_message(sim_runtime *runtime, int64_t tag);
/* So much of the time since the pattern's last message was no silence. */
void balancer_hold_still(sim_runtime *runtime, const sim_pattern *pattern, sim_ps time_ps);

/* loads.c */
void loads_open(sim_runtime *runtime);
void loads_clear(sim_runtime *runtime);
void loads_note_path(sim_runtime *runtime, int pair, double wire_bytes);
void loads_lay_on_ports(const sim_runtime *runtime);

/* host_limits.c; no engine may be running. */
void host_limits_apply(sim_runtime *runtime);

/* tenants.c */
void tenants_note_foreground(sim_runtime *runtime, int change);

/* phases.c */
void phases_turn(sim_runtime *runtime); /* ends the phase under way, if any, and begins the next */
void phases_weigh(sim_runtime *runtime, sim_ps from_ps, sim_ps until_ps, double weight);
