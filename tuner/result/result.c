#include "tuner/result/result.h"

#include <math.h>

static const char *const verdict_names[] = {"keep", "change"};
const json_form verdict_form = WORD_FORM(bool, verdict_names, COUNT_OF(verdict_names));
const json_form place_form = WORD_FORM(place_id, place_names, PLACE_COUNT);

static const json_field halfway_fields[] = {{"total_gain", IN_PLACE(halfway_summary, total_gain, gain_form)},
                                            {"pause_time_us", SCALAR(halfway_summary, pause_time_us)},
                                            {0}};
static const json_form halfway_form = STRUCT_FORM(halfway_summary, halfway_fields);

static const json_field step_fields[] = {
    {"where", IN_PLACE(step_summary, where, place_form)},
    {"changed", IN_LIST(step_summary, changed, text_form)},
    {"gain", BY_POINTER(step_summary, gain, gain_form)},
    {"total_gain", IN_PLACE(step_summary, total_gain, gain_form)},
    {"within_limits", SCALAR(step_summary, is_within_limits)},
    {"preset", SCALAR(step_summary, preset), .is_optional = true},
    {"halfway", BY_POINTER(step_summary, halfway, halfway_form), .is_optional = true},
    {NULL, IN_PLACE(step_summary, after, sample_form)},
    {0}};
static const json_form step_form = STRUCT_FORM(step_summary, step_fields);

static const json_field limits_fields[] = {
    {"workload", SCALAR(workload_limits, workload)},
    {"short_flow_tail", SCALAR(workload_limits, short_flow_tail)},
    {"pause_time_us", SCALAR(workload_limits, pause_time_us)},
    {"peak_queue_delay_us", SCALAR(workload_limits, peak_queue_delay_us)},
    {0}};
static const json_form limits_form = STRUCT_FORM(workload_limits, limits_fields);

static const json_field figures_fields[] = {{"iteration_time_us", SCALAR(guard_figures, iteration_time_us)},
                                            {"pause_time_us", SCALAR(guard_figures, pause_time_us)},
                                            {"mean_fct_us", SCALAR(guard_figures, mean_fct_us)},
                                            {0}};
static const json_form figures_form = STRUCT_FORM(guard_figures, figures_fields);

static const json_field course_fields[] = {{"current", IN_PLACE(guard_course, current, figures_form)},
                                           {"pause_limit_us", SCALAR(guard_course, pause_limit_us)},
                                           {"steps", IN_LIST(guard_course, steps, figures_form)},
                                           {0}};
static const json_form course_form = STRUCT_FORM(guard_course, course_fields);

static const json_field guard_fields[] = {{"guard", SCALAR(guard_summary, guard)},
                                          {"name", SCALAR(guard_summary, name)},
                                          {"engine", SCALAR(guard_summary, engine)},
                                          {"seeds", SCALAR(guard_summary, seed_count)},
                                          {"stall", SCALAR(guard_summary, stall), .is_optional = true},
                                          {NULL, BY_POINTER(guard_summary, course, course_form)},
                                          {0}};
static const json_form guard_form = STRUCT_FORM(guard_summary, guard_fields);

static const json_field cost_fields[] = {
    {"gain", SCALAR(guard_cost, gain)}, {"guards", IN_LIST(guard_cost, guards, text_form)}, {0}};
static const json_form cost_form = STRUCT_FORM(guard_cost, cost_fields);

static const json_field confirmation_fields[] = {
    {"engine", SCALAR(confirmation_summary, engine)},
    {"first_seed", SCALAR(confirmation_summary, first_seed)},
    {"seeds", SCALAR(confirmation_summary, seed_count)},
    {"heat_seeds", SCALAR(confirmation_summary, semifinal_seed_count)},
    {"traffic_share", SCALAR(confirmation_summary, traffic_share)},
    {"budget_bytes", SCALAR(confirmation_summary, budget_bytes)},
    {"tolerance", SCALAR(confirmation_summary, tolerance)},
    {"heat_on_packets", SCALAR(confirmation_summary, is_semifinal_on_packets)},
    {0}};
static const json_form confirmation_form = STRUCT_FORM(confirmation_summary, confirmation_fields);

static const json_field trial_fields[] = {
    {"trial", SCALAR(trial_summary, number)}, {"fluid_gain", SCALAR(trial_summary, fluid_gain)}, {0}};
static const json_form trial_form = STRUCT_FORM(trial_summary, trial_fields);

static const char *const fate_names[FATE_COUNT] = {"lost-semifinal", "stalls",         "breaks-limit",
                                                   "not-allowed",    "breaks-guard",   "no-safe-steps",
                                                   "lost-final",     "failed-verdict", "led-to-advice"};
static const json_form fate_form = WORD_FORM(entrant_fate, fate_names, FATE_COUNT);

static const json_field entrant_fields[] = {
    {"name", SCALAR(entrant_summary, name)},
    {NULL, BY_POINTER(entrant_summary, trial, trial_form)},
    {"gain", IN_PLACE(entrant_summary, gain, gain_form)},
    {"within_limits", SCALAR(entrant_summary, is_within_limits)},
    {"allowed", SCALAR(entrant_summary, is_allowed)},
    {"fate", BY_POINTER(entrant_summary, fate, fate_form), .is_optional = true},
    {"broken_guards", IN_LIST(entrant_summary, broken_guards, text_form), .is_optional = true},
    {NULL, IN_PLACE(entrant_summary, taken, sample_form)},
    {0}};
static const json_form entrant_form = STRUCT_FORM(entrant_summary, entrant_fields);

static const json_field heading_fields[] = {{"study", SCALAR(result_heading, study)},
                                            {"scenario", SCALAR(result_heading, scenario)},
                                            {"search", SCALAR(result_heading, search)},
                                            {"seed", SCALAR(result_heading, seed)},
                                            {"trials", SCALAR(result_heading, trial_count)},
                                            {"model_version", SCALAR(result_heading, model_version)},
                                            {"finished", SCALAR(result_heading, is_finished)},
                                            {"calibrated", SCALAR(result_heading, is_calibrated)},
                                            {0}};
static const json_form heading_form = STRUCT_FORM(result_heading, heading_fields);

static const json_field finished_fields[] = {
    {NULL, IN_PLACE(study_result, heading, heading_form)},
    {"verdict", IN_PLACE(study_result, is_change, verdict_form)},
    {"reason", SCALAR(study_result, reason)},
    {"steps", IN_LIST(study_result, steps, step_form)},
    {"causes", IN_LIST(study_result, causes, cause_form)},
    {"confirmed", SCALAR(study_result, is_confirmed)},
    {"gain", IN_PLACE(study_result, gain, gain_form)},
    {"changed", IN_LIST(study_result, changed, text_form)},
    {"on_bound", IN_LIST(study_result, on_bound, text_form)},
    {"notes", IN_LIST(study_result, notes, note_form)},
    {"current", IN_PLACE(study_result, current, sample_form)},
    {"recommended", IN_PLACE(study_result, recommended, sample_form)},
    {"limits", IN_LIST(study_result, limits, limits_form)},
    {"guards", IN_LIST(study_result, guards, guard_form)},
    {"guard_cost", IN_PLACE(study_result, toll, cost_form)},
    {"confirmation", IN_PLACE(study_result, confirmation, confirmation_form)},
    {"challenger", IN_PLACE(study_result, challenger, entrant_form)},
    {"baselines", IN_LIST(study_result, baselines, entrant_form)},
    {"finalists", IN_LIST(study_result, finalists, entrant_form)},
    {0}};
static const json_form finished_form = STRUCT_FORM(study_result, finished_fields);

static const json_field unfinished_fields[] = {
    {NULL, IN_PLACE(study_result, heading, heading_form)},
    {"verdict", IN_PLACE(study_result, is_change, verdict_form)},
    {"reason", SCALAR(study_result, reason)},
    {"confirmed", SCALAR(study_result, is_confirmed)},
    {"steps", IN_LIST(study_result, steps, step_form)},
    {"changed", IN_LIST(study_result, changed, text_form)},
    {"on_bound", IN_LIST(study_result, on_bound, text_form)},
    {"notes", IN_LIST(study_result, notes, note_form)},
    {"current", IN_PLACE(study_result, current, sample_form)},
    {"recommended", IN_PLACE(study_result, recommended, sample_form)},
    {"best_trial", BY_POINTER(study_result, best_so_far, trial_form), .is_optional = true},
    {0}};
static const json_form unfinished_form = STRUCT_FORM(study_result, unfinished_fields);

static const json_field choice_fields[] = {
    {"study", SCALAR(choice_result, study)},
    {"trial", SCALAR(choice_result, trial)},
    {"model_version", SCALAR(choice_result, model_version)},
    {"confirmed", SCALAR(choice_result, is_confirmed)},
    {"reason", SCALAR(choice_result, reason)},
    {"gain", IN_PLACE(choice_result, gain, gain_form)},
    {"within_limits", SCALAR(choice_result, is_within_limits)},
    {"broken_guards", IN_LIST(choice_result, broken_guards, text_form)},
    {"changed", IN_LIST(choice_result, changed, text_form)},
    {"notes", IN_LIST(choice_result, notes, note_form)},
    {NULL, IN_PLACE(choice_result, chosen, sample_form)},
    {"current", IN_PLACE(choice_result, current, sample_form)},
    {"limits", IN_LIST(choice_result, limits, limits_form)},
    {"confirmation", IN_PLACE(choice_result, confirmation, confirmation_form)},
    {0}};
static const json_form choice_form = STRUCT_FORM(choice_result, choice_fields);

json_t *encode_result(const study_result *result)
{
    return result->stored
               ? stored_json(result->stored)
               : form_encode(result->heading.is_finished ? &finished_form : &unfinished_form, result);
}

json_t *encode_choice(const choice_result *result)
{
    return result->stored ? stored_json(result->stored) : form_encode(&choice_form, result);
}

double limit_for(const workload_limits *limits, metric_id id)
{
    return !limits                         ? NAN
           : id == METRIC_PAUSE_TIME       ? limits->pause_time_us
           : id == METRIC_PEAK_QUEUE_DELAY ? limits->peak_queue_delay_us
           : id == METRIC_SHORT_FLOW_TAIL  ? limits->short_flow_tail
                                           : NAN;
}

/* ---- Reading, with what earlier releases lack ---- */

/* Takes `values` on to the recommended ones in this place, and returns the names of those that changed. */
static json_t *advance_place(const json_t *result, place_id where, json_t **values)
{
    const json_t *advised = json_object_get(json_object_get(result, "recommended"), "settings"), *name;
    json_t *changed = json_array();
    size_t i;
    json_array_foreach (json_object_get(result, "changed"), i, name) {
        setting_key key;
        message ignored;
        const char *text = json_string_value(name);
        if (!json_object_get(advised, text) || setting_parse_key(text, &key, &ignored) != STATUS_OK ||
            setting_place(key.id) != where)
            continue;
        append_item(&changed, json_string(text));
        put_member(values, text, json_incref(json_object_get(advised, text)));
    }
    return changed;
}

/* Advice from before there were steps gets one for each place, without a gain of its own. */
static status add_steps(json_t *result, message *why)
{
    static const place_id order[] = {PLACE_SWITCHES, PLACE_NICS, PLACE_JOB};
    json_t *steps = json_array(), *values = json_object();
    put_members(&values, json_copy(json_object_get(json_object_get(result, "current"), "settings")));
    for (const place_id *where = order; where < order + COUNT_OF(order); where++) {
        json_t *changed = advance_place(result, *where, &values);
        if (changed && json_array_size(changed) == 0)
            json_decref(changed);
        else
            append_item(&steps,
                        json_pack("{ss so sn sn s{} so}", "where", place_names[*where], "changed", changed,
                                  "gain", "within_limits", "metrics", "settings", json_copy(values)));
    }
    json_decref(values);
    return json_object_set_new(result, "steps", steps) == 0
               ? STATUS_OK
               : BAD_INPUT(why, "the database holds a damaged result");
}

static status decode_result(json_t *json, arena *memory, study_result *result, message *why)
{
    if (!json_object_get(json, "steps")) {
        TRY(add_steps(json, why));
        TRY(write_json(json_incref(json), SHOWN_DIGITS, memory, &result->stored, why));
    }
    TRY(form_decode(&finished_form, json, result, memory, why));
    result->has_causes = result->causes.items != NULL;
    result->has_guards = result->guards.items != NULL;
    if (!json_object_get(json_object_get(json, "confirmation"), "heat_on_packets"))
        result->confirmation.is_semifinal_on_packets = result->is_confirmed;
    return STATUS_OK;
}

status read_result(const char *text, arena *memory, study_result *result, message *why)
{
    json_t *json;
    *result = (study_result){.stored = text};
    TRY(read_json(text, &json, why));
    const status code = decode_result(json, memory, result, why);
    json_decref(json);
    return code;
}

status read_choice(const char *text, arena *memory, choice_result *result, message *why)
{
    *result = (choice_result){.stored = text};
    return form_read(&choice_form, text, result, memory, why);
}
