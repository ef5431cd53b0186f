/* What is shown of a sample: means over its seeds, with names in place of indices. */
#pragma once

#include "models/evaluation/metrics.h"
#include "search/estimate.h"
#include "tuner/result/setting_list.h"

typedef struct {
    const char *link;
    double utilisation, mean_queue_bytes, peak_queue_bytes, pause_time_us;
} link_summary;

typedef struct {
    double over_bytes, up_to_bytes; /* the latter is NaN for the last class */
    double flow_count, median_slowdown, tail_slowdown;
} size_class_summary;

/* One of jobs together. */
typedef struct {
    const char *name;
    double weight;
    int server_count;
    metrics measured;
    LIST_OF(size_class_summary) by_size; /* of background traffic */
    double slowdown;                     /* its time over its time alone; NaN unless that was simulated */
} member_summary;

typedef LIST_OF(member_summary) member_summaries;

typedef struct {
    int worker, server;
    const char *cause; /* "compute", "communication" or "both" */
    double compute_ratio, communication_ratio;
    int seed_count; /* that name it */
} straggler_summary;

typedef struct {
    LIST_OF(straggler_summary) stragglers; /* those named on at least half of the seeds */
    LIST_OF(remedy) remedies;              /* those applied on any */
    bool changes_training;
} training_summary;

/* The bandwidths are those of nccl-tests, in GB/s. */
typedef struct {
    const char *name;
    int gpu_count;
    double size_bytes, algbw, busbw;
} collective_summary;

typedef struct {
    const char *name;
    double weight;
    metrics measured;
    LIST_OF(link_summary) hot_links; /* hashing moves them from seed to seed, so they are the first seed's */
    member_summaries members;
    const training_summary *training;     /* or NULL */
    const collective_summary *collective; /* or NULL */
} workload_summary;

typedef LIST_OF(workload_summary) workload_summaries;

typedef struct {
    setting_list values;
    metrics measured;         /* of all workloads, by their weights */
    const char *stall;        /* or NULL. With one, nothing was measured */
    member_summaries members; /* those of the workload, if there is just one */
    workload_summaries workloads;
} sample_summary;

/* Of `compare`. */
typedef struct {
    const char *name;
    search_estimate gain;
    bool is_within_limits;
    sample_summary taken;
} alternative_summary;

typedef LIST_OF(alternative_summary) alternative_summaries;

/* That of a gain leaves out its standard error. */
extern const json_form gain_form, metrics_form, sample_form, alternative_form;

/* An item of a list that may be too short to have it, as the second of two samples' may; else NULL. */
#define ITEM_AT(list, index) ((index) < (list)->count ? &(list)->items[index] : NULL)

metrics no_metrics(void);
