#include "tuner/tuning/run.h"

#include "db/confirmations.h"
#include "tuner/study/choice.h"
#include "tuner/tuning/conclusion.h"
#include "tuner/tuning/explore.h"

study_run run_of_study(study *subject)
{
    const study_record *record = &subject->record;
    return (study_run){
        subject, .stages = {.model = &subject->model,
                            .plan = plan_confirmation(&subject->model, record->seed, study_tolerance(subject),
                                                      !record->is_without_guards),
                            .seeds_per_trial = record->seeds_per_trial,
                            .bench = {.model = &subject->model, .db = subject->db, .study = record->id},
                            .memory = &subject->memory}};
}

/* A study that an earlier release began goes on with the settings that its trials have. */
static status narrow_search(study_run *self, message *why)
{
    scenario *model = &self->subject->model;
    tuning_plan *plan = &model->tuning;
    stored_trials past;
    trial_row first = {.values = model->current};
    TRY(history_read(self->subject, 1, 2, &past, why));
    if (past.records.count > 0)
        TRY(history_row(&past, 0, &first, why));
    if (settings_differ_in(&first.values, &model->current, PLACE_SWITCHES) ||
        settings_differ_in(&first.values, &model->current, PLACE_NICS))
        return STATUS_OK;
    int kept = 0;
    for (const varied_setting *each = plan->varied; each < plan->varied + plan->varied_count; each++)
        if (setting_place(model->current.entries[each->entry].key.id) == PLACE_JOB)
            plan->varied[kept++] = *each;
    self->known.spares_fleet = kept < plan->varied_count;
    plan->varied_count = kept;
    if (kept == 0 &&
        self->stages.plan.is_job_large) /* there is nothing to confirm, and it would take minutes */
        self->stages.plan.verdict_share = self->stages.plan.choice_share = 0;
    return STATUS_OK;
}

status run_trials(study_run *self, message *why)
{
    if (self->trials.count > 0)
        return STATUS_OK;
    yardstick against;
    const assay how = plan_fluid_assay(&self->stages.plan, SEEDS_TRIALS, self->stages.seeds_per_trial);
    TRY(yardstick_open(&self->stages, &how, "the current settings", &against, why));
    TRY(prospects_review(&against, &self->known, why));
    if (!self->known.can_fleet_help)
        TRY(narrow_search(self, why));
    if (self->on_prospects)
        self->on_prospects(self);
    return explore(&against, &self->subject->record, &self->trials, why);
}

static void expect_runs(stage_context *self, int trial_count)
{
    const scenario *model = self->model;
    evaluator *bench = &self->bench;
    bench->is_probing = self->plan.verdict_share < 1;
    bench->fluid.expected =
        (double)model->job_count * self->seeds_per_trial * (trial_count + 4 * model->tuning.varied_count);
    (self->plan.choice_share > 0 ? &bench->packet : &bench->fluid)->expected +=
        model->job_count * plan_choice_runs(&self->plan, model, trial_count);
    (self->plan.verdict_share > 0 ? &bench->packet : &bench->fluid)->expected +=
        model->job_count * plan_verdict_runs(&self->plan);
}

status run_to_end(study_run *self, message *why)
{
    study *subject = self->subject;
    if (subject->record.result)
        return STATUS_OK;
    advice *found = ARENA_NEW(&subject->memory, advice, 1);
    if (!found)
        return OUT_OF_MEMORY(why);
    expect_runs(&self->stages, subject->record.trial_count);
    TRY(run_trials(self, why));
    TRY(advise(&self->stages, &self->trials, found, why));

    const study_findings all = {&self->stages.plan, &self->known, &self->trials, subject->record.trial_count,
                                found};
    const study_result result = conclude_study(subject, &all);
    const char *text;
    if (subject->memory.exhausted)
        return OUT_OF_MEMORY(why);
    TRY(write_json(encode_result(&result), SHOWN_DIGITS, &subject->memory, &text, why));
    TRY(db_finish_study(subject->db, subject->record.id, text, why));
    subject->record.result = text;
    return STATUS_OK;
}

status run_confirmation(study_run *self, int trial, choice_result *result, message *why)
{
    study *subject = self->subject;
    trial_row row;
    const char *text;
    verdict *reached = ARENA_NEW(&subject->memory, verdict, 1);
    if (!reached)
        return OUT_OF_MEMORY(why);
    TRY(choice_read(subject, trial, &row, why));
    TRY(verdict_on_choice(&self->stages, &row.values, reached, why));
    *result = conclude_choice(subject, &self->stages.plan, trial, reached);
    if (subject->memory.exhausted)
        return OUT_OF_MEMORY(why);
    TRY(write_json(encode_choice(result), SHOWN_DIGITS, &subject->memory, &text, why));
    TRY(db_put_confirmation(subject->db, subject->record.id, trial, text, why));
    return read_choice(text, &subject->memory, result, why);
}
