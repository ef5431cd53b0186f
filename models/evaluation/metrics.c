#include "models/evaluation/metrics.h"

const metric_info metric_table[METRIC_COUNT] = {
    [METRIC_ITERATION_TIME] = {"iteration_time_us", "iteration time", UNIT_TIME},
    [METRIC_COMPUTE_TIME] = {"compute_time_us", "  compute", UNIT_TIME},
    [METRIC_EXPOSED_OVERHEAD_TIME] = {"exposed_overhead_time_us", "  exposed piece overhead", UNIT_TIME},
    [METRIC_EXPOSED_NVLINK_TIME] = {"exposed_nvlink_time_us", "  exposed NVLink", UNIT_TIME},
    [METRIC_EXPOSED_FABRIC_TIME] = {"exposed_fabric_time_us", "  exposed fabric", UNIT_TIME},
    [METRIC_BANDWIDTH_BOUND] = {"bandwidth_bound_us", "bandwidth bound", UNIT_TIME},
    [METRIC_COLLISION_TIME] = {"collision_time_us", "extra load from hash collisions", UNIT_TIME},
    [METRIC_MEAN_FCT] = {"mean_fct_us", "mean transfer time", UNIT_TIME},
    [METRIC_PAUSE_TIME] = {"pause_time_us", "PFC pause, all links", UNIT_TIME},
    [METRIC_PEAK_QUEUE] = {"peak_queue_bytes", "peak queue", UNIT_BYTES},
    [METRIC_MEAN_QUEUE] = {"mean_queue_bytes", "mean queue, fullest port", UNIT_BYTES},
    [METRIC_PEAK_QUEUE_DELAY] = {"peak_queue_delay_us", "peak queueing delay", UNIT_TIME},
    [METRIC_PEAK_OVER_KMIN] = {"peak_queue_over_kmin", NULL, UNIT_NUMBER},
    [METRIC_OVERFLOW] = {"overflow_bytes", "headroom overflow", UNIT_BYTES},
    [METRIC_FABRIC_BYTES] = {"fabric_bytes", "sent into the fabric", UNIT_BYTES},
    [METRIC_PACKET_SHARE] = {"packet_share", NULL, UNIT_FRACTION},
    [METRIC_SKIP_FACTOR] = {"skip_factor", NULL, UNIT_NUMBER},
    [METRIC_TIME_ERROR] = {"time_error", NULL, UNIT_FRACTION},
    [METRIC_PAUSE_ERROR] = {"pause_error_us", NULL, UNIT_TIME},
    [METRIC_ENGINE_GAP] = {"engine_gap", NULL, UNIT_FRACTION},
    [METRIC_SHORT_FLOW_TAIL] = {"short_flow_tail", "short flows' slowdown, 99th percentile", UNIT_NUMBER},
};

void metrics_add(metrics *total, const metrics *addend, double weight)
{
    for (int id = 0; id < METRIC_COUNT; id++)
        total->of[id] += weight * addend->of[id];
}

unit_text metric_text(metric_id id, double value)
{
    const unit_kind unit = metric_table[id].unit;
    return units_rounded(unit == UNIT_TIME ? value / 1e6 : value, unit);
}
