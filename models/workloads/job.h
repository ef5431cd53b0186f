/* A compiled workload: the connections that it needs, and the state machine that uses them. Immutable. */
#pragma once

#include "models/fabric/routing.h"
#include "models/settings/settings.h"

typedef enum { FRAMEWORK_NONE, FRAMEWORK_BYTESCHEDULER, FRAMEWORK_DDP } framework;

typedef struct {
    const char *name;
    double weight;  /* the weights of a scenario's jobs add up to 1 */
    framework uses; /* FRAMEWORK_NONE for a flow list */

    LIST_OF(demand) demands; /* connection k serves demand k */
    int queue_pairs;         /* per connection */
    double window_bytes;     /* per queue pair, or infinity */

    const sim_workload *workload; /* its plan is a job_run */
    const void *description;
    int iterations;   /* measured ones */
    double compute_s; /* per iteration */
    double gradient_bytes, largest_tensor_bytes;
    double run_bytes; /* payload sent into the fabric by one run, warm-up included */
} job;

/* What a job's workload is told of one run. */
typedef struct {
    const job *work;
    const settings *values;
    bool instant_nvlink;
} job_run;

/* Whether the setting has any bearing on the job. */
static inline bool job_reads_setting(const job *work, setting_id id)
{
    if (id == SETTING_PARTITION || id == SETTING_CREDIT)
        return work->uses == FRAMEWORK_BYTESCHEDULER;
    return id != SETTING_BUCKET || work->uses == FRAMEWORK_DDP;
}
