/* A compiled scenario, and the questions that can be asked of it. It is immutable, so threads share it. */
#pragma once

#include "models/job/conditions.h"
#include "models/parsing/files.h"
#include "models/parsing/ledger.h"
#include "models/parsing/ordering.h"
#include "models/workloads/together/together.h"

enum {
    MAX_WORKLOADS = 16,
    MAX_GUARDS = 24,
    MAX_GUARD_JOBS = 96,
    MAX_VARIED = 40,
    MAX_SEEDS = 1000,
    MAX_BATCH = 256
};

#define DEFAULT_CONFIRM_BYTES 1.5e12
#define DEFAULT_TOLERANCE 0.01
#define DEFAULT_WORTH 0.01
#define DEFAULT_HARM 0.01
#define MAX_TOLERANCE 0.5

/* The bounds of what is calibrated. */
#define MAX_STEP_LATENCY_S 1e-2
#define LEAST_EFFICIENCY 0.001

/* A setting that the search moves, within bounds that a device holds. */
typedef struct {
    int entry; /* its index in the scenario's settings */
    interval range;
    bool is_range_given;      /* by the user, so that even a baseline must keep to it */
    int choices[MAX_CHOICES]; /* of a choice: those that the cluster has. The range is of indices
                               * into these */
} varied_setting;

typedef enum { LIMIT_NONE, LIMIT_CURRENT, LIMIT_FIXED } limit_kind;

typedef struct {
    limit_kind kind;
    double fixed; /* in the metric's unit */
} limit;

/* Part of a scenario's `jobs`. */
typedef struct {
    int first, count;
} job_span;

typedef enum { GUARD_TRAFFIC, GUARD_OPEN_FACT, GUARD_KIND_COUNT } guard_kind;

/* Jobs that the advice must not harm, though it is not tuned for them. */
typedef struct {
    const char *name;
    guard_kind kind;
    job_span jobs;
} guard;

typedef struct {
    int varied_count;
    varied_setting varied[MAX_VARIED];
    const char *why_fewer; /* than tune.vary names; or NULL */
    limit pause_time, queue_delay, short_flow_tail;
    double harm;          /* the share by which a member may get slower; or infinity */
    int seeds;            /* per trial; 0 to choose by the size of the jobs */
    int batch;            /* trials proposed together; 0 for the optimiser's own */
    double confirm_bytes; /* the packet engine's budget; 0 turns confirmation off; negative to choose it by
                             the jobs */
    double tolerance;     /* the error that sampling may add to an iteration's time, as a share of it */
    double worth;         /* the least gain for which switches or NICs are changed */
    int guard_count;
    guard guards[MAX_GUARDS];
    job_span guarding[GUARD_KIND_COUNT]; /* the jobs of all guards of each kind */
} tuning_plan;

typedef struct {
    conditions low, high; /* that the predictor is trained for */
    double threshold;     /* the least gain that is worth a change */
    double change_cost_s;
    int horizon; /* the iterations within which a change must repay that */
} adapting_plan;

typedef struct {
    const char *path;
    const file_set *files; /* all that it was made from */
    text_list changes;     /* to the keys of its file */
    fabric net;
    int job_count;
    job jobs[MAX_JOBS + MAX_GUARD_JOBS]; /* its own, and then the guards' */
    /* its own jobs, with members in place of their sets. Job settings are theirs */
    LIST_OF(const job *) tenants;
    const named_item *server_names; /* [servers] sorted; or NULL */
    settings current;
    const char *wred_profiles[FABRIC_MAX_PORT_CLASSES]; /* as a SONiC file names them, or NULL */
    text_list lossless_profiles;                        /* likewise, of its buffers */
    const char *why_no_dcqcn;                           /* or NULL if the NICs run it */
    tuning_plan tuning;
    adapting_plan adapting; /* zero unless the workload is one ByteScheduler job */
    bool is_calibrated;
    ledger origins;
    warnings noticed;
    arena memory;
} scenario;

/* The sizes of a sweep are one workload. */
static inline bool scenario_has_several_workloads(const scenario *model)
{
    return model->job_count > 1 && !model->jobs[0].sweep.name;
}

/* Whether job settings go by the names of their jobs. */
static inline bool scenario_has_several_tenants(const scenario *model)
{
    return model->tenants.count > 1 && !model->jobs[0].sweep.name;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared
#define FOR_EACH_TENANT(model, work)                                  \
    for (const job *const *work##_at = (model)->tenants.items, *work; \
         work##_at < LIST_END(&(model)->tenants) && (work = *work##_at); work##_at++)
// NOLINTEND(bugprone-macro-parentheses)

/* Whether any job is affected by this entry's setting. */
bool scenario_uses_setting(const scenario *model, const setting_key *key);

/* Why a setting that the scenario has can change nothing, or NULL if it can. */
const char *scenario_why_inert(const scenario *model, const setting_key *key);

/* Whether results list the entry: a choice, or dynamic_th, only where it is varied, or is not its default,
 * here or today. */
bool scenario_shows_setting(const scenario *model, const settings *values, int entry);

/* NULL if the search leaves the entry alone. */
const varied_setting *scenario_varied(const scenario *model, int entry);

/* Refuses a remedy that a job with this setting does not allow. */
status scenario_check_value(const scenario *model, const setting_key *key, double value, message *why);

/* Parses a name and checks that the setting, and its scope, mean something in this scenario. */
status scenario_setting_key(const scenario *model, const char *name, setting_key *key, message *why);

/* Sets one value from text; the name "preset" applies a preset. Check the marking after the last one. */
status scenario_assign(const scenario *model, settings *values, const char *name, const char *text,
                       message *why);

/* The same, from "NAME=VALUE". */
status scenario_assign_text(const scenario *model, settings *values, const char *assignment, message *why);
