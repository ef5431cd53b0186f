/* What was measured on the cluster, by `verify` or by a search. The database holds its summary as JSON, and
 * each measurement as a row. docs/reference/json.md lists the fields. */
#pragma once

#include "tuner/result/result.h"

typedef struct {
    place_id where;
    setting_list values;
} arm_step;

/* Settings under which the benchmark runs. */
typedef struct {
    const char *name;
    setting_list values;

    /* Of a verification. */
    int step_count;      /* of the advice, that it has */
    text_list variables; /* that the benchmark gets */

    /* Of a search. */
    double predicted_gain;
    search_estimate gain;
    int run_count;
    bool is_barred;
    LIST_OF(arm_step) steps; /* of the best one only */
} arm_summary;

typedef struct {
    const char *arm;
    double time_us; /* NaN if it failed */
    const char *at;
} measurement_summary;

typedef struct {
    bool is_search, is_finished, is_applied;
    int64_t study;
    LIST_OF(arm_summary) arms; /* the first is what the others are measured by */

    /* Of a verification. */
    const char *outcome; /* "faster", "slower" or "undecided" */
    search_estimate gain;
    double predicted_gain;
    int round_count;

    /* Of a search. */
    bool is_change;
    int trial_count;
    const arm_summary *best; /* or NULL */

    /* From the rows. */
    const char *form; /* what the times are of */
    LIST_OF(measurement_summary) measurements;

    const char *stored; /* the summary's JSON, if it was read from that */
} experiment_result;

typedef LIST_OF(experiment_result) experiment_results;

/* The summary, as for a study's result. */
json_t *encode_experiment_summary(const experiment_result *result);
status read_experiment_summary(const char *text, arena *memory, experiment_result *result, message *why);

/* With the measurements. */
json_t *encode_experiment(const experiment_result *result);
