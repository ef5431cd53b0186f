/* A compiled workload: the connections that it needs, and the state machine that uses them. Immutable. */
#pragma once

#include "common/random.h"
#include "models/nccl/nccl.h"
#include "models/routing/routing.h"
#include "models/settings/settings.h"

#include <string.h>

enum { MAX_JOBS = 64 }; /* of a scenario; a sweep is a job for each size */

typedef enum {
    FRAMEWORK_NONE,
    FRAMEWORK_BYTESCHEDULER,
    FRAMEWORK_DDP,
    FRAMEWORK_MEGATRON,
    FRAMEWORK_COLLECTIVE,
    FRAMEWORK_SCRIPT,
    FRAMEWORK_BACKGROUND,
    FRAMEWORK_CHECKPOINT,
    FRAMEWORK_TOGETHER
} framework;

/* What the connections from one on are for, up to those of the next purpose. */
typedef struct {
    int first_connection;
    nccl_use use;
    nccl_shape shape;
} connection_purpose;

typedef struct {
    const char *name;
    double weight;  /* the weights of a scenario's jobs add up to 1 */
    framework uses; /* FRAMEWORK_NONE for a flow list */
    bool has_parameter_servers;
    bool is_other_tenant;            /* a guard, which the study's job settings do not reach */
    const struct open_fact *assumed; /* of a guard that is one of the study's jobs; else NULL */
    const char *why_no_buckets;      /* or NULL if it has them, or is of a kind that never does */

    const fabric *servers;    /* the fabric, with only the hosts that the job is placed on */
    const fabric *writers;    /* likewise, of the job whose checkpoints it is; or NULL */
    bool is_member;           /* of jobs together */
    double start_s, period_s; /* of a member: when it is launched, and about how long an iteration takes */

    LIST_OF(demand) demands; /* connection k serves demand k */
    int first_connection;    /* those before it are other members' */
    LIST_OF(connection_purpose) purposes;
    nccl_options nccl;
    double window_bytes; /* per queue pair; 0 for NCCL's, and outside NCCL for none */

    /* The settings that its own section gives, where the origin is not NULL. The scenario's then decide. */
    struct {
        double value;
        const char *origin;
    } given[SETTING_COUNT];

    const sim_workload *workload; /* its plan is a job_run */
    const void *description;
    int warm_up, iterations; /* before the measured ones, and those */
    double piece_overhead_s; /* host time for each piece or bucket, paid one after another */
    double gradient_bytes, largest_tensor_bytes;
    int bytes_per_gradient;
    double run_bytes; /* payload sent into the fabric by one run, warm-up included */
    struct {
        const char *name; /* NULL unless the job is one size of a bare collective */
        int ranks;
        double bytes, bus_factor;
    } sweep;
} job;

/* What a job's workload is told of one run. */
typedef struct job_run {
    const job *work;
    const settings *values;
    nccl library;
    uint64_t seed;
    bool instant_fabric, instant_nvlink, instant_host;
    double tolerance;    /* as in run_options */
    double packet_share; /* by which background traffic that runs alone is shortened */
    unsigned absent;     /* a bit for each member that is left out */

    /* For a member. Its company decides when it is measured, and how long it goes on. */
    struct company *company;
    bool (*end_iteration)(const struct job_run *told, sim_runtime *runtime, int ended);
    double expected_span_s;
} job_run;

static inline job_run job_run_of(const fabric *net, const job *work, const settings *values, uint64_t seed)
{
    return (job_run){.work = work,
                     .values = values,
                     .library = {net, &work->nccl,
                                 (int)settings_for_job(values, SETTING_CHANNELS, work->name),
                                 (int)settings_for_job(values, SETTING_QUEUE_PAIRS, work->name),
                                 settings_for_job(values, SETTING_BUFFER_SIZE, work->name)},
                     .seed = seed,
                     .packet_share = 1};
}

static inline sim_ps job_overhead_ps(const job_run *told)
{
    return told->instant_host ? 0 : sim_from_seconds(told->work->piece_overhead_s);
}

/* So many iterations have now ended. Returns whether another follows. */
static inline bool job_end_iteration(const job_run *told, sim_runtime *runtime, int ended)
{
    if (told->company)
        return told->end_iteration(told, runtime, ended);
    const bool was_last = ended == told->work->warm_up + told->work->iterations;
    if (ended == told->work->warm_up)
        sim_begin_measuring(runtime);
    if (was_last)
        sim_finish(runtime);
    return !was_last;
}

static inline uint64_t job_name_hash(const job *work)
{
    return hash_bytes(work->name, strlen(work->name));
}

static inline bool job_has_gradients(const job *work)
{
    return work->gradient_bytes > 0;
}

static inline bool job_uses_nccl(const job *work)
{
    return work->uses != FRAMEWORK_NONE && work->uses <= FRAMEWORK_SCRIPT && !work->has_parameter_servers;
}

/* Whether jobs of its kind have the setting. */
static inline bool job_reads_setting(const job *work, setting_id id)
{
    if (id == SETTING_ORDER)
        return work->has_parameter_servers;
    if (id == SETTING_CHANNELS || id == SETTING_BUFFER_SIZE)
        return job_uses_nccl(work);
    if (id == SETTING_REMEDY)
        return !work->is_member && (work->uses == FRAMEWORK_BYTESCHEDULER || work->uses == FRAMEWORK_DDP);
    if (id == SETTING_PARTITION || id == SETTING_CREDIT)
        return work->uses == FRAMEWORK_BYTESCHEDULER;
    return id != SETTING_BUCKET || work->uses == FRAMEWORK_DDP || work->uses == FRAMEWORK_MEGATRON;
}
