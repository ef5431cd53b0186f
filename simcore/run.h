/* One simulation: what goes in, what comes out, and the call that makes it. The inputs are only read, so
 * threads may share them. The result is a function of the inputs alone. */
#pragma once

#include "simcore/dcqcn.h"
#include "simcore/timeline.h"
#include "simcore/workload.h"

#include <stdatomic.h>

/* One queue pair's way through the fabric. */
typedef struct sim_route {
    const int *ports; /* [hop_count] from the sender's NIC to the port that faces the receiver */
    double share;     /* of its connection's bytes */
    int hop_count;
    /* The paths between which it may be moved, each as long and from the same NIC port; it starts on the
     * first. */
    int choice_count; /* 0 if it stays */
    const struct sim_route *choices;
    /* A sprayed queue pair is several routes in a row, its strands. Each has a share of its rate, and all
     * hear the CNPs of any. */
    int first_strand, strand_count; /* 0 and 0 if it is whole */
    double strand_share;
} sim_route;

/* The last is for strands: on packets, each takes the emptiest port that any strand of its pair does. */
typedef enum { SIM_FIXED_PATHS, SIM_FLOWLETS, SIM_TENSOR_AWARE, SIM_ADAPTIVE } sim_policy;

typedef struct {
    sim_policy policy;
    sim_ps flowlet_gap_ps;  /* the silence after which a queue pair may move */
    sim_ps report_delay_ps; /* until a leaf knows what the others have sent */
    sim_ps reorder_ps;      /* what a receiver needs to put a sprayed message in order */
} sim_balancing;

/* What a CNP meets on its way back, beyond the links. */
typedef struct {
    sim_ps delay_ps;
    bool waits_in_queues; /* behind the data, since it has no priority */
} sim_feedback;

/* What a workload sends on. Every transfer is split among the routes. */
typedef struct {
    int first_route, route_count;
} sim_connection;

typedef struct sim_engine sim_engine;

extern const sim_engine sim_fluid_engine, sim_packet_engine;

const char *sim_engine_name(const sim_engine *engine);

/* NULL if there is none of that name. */
const sim_engine *sim_engine_named(const char *name);

/* Hears now and then, on the run's own thread, how many bytes a long run has simulated or projected. The
 * count starts again with each pass. */
typedef struct {
    void (*hear)(void *context, double done_bytes);
    void *context;
} sim_listener;

typedef struct {
    const sim_network *network;
    const dcqcn_marking *marking;    /* [port_count] */
    const dcqcn_rules *const *rules; /* [node_count] of each host's NIC */
    sim_feedback feedback;
    bool has_windows; /* some operations cap their unacknowledged bytes */

    int route_count;
    const sim_route *routes; /* [route_count] */
    int connection_count;
    const sim_connection *connections; /* [connection_count] */
    sim_balancing balancing;
    const sim_workload *workload;
    const void *workload_plan;

    const sim_engine *engine; /* NULL for an infinitely fast fabric, which gives only the span */
    uint64_t seed;
    double tolerance;     /* the error allowed in the span, as a share of it; 0 simulates everything */
    double window_effort; /* docs/methods/sampling.md; 0 is the usual, and less samples even a small job */
    bool plain_steps; /* the fluid engine steps every busy port, at a round trip: the check on its short cuts
                       */
    bool no_avx2;     /* use the portable kernel on any processor */
    const atomic_bool *cancel; /* may be NULL; once true, the run returns STATUS_INTERRUPTED */
    sim_listener listener;     /* or zero */
    sim_timeline *timeline;    /* to fill, or NULL */
} sim_setup;

/* What hardware counts too. Each is kept at a port of the data's own path. A run with probes has the fluid
 * engine's counts. */
typedef enum {
    SIM_MARKED_PACKETS,  /* that this switch port was the first to mark */
    SIM_MARKED_ARRIVALS, /* marked packets that it brought to a NIC */
    SIM_CNPS_SENT,       /* that NIC's answers */
    SIM_CNPS_HANDLED,    /* by the NIC whose port this is */
    SIM_PAUSES_RECEIVED, /* frames that stopped it, without those that let it resume */
    SIM_SIGNAL_COUNT
} sim_signal;

typedef struct {
    double wire_bytes;
    double peak_queue_bytes;
    double queue_byte_ps; /* the queue's integral over time */
    double paused_ps;
    double overflow_bytes; /* that it sent into a full headroom */
    unsigned tenants;      /* a bit for each that used it */
    double signals[SIM_SIGNAL_COUNT];
} sim_port_counters;

typedef struct {
    double payload_bytes;
    double transfer_count, transfer_ps;
} sim_tally;

/* Over its own laps. */
typedef struct {
    int lap_count;
    double span_ps, span_error_ps, engine_gap_ps;
    sim_tally traffic;
    double figures[SIM_FIGURES];
} sim_tenant_result;

/* Everything covers the measured span only. */
typedef struct {
    sim_ps span_ps;
    double payload_bytes, wire_bytes;
    double transfer_count, transfer_ps; /* how many ended, and the sum of their durations */
    double packet_share;                /* of the bytes, the part that the packet engine moved */
    int64_t work_count;                 /* the fluid engine's flow steps and coasting events: its cost */
    sim_port_counters *ports;           /* [port_count] */
    double *sending_ps;                 /* [connection_count] how long each had a transfer under way */

    /* If operations were projected. The errors are half-widths of 95% intervals around a whole run's figures.
     */
    bool is_sampled;
    bool has_guesses;       /* some were projected from operations that were only roughly like them */
    double simulated_share; /* of the bytes */
    double span_error_ps, pause_error_ps;
    double span_noise_ps; /* the part of the span's error that only a whole run is without */

    double engine_gap_ps; /* what phases on packets have added to the span */

    /* If the workload has tenants. The span's errors are then those of the worst, in proportion. */
    bool has_tenants;
    sim_tenant_result tenants[SIM_MAX_TENANTS];
} sim_result;

#define SIM_NOISE_PAUSE_SHARE 0.01 /* of the span: less pause than this, on all links together, is noise */
#define SIM_INTERVAL_ERRORS 1.96   /* standard errors in the half-width of a 95% interval */

/* The result's arrays are put in `memory`. STATUS_STALLED is a finding about the inputs. */
status sim_run(const sim_setup *setup, arena *memory, sim_result *result, message *why);

/* Runs on the fluid engine, and then runs the phases that matter most again on packets, `packet_bytes` in
 * all. The result is corrected by the difference. setup->engine is ignored. */
status sim_run_probed(const sim_setup *setup, double packet_bytes, arena *memory, sim_result *result,
                      message *why);

/* The fewest bytes on packets that say anything, for a run that sends so many. */
double sim_least_probe_bytes(const sim_network *network, double run_bytes);
