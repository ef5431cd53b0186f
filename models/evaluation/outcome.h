/* What one simulation of a job comes to. */
#pragma once

#include "models/evaluation/metrics.h"
#include "models/workloads/data_parallel/remedies.h"
#include "models/workloads/together/background.h"
#include "models/workloads/together/together.h"

enum { HOT_LINK_COUNT = 3, NAMED_STRAGGLERS = 8 };

typedef struct {
    int port;
    double utilisation, mean_queue_bytes, peak_queue_bytes, pause_time_us;
} hot_link;

/* Background flows of one size. */
typedef struct {
    double flow_count, median_slowdown, tail_slowdown;
} size_class_outcome;

typedef struct {
    metrics measured;
    size_class_outcome by_size[SIZE_CLASSES];
} member_outcome;

typedef struct {
    metrics measured;
    int member_count; /* of jobs together */
    member_outcome members[MAX_MEMBERS];
    int hot_link_count;
    hot_link hot_links[HOT_LINK_COUNT];       /* longest mean queue first; among empty ones, the busiest */
    int straggler_count;                      /* before any remedy; it may be more than are named */
    worker_pace stragglers[NAMED_STRAGGLERS]; /* the slowest first */
    unsigned remedies;                        /* that were applied, by REMEDY_BIT */
    int64_t work_count;
    sim_ps span_ps; /* that the ports' counters cover */
} evaluation;
