/* What `verify` and `tune --run` share: running the user's benchmark under an arm's settings, and keeping
 * each measurement. An experiment that was cut short is taken up again by the same command on the same
 * devices. */
#pragma once

#include "db/experiments.h"
#include "search/estimate.h"
#include "tuner/measuring/cluster.h"
#include "tuner/result/experiment_result.h"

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

/* The rounds or trials that the experiment which this resumes had planned. Without one, the count stays. */
status experiment_recall(experiment *self, int *planned, message *why);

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

/* Stores the summary, which was built in the study's memory. The result may be NULL; it has the measurements
 * too. */
status experiment_summarise(experiment *self, experiment_result summary, experiment_result *result,
                            message *why);

/* A log of one time over another, as the share of time saved. */
search_estimate saving_of(search_estimate log_ratio);
