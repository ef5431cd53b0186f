/* What `verify` and `tune --run` share: running the user's benchmark under an arm's settings, and keeping
 * each measurement. An experiment that was cut short is taken up again by the same command on the same
 * devices. */
#pragma once

#include "db/experiments.h"
#include "search/estimate.h"
#include "search/search.h"
#include "tuner/json/json.h"
#include "tuner/measuring/cluster.h"

typedef struct experiment experiment;
struct experiment {
    cluster site;
    const char *command;
    const char *workload; /* whose job settings the benchmark gets, or NULL */
    double timeout_s;
    const atomic_bool *cancel;
    bool is_applying;                                             /* else it only plans */
    void (*on_start)(void);                                       /* before any device is touched; or NULL */
    void (*on_run)(const experiment *self, const char *arm_name); /* after each; or NULL */

    unsigned job_settings; /* a bit for each that some arm changes */
    uint64_t identity;
    int64_t id;
    measurements runs;
    warnings noticed;
};

/* The caller has set the first group of fields, and zeroed the rest. All lives in the study's memory. */

/* Notes a way that the settings may go, stage by stage. */
status experiment_plan(experiment *self, const settings *stages, int last, message *why);

/* Reads what an unfinished twin has measured. If it is applying, it borrows the cluster, and the caller must
 * end with cluster_return whether or not this succeeds. `kind` and the plans tell experiments apart. */
status experiment_begin(experiment *self, const char *kind, int arm_count, message *why);

/* A number in the summary of the experiment that this resumes. Without one, the value stays. */
status experiment_recall(experiment *self, const char *key, double *value, message *why);

/* The job's variables, as a benchmark gets them under these settings. */
status experiment_variables(experiment *self, const settings *values, text_list *variables, message *why);

typedef struct {
    int number;
    const char *name;
    const settings *values; /* which the devices hold */
    double timeout_s;
    bool may_fail; /* a benchmark that does is then a measurement without a time */
} arm_run;

/* Runs the benchmark, sees that the devices still hold the settings, and stores the measurement. */
status experiment_run(experiment *self, arm_run arm, message *why);

/* Stores the summary, which it takes over. The caller owns the result, which has the measurements too. */
status experiment_summarise(experiment *self, json_t *summary, json_t **result, message *why);

/* A log of one time over another as the share of time saved: `mean`, `low` and `high`. */
json_t *encode_saving(search_estimate log_ratio);

/* Gives a study's result `experiments`, oldest first, if it has any. */
status experiments_add_to(study *subject, json_t *result, message *why);
