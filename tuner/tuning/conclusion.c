#include "tuner/tuning/conclusion.h"

#include "tuner/result/summarise.h"
#include "tuner/study/stored_result.h"
#include "tuner/tuning/baselines.h"
#include "tuner/tuning/guard_report.h"
#include "tuner/tuning/passed_over.h"
#include "tuner/tuning/reasons.h"

#include <math.h>

static entrant_summary summarise_entrant(const trial_set *trials, const entrant *each, arena *memory)
{
    return (entrant_summary){
        each->name,
        each->trial < 0
            ? NULL
            : BOXED(memory, trial_summary, {each->trial, -expm1(trials->fluid[each->trial].objective)}),
        summarise_gain(each->versus_current.gain),
        keeps_limits(&each->versus_current),
        each->is_allowed,
        .taken = summarise_overall(trials->model, &each->taken, memory)};
}

static limit_list list_limits(const scenario *model, const sample *current, arena *memory)
{
    limit_list list = {0};
    for (int j = 0; j < model->job_count; j++) {
        const metrics mean = sample_mean(current, j);
        (void)LIST_PUSH(memory, &list,
                        (workload_limits){model->jobs[j].name,
                                          finite_or_nan(limit_on(model, METRIC_SHORT_FLOW_TAIL, &mean)),
                                          finite_or_nan(limit_on(model, METRIC_PAUSE_TIME, &mean)),
                                          finite_or_nan(limit_on(model, METRIC_PEAK_QUEUE_DELAY, &mean))});
    }
    return list;
}

static text_list list_changed(const scenario *model, const settings *before, const settings *values,
                              bool on_bound_only, arena *memory)
{
    text_list names = {0};
    for (int entry = 0; entry < values->count; entry++)
        if (values->entries[entry].value != before->entries[entry].value &&
            (!on_bound_only || is_on_search_bound(model, values, entry)))
            (void)LIST_PUSH(memory, &names,
                            kept_text(memory, setting_key_text(&values->entries[entry].key).text));
    return names;
}

static confirmation_summary summarise_confirmation(const scenario *model, const confirmation_plan *plan,
                                                   const verdict *reached)
{
    const assay *how = &reached->judged_by;
    return (confirmation_summary){.engine = sim_engine_name(how->options.engine),
                                  .first_seed = how->options.seed,
                                  .seed_count = how->seed_count,
                                  .semifinal_seed_count = plan->semifinal_seeds,
                                  .traffic_share =
                                      sample_overall(model, &reached->current.taken).of[METRIC_PACKET_SHARE],
                                  .budget_bytes = plan->budget_bytes,
                                  .tolerance = how->options.tolerance,
                                  .is_semifinal_on_packets = plan->choice_share > 0};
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

static step_summary summarise_step(const scenario *model, const settings *before, const advice_step *each,
                                   arena *memory)
{
    const sample *after = &each->after.taken;
    step_summary shown = {.where = each->where,
                          .changed = list_changed(model, before, &after->values, false, memory),
                          .gain = BOXED(memory, search_estimate, summarise_gain(each->gain)),
                          .total_gain = summarise_gain(each->after.versus_current.gain),
                          .is_within_limits = keeps_limits(&each->after.versus_current),
                          .preset = each->where == PLACE_SWITCHES ? preset_of(model, &after->values) : NULL,
                          .after = summarise_sample(model, after, memory)};
    if (each->where != PLACE_JOB)
        shown.halfway = BOXED(memory, halfway_summary,
                              {summarise_gain(each->halfway.versus_current.gain),
                               sample_overall(model, &each->halfway.taken).of[METRIC_PAUSE_TIME]});
    return shown;
}

study_result conclude_study(study *self, const study_findings *all)
{
    const scenario *model = &self->model;
    arena *memory = &self->memory;
    const advice *found = all->found;
    const verdict *reached = &found->reached;
    const rollout *steps = &reached->steps;
    const entrant *advised = verdict_advice(reached);
    study_result result = {
        .heading = study_heading(self, all->trials->count, MODEL_VERSION, true),
        .is_change = steps->count > 0,
        .is_confirmed = all->plan->verdict_share > 0,
        .reason = kept_text(memory, verdict_reason(model, reached).text),
        .changed = list_changed(model, &model->current, &advised->taken.values, false, memory),
        .on_bound = list_changed(model, &model->current, &advised->taken.values, true, memory),
        .notes = notes_on_study(model, all, memory),
        .current = summarise_sample(model, &reached->current.taken, memory),
        .recommended = summarise_sample(model, &advised->taken, memory),
        .gain = summarise_gain(steps->count > 0 ? advised->versus_current.gain : (search_estimate){0}),
        .causes = all->known->causes,
        .limits = list_limits(model, &reached->current.taken, memory),
        .guards = summarise_guards(model, found, memory),
        .toll = {found->toll.by_any.gain, list_guards(model, found->toll.by_any.broken_guards, memory)},
        .confirmation = summarise_confirmation(model, all->plan, reached),
        .challenger = summarise_entrant(all->trials, &reached->challenger, memory),
        .has_causes = true,
        .has_guards = true,
    };
    for (int k = 0; k < steps->count; k++)
        (void)LIST_PUSH(memory, &result.steps,
                        summarise_step(model, k > 0 ? &steps->of[k - 1].after.taken.values : &model->current,
                                       &steps->of[k], memory));
    for (int i = 0; i < found->rivals.semifinal_count; i++) {
        entrant_summaries *list = i < found->rivals.baseline_count ? &result.baselines : &result.finalists;
        const entrant *each = &found->rivals.semifinal[i];
        entrant_summary shown = summarise_entrant(all->trials, each, memory);
        if (i > 0)
            shown.fate = BOXED(memory, entrant_fate, fate_of(found, each));
        shown.broken_guards =
            list_guards(model, last_judged(found, each)->versus_current.broken_guards, memory);
        (void)LIST_PUSH(memory, list, shown);
    }
    return result;
}

choice_result conclude_choice(study *self, const confirmation_plan *plan, int trial, const verdict *reached)
{
    const scenario *model = &self->model;
    arena *memory = &self->memory;
    const entrant *chosen = &reached->challenger;
    return (choice_result){
        .study = self->record.id,
        .trial = trial,
        .model_version = MODEL_VERSION,
        .is_confirmed = plan->verdict_share > 0,
        .reason = kept_text(memory, choice_reason(model, trial, chosen).text),
        .gain = summarise_gain(chosen->versus_current.gain),
        .is_within_limits = keeps_limits(&chosen->versus_current),
        .broken_guards = list_guards(model, chosen->versus_current.broken_guards, memory),
        .changed = list_changed(model, &model->current, &chosen->taken.values, false, memory),
        .notes = notes_on_choice(model, plan, reached, memory),
        .chosen = summarise_sample(model, &chosen->taken, memory),
        .current = summarise_sample(model, &reached->current.taken, memory),
        .limits = list_limits(model, &reached->current.taken, memory),
        .confirmation = summarise_confirmation(model, plan, reached),
    };
}
