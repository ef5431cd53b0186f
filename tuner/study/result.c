#include "tuner/study/result.h"

#include "tuner/study/baselines.h"
#include "tuner/study/codec.h"
#include "tuner/study/findings.h"
#include "tuner/study/guard_report.h"
#include "tuner/study/members.h"
#include "tuner/study/reasons.h"
#include "tuner/study/stragglers.h"

#include <math.h>

/* Hashing moves them from seed to seed, so they are those of the first. */
static json_t *encode_hot_links(const fabric *net, const evaluation *run)
{
    json_t *links = json_array();
    for (const hot_link *link = run->hot_links; link < run->hot_links + run->hot_link_count; link++)
        if (link->port >= 0 && link->port < net->network.port_count)
            append_item(&links, json_pack("{ss sf sf sf sf}", "link", fabric_link_name(net, link->port).text,
                                          "utilisation", link->utilisation, "mean_queue_bytes",
                                          link->mean_queue_bytes, "peak_queue_bytes", link->peak_queue_bytes,
                                          "pause_time_us", link->pause_time_us));
    return links;
}

/* The bandwidths of nccl-tests, in GB/s. */
static json_t *encode_collective(const job *work, double time_us)
{
    const double algbw = work->sweep.bytes / time_us / 1e3;
    return json_pack("{ss si so so so}", "name", work->sweep.name, "gpus", work->sweep.ranks, "size_bytes",
                     encode_number(work->sweep.bytes), "algbw", encode_number(algbw), "busbw",
                     encode_number(algbw * work->sweep.bus_factor));
}

static json_t *encode_measured(const scenario *model, const sample *taken)
{
    json_t *object = json_pack("{so}", "settings", encode_settings(model, &taken->values));
    if (taken->stall) {
        put_members(&object, json_pack("{s{} so}", "metrics", "stall", encode_text(taken->stall)));
    } else {
        const metrics overall = sample_overall(model, taken);
        put_member(&object, "metrics", encode_metrics(&overall));
    }
    return object;
}

json_t *encode_sample(const scenario *model, const sample *taken)
{
    json_t *object = encode_measured(model, taken), *workloads = json_array();
    for (int j = 0; j < model->job_count && !taken->stall; j++) {
        const metrics mean = sample_mean(taken, j);
        const job *work = &model->jobs[j];
        json_t *workload = json_pack("{so sf so so}", "name", encode_text(work->name), "weight", work->weight,
                                     "metrics", encode_metrics(&mean), "hot_links",
                                     encode_hot_links(&model->net, sample_run(taken, j, 0)));
        if (together_of(work))
            put_member(&workload, "jobs", encode_members(model, taken, j));
        if (together_of(work) && model->job_count == 1)
            put_member(&object, "jobs", json_incref(json_object_get(workload, "jobs")));
        if (training_of(work))
            put_members(&workload, encode_stragglers(work, taken, j));
        if (work->sweep.name)
            put_member(&workload, "collective", encode_collective(work, mean.of[METRIC_ITERATION_TIME]));
        append_item(&workloads, workload);
    }
    put_member(&object, "workloads", workloads);
    return object;
}

json_t *encode_gain(search_estimate gain)
{
    return json_pack("{so so so}", "mean", encode_number(gain.mean), "low", encode_number(gain.low), "high",
                     encode_number(isfinite(gain.low) ? gain.high : NAN));
}

static json_t *encode_entrant(const study *self, const entrant *each)
{
    json_t *object = json_pack("{ss}", "name", each->name);
    if (each->trial >= 0)
        put_members(&object, json_pack("{si so}", "trial", each->trial, "fluid_gain",
                                       encode_number(-expm1(self->trials.fluid[each->trial].objective))));
    put_members(&object,
                json_pack("{so sb sb}", "gain", encode_gain(each->versus_current.gain), "within_limits",
                          keeps_limits(&each->versus_current), "allowed", each->is_allowed));
    put_members(&object, encode_measured(&self->model, &each->taken));
    return object;
}

static json_t *encode_semifinal(const study *self, const advice *found, int first, int end)
{
    json_t *list = json_array();
    for (int i = first; i < end; i++)
        append_item(&list, encode_entrant(self, &found->semifinal[i]));
    return list;
}

static json_t *encode_limits(const scenario *model, const sample *current)
{
    json_t *list = json_array();
    for (int j = 0; j < model->job_count; j++) {
        const metrics mean = sample_mean(current, j);
        append_item(&list, json_pack("{so so so so}", "workload", encode_text(model->jobs[j].name),
                                     metric_table[METRIC_SHORT_FLOW_TAIL].name,
                                     encode_number(limit_on(model, METRIC_SHORT_FLOW_TAIL, &mean)),
                                     metric_table[METRIC_PAUSE_TIME].name,
                                     encode_number(limit_on(model, METRIC_PAUSE_TIME, &mean)),
                                     metric_table[METRIC_PEAK_QUEUE_DELAY].name,
                                     encode_number(limit_on(model, METRIC_PEAK_QUEUE_DELAY, &mean))));
    }
    return list;
}

static json_t *encode_changed(const scenario *model, const settings *before, const settings *values,
                              bool on_bound_only)
{
    json_t *names = json_array();
    for (int entry = 0; entry < values->count; entry++)
        if (values->entries[entry].value != before->entries[entry].value &&
            (!on_bound_only || is_on_search_bound(model, values, entry)))
            append_item(&names, encode_text(setting_key_text(&values->entries[entry].key).text));
    return names;
}

static json_t *encode_confirmation(const study *self, const verdict *reached)
{
    const assay *how = &reached->judged_by;
    const metrics current = sample_overall(&self->model, &reached->current.taken);
    return json_pack("{ss sI si si so so so sb}", "engine", sim_engine_name(how->options.engine),
                     "first_seed", (json_int_t)how->options.seed, "seeds", how->seed_count, "heat_seeds",
                     self->plan.semifinal_seeds, "traffic_share",
                     encode_number(current.of[METRIC_PACKET_SHARE]), "budget_bytes",
                     encode_number(self->plan.budget_bytes), "tolerance",
                     encode_number(how->options.tolerance), "heat_on_packets", self->plan.choice_share > 0);
}

static json_t *encode_heading(const study *self, int trials_done, int model_version, bool is_finished)
{
    const study_record *record = &self->record;
    return json_pack("{sI so so sI si si sb sb}", "study", (json_int_t)record->id, "scenario",
                     encode_text(record->scenario_path), "search", encode_text(record->search), "seed",
                     (json_int_t)record->seed, "trials", trials_done, "model_version", model_version,
                     "finished", is_finished, "calibrated", self->model.is_calibrated);
}

static const char *preset_of(const scenario *model, const settings *values)
{
    for (int index = 1; index <= baseline_vendor_count(model); index++) {
        const baseline each = baseline_at(model, index);
        if (!settings_differ_in(values, &each.values, PLACE_SWITCHES))
            return each.name;
    }
    return NULL;
}

static json_t *encode_step(const scenario *model, const settings *before, const advice_step *each)
{
    const sample *after = &each->after.taken;
    json_t *object =
        json_pack("{ss so so so sb}", "where", place_names[each->where], "changed",
                  encode_changed(model, before, &after->values, false), "gain", encode_gain(each->gain),
                  "total_gain", encode_gain(each->after.versus_current.gain), "within_limits",
                  keeps_limits(&each->after.versus_current));
    if (each->where == PLACE_SWITCHES && preset_of(model, &after->values))
        put_member(&object, "preset", json_string(preset_of(model, &after->values)));
    if (each->where != PLACE_JOB) {
        const metrics halfway = sample_overall(model, &each->halfway.taken);
        put_member(&object, "halfway",
                   json_pack("{so so}", "total_gain", encode_gain(each->halfway.versus_current.gain),
                             metric_table[METRIC_PAUSE_TIME].name,
                             encode_number(halfway.of[METRIC_PAUSE_TIME])));
    }
    put_members(&object, encode_sample(model, after));
    return object;
}

static json_t *encode_steps(const scenario *model, const rollout *steps)
{
    json_t *list = json_array();
    for (int k = 0; k < steps->count; k++)
        append_item(&list, encode_step(model, k > 0 ? &steps->of[k - 1].after.taken.values : &model->current,
                                       &steps->of[k]));
    return list;
}

json_t *encode_result(const study *self, const advice *found)
{
    const scenario *model = &self->model;
    const verdict *reached = &found->reached;
    const bool is_change = reached->steps.count > 0;
    const entrant *advised = verdict_advice(reached);
    json_t *result = encode_heading(self, self->trials.count, MODEL_VERSION, true);
    put_member(&result, "verdict", json_string(is_change ? "change" : "keep"));
    put_member(&result, "reason", encode_text(verdict_reason(model, reached).text));
    put_member(&result, "steps", encode_steps(model, &reached->steps));
    put_member(&result, "causes", json_incref(self->causes));
    put_member(&result, "confirmed", json_boolean(self->plan.verdict_share > 0));
    put_member(&result, "gain", encode_gain(is_change ? advised->versus_current.gain : (search_estimate){0}));
    put_member(&result, "changed", encode_changed(model, &model->current, &advised->taken.values, false));
    put_member(&result, "on_bound", encode_changed(model, &model->current, &advised->taken.values, true));
    put_member(&result, "notes", encode_findings(self, found));
    put_member(&result, "current", encode_sample(model, &reached->current.taken));
    put_member(&result, "recommended", encode_sample(model, &advised->taken));
    put_member(&result, "limits", encode_limits(model, &reached->current.taken));
    put_member(&result, "guards", encode_guards(model, found));
    put_member(&result, "guard_cost", encode_toll(model, found->toll.by_any));
    put_member(&result, "confirmation", encode_confirmation(self, reached));
    put_member(&result, "challenger", encode_entrant(self, &reached->challenger));
    put_member(&result, "baselines", encode_semifinal(self, found, 0, found->baseline_count));
    put_member(&result, "finalists",
               encode_semifinal(self, found, found->baseline_count, found->semifinal_count));
    return result;
}

json_t *encode_choice(const study *self, int trial, const verdict *reached)
{
    const scenario *model = &self->model;
    const entrant *chosen = &reached->challenger;
    json_t *result = json_pack("{sI si si sb so so sb}", "study", (json_int_t)self->record.id, "trial", trial,
                               "model_version", MODEL_VERSION, "confirmed", self->plan.verdict_share > 0,
                               "reason", encode_text(choice_reason(model, trial, chosen).text), "gain",
                               encode_gain(chosen->versus_current.gain), "within_limits",
                               keeps_limits(&chosen->versus_current));
    put_member(&result, "broken_guards", encode_guard_names(model, chosen->versus_current.broken_guards));
    put_member(&result, "changed", encode_changed(model, &model->current, &chosen->taken.values, false));
    put_member(&result, "notes", encode_choice_findings(self, reached));
    put_members(&result, encode_sample(model, &chosen->taken));
    put_member(&result, "current", encode_sample(model, &reached->current.taken));
    put_member(&result, "limits", encode_limits(model, &reached->current.taken));
    put_member(&result, "confirmation", encode_confirmation(self, reached));
    return result;
}

/* ---- Results of earlier releases ---- */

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

status result_add_steps(json_t *result, message *why)
{
    static const place_id order[] = {PLACE_SWITCHES, PLACE_NICS, PLACE_JOB};
    if (json_object_get(result, "steps"))
        return STATUS_OK;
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

/* ---- Unfinished studies ---- */

typedef struct {
    int finished_count, best_number, model_version;
    search_score best;
    json_t *current_metrics;
} standing;

static status count_trial(const trial_record *record, void *context, message *why)
{
    standing *so_far = context;
    const search_score score = {record->objective, record->excess};
    so_far->finished_count += record->model_version != 0;
    so_far->model_version = record->model_version != 0 ? record->model_version : so_far->model_version;
    if (search_score_beats(score, so_far->best)) {
        so_far->best = score;
        so_far->best_number = record->number;
    }
    return record->number == 0 && record->metrics ? read_json(record->metrics, &so_far->current_metrics, why)
                                                  : STATUS_OK;
}

static json_t *encode_standing(const study *self, const standing *so_far)
{
    message reason;
    message_set(&reason, "The study is not finished: %d of %d trials are done, and nothing is confirmed.",
                so_far->finished_count, self->record.trial_count);
    json_t *result = encode_heading(self, so_far->finished_count, so_far->model_version, false);
    json_t *current =
        json_pack("{so so}", "settings", encode_settings(&self->model, &self->model.current), "metrics",
                  so_far->current_metrics ? json_incref(so_far->current_metrics) : json_object());
    put_members(&result, json_pack("{ss ss sb s[] s[] s[] s[] sO sO}", "verdict", "keep", "reason",
                                   reason.text, "confirmed", false, "steps", "changed", "on_bound", "notes",
                                   "current", current, "recommended", current));
    json_decref(current);
    if (so_far->best_number > 0 && so_far->best.excess <= 0)
        put_member(
            &result, "best_trial",
            json_pack("{si sf}", "trial", so_far->best_number, "fluid_gain", -expm1(so_far->best.objective)));
    return result;
}

status unfinished_result(study *self, json_t **result, message *why)
{
    standing so_far = {.model_version = MODEL_VERSION, .best = {NAN, 0}};
    const status code = db_read_trials(self->bench.db, self->record.id, 0, self->record.trial_count,
                                       count_trial, &so_far, why);
    *result = code == STATUS_OK ? encode_standing(self, &so_far) : NULL;
    json_decref(so_far.current_metrics);
    return code == STATUS_OK && !*result ? OUT_OF_MEMORY(why) : code;
}
