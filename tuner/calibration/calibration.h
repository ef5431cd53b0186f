/* Fits the model's host-side constants to the logs of nccl-tests and perftest. docs/methods/calibration.md
 * has the method. */
#pragma once

#include "models/readers/benchmarks/nccl_log.h"
#include "models/scenario/benchmark.h"
#include "tuner/samples/evaluator.h"

typedef enum {
    CONSTANT_LATENCY,
    CONSTANT_EFFICIENCY,
    CONSTANT_CHANNELS,
    CONSTANT_NVLINK,
    CONSTANT_COUNT
} constant_id;

typedef enum { ROW_FITTED, ROW_HELD_OUT, ROW_SMALL, ROW_COLLAPSED } row_use;

typedef struct {
    double bytes, measured_us, simulated_us;
    row_use use;
    double load; /* its bandwidth over the log's best */

    /* Parts of the simulated time: the busiest link's, the GPUs', the latencies', and the fabric's other. */
    double wire_us, nvlink_us, host_us, filling_us;
    double network_hops;  /* that pay the latency */
    double channel_share; /* of the GPUs' time, the part that the channels' pace sets */
} calibration_row;

typedef struct {
    const char *path;
    benchmark run;
    int most_local_gpus; /* that a group has in one server */
    bool crosses_fabric;

    /* A run of perftest is not simulated, and has these in place of `run`. */
    const char *link_test; /* its name, or NULL */
    double efficiency;     /* that its best size shows; it may be over 1 */

    LIST_OF(calibration_row) rows; /* by size */
} calibration_log;

/* What settles a log that does not say; NULL or 0 if not given. */
typedef struct {
    const char *collective;
    int gpus;
} log_hints;

/* Set `bench`, `holds_out` and `noticed.memory`, in which all of it lives, and zero the rest. */
typedef struct {
    evaluator bench;
    bool holds_out; /* every other size */
    LIST_OF(calibration_log) logs;
    double constants[CONSTANT_COUNT]; /* seconds, two fractions, bits per second */
    bool is_fitted[CONSTANT_COUNT];
    bool is_efficiency_measured; /* by perftest, so that the fit leaves it alone */
    warnings noticed;
} calibration;

status calibration_add_log(calibration *self, const text_file *file, log_hints hints, message *why);

/* Sets the constants, and each row's simulated time with them. */
status calibration_fit(calibration *self, message *why);

/* It sorts them. There is at least one. */
static inline double median_of(double *values, int count)
{
    sort_numbers(values, count);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static inline double row_error(const calibration_row *row)
{
    return row->simulated_us / row->measured_us - 1;
}
