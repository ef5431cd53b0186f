/* What a study found, and a trial that was judged on request. The database holds both as JSON, whose fields
 * docs/reference/json.md lists and scripts rely on. */
#pragma once

#include "search/estimate.h"
#include "tuner/result/cause.h"
#include "tuner/result/notes.h"
#include "tuner/result/places.h"
#include "tuner/result/summary.h"

/* While about half of the switches or NICs have a step. */
typedef struct {
    search_estimate total_gain;
    double pause_time_us;
} halfway_summary;

typedef struct {
    place_id where;
    text_list changed;
    const search_estimate
        *gain; /* over the step before; NULL if an earlier release measured only the whole */
    search_estimate total_gain;
    bool is_within_limits;
    const char *preset;             /* that the switches then have, or NULL */
    const halfway_summary *halfway; /* or NULL */
    sample_summary after;
} step_summary;

/* Each is NaN if there is none. */
typedef struct {
    const char *workload;
    double short_flow_tail, pause_time_us, peak_queue_delay_us;
} workload_limits;

typedef LIST_OF(workload_limits) limit_list;

typedef struct {
    double iteration_time_us, pause_time_us, mean_fct_us;
} guard_figures;

typedef struct {
    guard_figures current;
    double pause_limit_us;
    LIST_OF(guard_figures) steps;
} guard_course;

/* One job of a guard. */
typedef struct {
    const char *guard, *name, *engine;
    int seed_count;
    const char *stall;          /* today; or NULL */
    const guard_course *course; /* NULL if it stalls */
} guard_summary;

typedef LIST_OF(guard_summary) guard_summaries;

/* The gain that guards barred. */
typedef struct {
    double gain;
    text_list guards;
} guard_cost;

/* How a verdict was simulated. */
typedef struct {
    const char *engine;
    uint64_t first_seed;
    int seed_count, semifinal_seed_count;
    double traffic_share, budget_bytes, tolerance;
    bool is_semifinal_on_packets;
} confirmation_summary;

typedef struct {
    int number;
    double fluid_gain;
} trial_summary;

/* What became of a baseline or a finalist. */
typedef enum {
    FATE_LOST_SEMIFINAL,
    FATE_STALLS,
    FATE_BREAKS_LIMIT,
    FATE_NOT_ALLOWED,
    FATE_BREAKS_GUARD,
    FATE_NO_SAFE_STEPS,
    FATE_LOST_FINAL,
    FATE_FAILED_VERDICT,
    FATE_LED_TO_ADVICE,
    FATE_COUNT
} entrant_fate;

typedef struct {
    const char *name;
    const trial_summary *trial; /* NULL for a baseline */
    search_estimate gain;
    bool is_within_limits, is_allowed;
    sample_summary taken;     /* without workloads */
    const entrant_fate *fate; /* NULL for the current settings, the challenger, and from earlier releases */
    text_list broken_guards;  /* only those that are considered for the final meet the guards */
} entrant_summary;

typedef LIST_OF(entrant_summary) entrant_summaries;

typedef struct {
    int64_t study;
    const char *scenario, *search;
    uint64_t seed;
    int trial_count, model_version;
    bool is_finished, is_calibrated;
} result_heading;

typedef struct {
    result_heading heading;
    bool is_change, is_confirmed;
    const char *reason;
    LIST_OF(step_summary) steps;
    text_list changed, on_bound;
    note_list notes;
    sample_summary current, recommended;

    /* Of a finished study. */
    search_estimate gain;
    cause_summaries causes;
    limit_list limits;
    guard_summaries guards;
    guard_cost toll;
    confirmation_summary confirmation;
    entrant_summary challenger;
    entrant_summaries baselines, finalists;
    bool has_causes, has_guards; /* earlier releases looked for neither */

    const trial_summary *best_so_far; /* of an unfinished one, or NULL */
    const char *stored;               /* the JSON that it was read from, or NULL */
} study_result;

typedef struct {
    int64_t study;
    int trial, model_version;
    bool is_confirmed;
    const char *reason;
    search_estimate gain;
    bool is_within_limits;
    text_list broken_guards, changed;
    note_list notes;
    sample_summary chosen, current;
    limit_list limits;
    confirmation_summary confirmation;
    const char *stored; /* as for a study's */
} choice_result;

extern const json_form place_form, verdict_form;

/* One that was read comes out as it was stored, so that a script sees the fields and digits that it saw
 * then. NULL when memory runs out. */
json_t *encode_result(const study_result *result);
json_t *encode_choice(const choice_result *result);

/* Of any release. The text must last as long as `memory`, in which the result lives. */
status read_result(const char *text, arena *memory, study_result *result, message *why);
status read_choice(const char *text, arena *memory, choice_result *result, message *why);

static inline const sample_summary *before_step(const study_result *result, int index)
{
    return index > 0 ? &result->steps.items[index - 1].after : &result->current;
}

/* NaN if this metric has no limit, or `limits` is NULL. */
double limit_for(const workload_limits *limits, metric_id id);
