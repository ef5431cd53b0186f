#include "tuner/tuning/conclusion.h"

#include "tuner/result/result.h"
#include "tuner/study/stored_result.h"
#include "tuner/tuning/baselines.h"
#include "tuner/tuning/guard_report.h"
#include "tuner/tuning/reasons.h"

#include <math.h>

static json_t *encode_entrant(const trial_set *trials, const entrant *each)
{
    json_t *object = json_pack("{ss}", "name", each->name);
    if (each->trial >= 0)
        put_members(&object, json_pack("{si so}", "trial", each->trial, "fluid_gain",
                                       encode_number(-expm1(trials->fluid[each->trial].objective))));
    put_members(&object,
                json_pack("{so sb sb}", "gain", encode_gain(each->versus_current.gain), "within_limits",
                          keeps_limits(&each->versus_current), "allowed", each->is_allowed));
    put_members(&object, encode_measured(trials->model, &each->taken));
    return object;
}

static json_t *encode_semifinal(const trial_set *trials, const advice *found, int first, int end)
{
    json_t *list = json_array();
    for (int i = first; i < end; i++)
        append_item(&list, encode_entrant(trials, &found->semifinal[i]));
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

static json_t *encode_confirmation(const scenario *model, const confirmation_plan *plan,
                                   const verdict *reached)
{
    const assay *how = &reached->judged_by;
    const metrics current = sample_overall(model, &reached->current.taken);
    return json_pack("{ss sI si si so so so sb}", "engine", sim_engine_name(how->options.engine),
                     "first_seed", (json_int_t)how->options.seed, "seeds", how->seed_count, "heat_seeds",
                     plan->semifinal_seeds, "traffic_share", encode_number(current.of[METRIC_PACKET_SHARE]),
                     "budget_bytes", encode_number(plan->budget_bytes), "tolerance",
                     encode_number(how->options.tolerance), "heat_on_packets", plan->choice_share > 0);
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

json_t *encode_result(const study *self, const study_findings *all)
{
    const scenario *model = &self->model;
    const confirmation_plan *plan = all->plan;
    const advice *found = all->found;
    const verdict *reached = &found->reached;
    const bool is_change = reached->steps.count > 0;
    const entrant *advised = verdict_advice(reached);
    json_t *result = encode_heading(self, all->trials->count, MODEL_VERSION, true);
    put_member(&result, "verdict", json_string(is_change ? "change" : "keep"));
    put_member(&result, "reason", encode_text(verdict_reason(model, reached).text));
    put_member(&result, "steps", encode_steps(model, &reached->steps));
    put_member(&result, "causes", json_incref(all->known->causes));
    put_member(&result, "confirmed", json_boolean(plan->verdict_share > 0));
    put_member(&result, "gain", encode_gain(is_change ? advised->versus_current.gain : (search_estimate){0}));
    put_member(&result, "changed", encode_changed(model, &model->current, &advised->taken.values, false));
    put_member(&result, "on_bound", encode_changed(model, &model->current, &advised->taken.values, true));
    put_member(&result, "notes", encode_findings(model, all));
    put_member(&result, "current", encode_sample(model, &reached->current.taken));
    put_member(&result, "recommended", encode_sample(model, &advised->taken));
    put_member(&result, "limits", encode_limits(model, &reached->current.taken));
    put_member(&result, "guards", encode_guards(model, found));
    put_member(&result, "guard_cost", encode_toll(model, found->toll.by_any));
    put_member(&result, "confirmation", encode_confirmation(model, plan, reached));
    put_member(&result, "challenger", encode_entrant(all->trials, &reached->challenger));
    put_member(&result, "baselines", encode_semifinal(all->trials, found, 0, found->baseline_count));
    put_member(&result, "finalists",
               encode_semifinal(all->trials, found, found->baseline_count, found->semifinal_count));
    return result;
}

json_t *encode_choice(const study *self, const confirmation_plan *plan, int trial, const verdict *reached)
{
    const scenario *model = &self->model;
    const entrant *chosen = &reached->challenger;
    json_t *result = json_pack("{sI si si sb so so sb}", "study", (json_int_t)self->record.id, "trial", trial,
                               "model_version", MODEL_VERSION, "confirmed", plan->verdict_share > 0, "reason",
                               encode_text(choice_reason(model, trial, chosen).text), "gain",
                               encode_gain(chosen->versus_current.gain), "within_limits",
                               keeps_limits(&chosen->versus_current));
    put_member(&result, "broken_guards", encode_guard_names(model, chosen->versus_current.broken_guards));
    put_member(&result, "changed", encode_changed(model, &model->current, &chosen->taken.values, false));
    put_member(&result, "notes", encode_choice_findings(model, plan, reached));
    put_members(&result, encode_sample(model, &chosen->taken));
    put_member(&result, "current", encode_sample(model, &reached->current.taken));
    put_member(&result, "limits", encode_limits(model, &reached->current.taken));
    put_member(&result, "confirmation", encode_confirmation(model, plan, reached));
    return result;
}
