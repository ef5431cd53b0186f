/* Operations on the fabric: each transfer's steps become messages on its queue pairs. */
#pragma once

#include "simcore/operations/balancer.h"

typedef struct transfer_progress transfer_progress;
typedef struct step_progress step_progress;
typedef struct connection_clock connection_clock;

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
    sim_transport *transport;
    sim_traffic *traffic;
    const sim_setup *setup;
    balancer *paths; /* NULL if they are fixed */

    LIST_OF(posting) slots;
    int first_free; /* 1 + a slot, or 0 */
    int count, foreground_count;
    sim_ps busy_ps, busy_from_ps;  /* time with a posting, up to the latter */
    connection_clock *connections; /* [connection_count] */
    unsigned awaiting;             /* a bit for each tenant that waits for foreground */
    int64_t awaited_tags[SIM_MAX_TENANTS];
} postings;

/* The arena tells if memory ran out. */
void postings_open(postings *self, sim_transport *transport, balancer *paths);

/* Returns its slot, or -1 when memory runs out. */
int postings_add(postings *self, posting added);

/* Its messages still drain. */
void postings_drop(postings *self, int slot);

/* The end of a step's messages, or an event of a step. True if that ends its posting, which is then copied to
 * `ended`. */
bool postings_hear(postings *self, int event_kind, int64_t tag, posting *ended);

/* The tenant hears the tag when the next posting comes that is not ambient. */
void postings_await_foreground(postings *self, int tenant, int64_t tag);

static inline double postings_busy_ps(const postings *self)
{
    return (double)(self->busy_ps + (self->count > 0 ? self->transport->now_ps - self->busy_from_ps : 0));
}
