/* What a simulation measures. Times and bytes are per measured iteration; peaks are over the whole span. */
#pragma once

#include "common/units.h"

#include <stdbool.h>

typedef enum {
    METRIC_ITERATION_TIME,
    METRIC_COMPUTE_TIME,
    METRIC_EXPOSED_OVERHEAD_TIME,
    METRIC_EXPOSED_NVLINK_TIME,
    METRIC_EXPOSED_FABRIC_TIME,
    METRIC_BANDWIDTH_BOUND,
    METRIC_COLLISION_TIME,
    METRIC_MEAN_FCT,
    METRIC_PAUSE_TIME,
    METRIC_PEAK_QUEUE,
    METRIC_MEAN_QUEUE,
    METRIC_PEAK_QUEUE_DELAY,
    METRIC_PEAK_OVER_KMIN,
    METRIC_OVERFLOW,
    METRIC_FABRIC_BYTES,
    METRIC_PACKET_SHARE,
    METRIC_SKIP_FACTOR,
    METRIC_TIME_ERROR,
    METRIC_PAUSE_ERROR,
    METRIC_ENGINE_GAP,
    METRIC_SHORT_FLOW_TAIL,
    METRIC_COUNT
} metric_id;

typedef struct {
    const char *name;  /* in JSON and CSV */
    const char *label; /* for people; NULL if tables leave it out */
    unit_kind unit;    /* times are in microseconds */
} metric_info;

extern const metric_info metric_table[METRIC_COUNT];

/* NaN marks a metric that the job does not have: a flow list has no compute time. */
typedef struct {
    double of[METRIC_COUNT];
} metrics;

/* Whether anything was projected. A mean of ones may round to more. */
static inline bool is_sampled(const metrics *measured)
{
    return measured->of[METRIC_TIME_ERROR] > 0 || measured->of[METRIC_SKIP_FACTOR] > 1 + 1e-9;
}

/* total += weight * addend */
void metrics_add(metrics *total, const metrics *addend, double weight);

unit_text metric_text(metric_id id, double value);
