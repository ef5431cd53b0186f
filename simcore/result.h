/* What comes out of a simulation. */
#pragma once

#include "simcore/operation.h"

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
    bool has_borrowed;      /* some were projected from operations that were only roughly like them */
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
