/* The driver's private state. The driver expands operations into messages on queue pairs, lets the engine
 * move them, and tells the workload what is done.
 *
 * With a skip factor it simulates only a part of the operations that repeat. The engines know nothing of
 * this:
 *   - *Fast-forwarding* (streams.c). A ring's operations are timed by a stand-in that runs on the fabric all
 * the while. The workload's clock then runs several times as fast as the network's.
 *   - *Reuse* (repeats.c). An operation of one step is simulated now and then, and in between takes as long
 * again. In both, the state of the senders is carried across what was left out (carry.c). */
#pragma once

#include "simcore/driver/phases.h"
#include "simcore/engine.h"

enum {
    EVENT_TELL_WORKLOAD = TRAFFIC_MESSAGE_DONE + 1,
    EVENT_STREAM_DUE,
    EVENT_CHECK_ALARMS,
    EVENT_PLACE_PIECES,
    EVENT_LOAD_REPORTED
};

/* A warm-up only has to leave the senders in about the right state, so it skips this many times as much. */
enum { WARM_UP_SKIP = 4 };

typedef struct {
    int steps_done;
    int steps_fed;    /* steps that its feeder has ended */
    int messages_out; /* of the step under way; 0 between steps */
    bool is_delayed;  /* they have ended, and the step's delay is running */
    sim_ps started_ps;
} leg_progress;

typedef struct stream stream;
typedef struct repeat repeat;
typedef struct balancer balancer;
typedef struct recorder recorder;

/* An operation on the fabric. */
typedef struct {
    sim_operation operation;
    int64_t tag;
    sim_ps earliest_end_ps; /* by the workload's clock */
    stream *stands_in_for;  /* or NULL */
    repeat *is_sample_of;   /* or NULL */
    bool is_dropped;        /* it starts no more steps */
    int step_count;         /* the pattern's, or fewer for a stand-in */
    int legs_sending;
    int front, legs_at_front; /* the steps that all legs have ended, and how many have ended no more */
    int next_free;            /* 1 + a slot, while this one is free */
    int leg_capacity;
    leg_progress *legs;
} posting;

/* The operations of one pattern of several steps, which come one at a time. */
struct stream {
    int index;
    sim_operation latest;
    int64_t tag;
    bool is_busy;      /* the workload is waiting for `latest` */
    sim_ps changed_ps; /* when that last changed, or was brought up to date, by the workload's clock */
    sim_ps earliest_end_ps, due_ps; /* likewise */
    sim_ps idle_from_ps;            /* by the network's clock */

    int stand_in; /* 1 + its slot, or 0 */
    double stand_in_bytes;
    bool *is_lone;        /* [leg_count] */
    bool is_held;         /* a leg of it is waiting for the stream to be busy again */
    sim_ps front_ps;      /* when its front last moved; SIM_NEVER if it has been held since */
    sim_ps step_ps;       /* how long that step took */
    double speed;         /* operation bytes per picosecond */
    double balance_bytes; /* earned up to that step, less the operations that have ended */
    double busy_ps;       /* since that step, by the workload's clock */
    int steady_steps;     /* since any stream began */
    double uncounted;     /* operations like `latest` that the result lacks */
};

/* What one port went through in a sample. */
typedef struct {
    int port;
    double queue_byte_ps, paused_ps;
} port_share;

/* The operations of one pattern of one step. */
struct repeat {
    sim_operation sample;
    bool is_sampling;
    sim_ps sample_from_ps, duration_ps; /* by the network's clock */
    int reuses_allowed, reuses;         /* of the latest sample */
    int uncounted;                      /* of those, the ones that the result lacks */
    int setbacks;
    double transfer_ps;
    LIST_OF(port_share) ports;
};

/* How far a queue pair's sender has been carried. */
typedef struct {
    sim_ps network_ps, skipped_ps;
    double sent_bytes;
    sim_ps sampled_until_ps, reused_until_ps; /* of a pattern's first pair: by the workload's clock */
} pair_record;

typedef struct {
    double wire_bytes;
    double placed_bytes, *by_path; /* [choice_count] of the simulated messages, if the pair can move */
} pair_load;

typedef struct {
    int legs_sending;
    sim_ps from_ps;
} connection_clock;

struct sim_driver {
    sim_setup setup; /* the caller's, but for a network with host limits */
    sim_traffic traffic;
    const sim_engine *engine;
    void *engine_state, *workload_state;

    sim_ps now_ps; /* the network's clock */
    sim_ps measuring_from_ps;
    bool is_measuring, is_finished;
    LIST_OF(posting) postings;
    int first_free;                /* 1 + a slot, or 0 */
    pair_load *loads;              /* [route_count] */
    connection_clock *connections; /* [connection_count] */
    sim_ps timing_from_ps;         /* the start of measuring, by the network's clock */
    balancer *balancer;            /* NULL if paths are fixed */
    recorder *recorder;            /* NULL unless a timeline is being filled */

    const sim_network *given_network;
    double *host_limits_bps; /* [node_count] or NULL; 0 for none */
    bool limits_changed;

    int skip_factor;                      /* 1 for none */
    int dilation;                         /* how many times as fast the workload's clock runs */
    sim_ps dilated_from_ps;               /* since when */
    sim_ps skipped_ps;                    /* how far it was ahead then */
    sim_agenda alarms;                    /* by the workload's clock, if there is skipping */
    sim_ps check_ps;                      /* when they are next looked at, by the network's; or 0 */
    sim_port_counters *dilated;           /* [port_count] the counters then */
    int busy_count;                       /* of the streams */
    sim_ps unwanted_from_ps, unwanted_ps; /* by the workload's clock: time since then with no stream busy */
    int plain_count;                      /* postings that are not stand-ins, and so need both clocks alike */
    LIST_OF(stream *) streams;
    LIST_OF(repeat *) repeats;
    int *port_users;      /* [port_count] among the streams */
    pair_record *records; /* [route_count] */

    const sim_phases *phases;
    int phase; /* -1 before the first */
    double phase_from_bytes, packet_bytes;
    double congestion_so_far, added_congestion; /* the latter for what was skipped, in this phase */
};

static inline int driver_skip_factor(const sim_driver *driver)
{
    return driver->skip_factor * (driver->is_measuring ? 1 : WARM_UP_SKIP);
}

/* How far the workload's clock is ahead of the network's. */
static inline sim_ps driver_skipped_ps(const sim_driver *driver)
{
    return driver->skipped_ps + (driver->now_ps - driver->dilated_from_ps) * (driver->dilation - 1);
}

/* recorder.c. While an operation is recorded it bears a negative tag in place of the workload's. */
void recorder_begin(sim_driver *driver);
void recorder_note_compute(sim_driver *driver, sim_work work);
int64_t recorder_open_operation(sim_driver *driver, const sim_operation *operation, int64_t tag);
int64_t recorder_close_operation(sim_driver *driver, int64_t tag);
void recorder_discount(recorder *self, const port_share *share, double times); /* what was not simulated */
void recorder_end(sim_driver *driver);

static inline void driver_tell_workload(sim_driver *driver, int64_t tag)
{
    driver->setup.workload->hear(driver->workload_state,
                                 tag < 0 ? recorder_close_operation(driver, tag) : tag);
}

/* Counts what a port went through so many more times. */
static inline void driver_add_share(sim_driver *driver, const port_share *share, double times)
{
    sim_port_counters *counters = &driver->traffic.result->ports[share->port];
    counters->queue_byte_ps += times * share->queue_byte_ps;
    counters->paused_ps += times * share->paused_ps;
    if (driver->recorder)
        recorder_discount(driver->recorder, share, times);
    driver->added_congestion +=
        times *
        (share->queue_byte_ps + share->paused_ps * driver->setup.network->ports[share->port].headroom_bytes);
}

/* For each queue pair of each leg of the pattern. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declared
#define FOR_EACH_ROUTE(setup, pattern, leg, r)                                                          \
    for (const sim_leg *leg = (pattern)->legs; (leg) < (pattern)->legs + (pattern)->leg_count; (leg)++) \
        for (int r = (setup)->connections[(leg)->connection].first_route,                               \
                 r##_end = (r) + (setup)->connections[(leg)->connection].route_count;                   \
             (r) < r##_end; (r)++)
// NOLINTEND(bugprone-macro-parentheses)

/* clocks.c */
void clocks_add_alarm(sim_driver *driver, sim_ps at_ps, int kind, int64_t subject);
void clocks_ring_alarms(sim_driver *driver);
void clocks_dilate(sim_driver *driver, int dilation);
void clocks_count_busy(sim_driver *driver, int change);

/* postings.c */
int postings_add(sim_driver *driver, posting added);
void postings_resume(sim_driver *driver, int slot);
void postings_drop(sim_driver *driver, int slot);
void postings_end_message(sim_driver *driver, int64_t message_tag);
void postings_count(sim_driver *driver, const sim_operation *operation, double times);
double postings_wire_bytes(const sim_driver *driver, const sim_operation *operation, const sim_leg *leg,
                           int route);

void postings_transmit(sim_driver *driver, int pair, double wire_bytes, int64_t tag);

/* balancer.c */
balancer *balancer_open(const sim_setup *setup, arena *memory);
void balancer_send(sim_driver *driver, int pair, double wire_bytes, int urgency, int64_t tag);
void balancer_place_arrivals(sim_driver *driver);
void balancer_hear_report(sim_driver *driver, int leaf);
/* Returns the tag with which the message was sent. Those of other messages, which are never
 * negative, pass. */
int64_t balancer_end_message(sim_driver *driver, int64_t tag);

/* loads.c */
void loads_open(sim_driver *driver);
void loads_clear(sim_driver *driver);
void loads_note_path(sim_driver *driver, int pair, double wire_bytes);
void loads_lay_on_ports(const sim_driver *driver);

/* host_limits.c; no engine may be running. */
void host_limits_apply(sim_driver *driver);

/* streams.c */
bool streams_take(sim_driver *driver, sim_operation operation, int64_t tag);
bool streams_allow_step(sim_driver *driver, stream *own);
void streams_hear_front(sim_driver *driver, stream *own, double step_bytes, bool was_last);
void streams_hear_due(sim_driver *driver, int index);
void streams_review_dilation(sim_driver *driver);
void streams_count(sim_driver *driver);

/* lone_legs.c */
bool lone_legs_add_stream(sim_driver *driver, stream *added);
sim_ps lone_legs_step_ps(const sim_driver *driver, const sim_operation *operation, const sim_leg *leg);

/* repeats.c */
bool repeats_take(sim_driver *driver, sim_operation operation, int64_t tag);
void repeats_hear_sample(sim_driver *driver, repeat *own);
void repeats_count(sim_driver *driver);

/* carry.c */
void carry_idle(sim_driver *driver, const sim_pattern *pattern);
void carry_fast_forwarded(sim_driver *driver, int route, bool sets_the_pace);
void carry_reused(sim_driver *driver, const repeat *own);
pair_record *carry_record_of(const sim_driver *driver, const sim_pattern *pattern);
