#include "tuner/study/stored_result.h"

#include "db/trials.h"
#include "models/evaluation/evaluate.h"
#include "search/history.h"

#include <math.h>

result_heading study_heading(const study *self, int trials_done, int model_version, bool is_finished)
{
    const study_record *record = &self->record;
    return (result_heading){record->id,  record->scenario_path, record->search, record->seed,
                            trials_done, model_version,         is_finished,    self->model.is_calibrated};
}

typedef struct {
    int finished_count, best_number, model_version;
    search_score best;
    metrics current;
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
    return record->number == 0 && record->metrics
               ? form_read(&metrics_form, record->metrics, &so_far->current, &(arena){0}, why)
               : STATUS_OK;
}

/* Its verdict is to keep, since nothing has been confirmed yet. */
static status read_standing(study *self, study_result *result, message *why)
{
    standing so_far = {.model_version = MODEL_VERSION, .best = {NAN, 0}, .current = no_metrics()};
    arena *memory = &self->memory;
    TRY(db_read_trials(self->db, self->record.id, 0, self->record.trial_count, count_trial, &so_far, why));
    const sample_summary current = {setting_list_of(&self->model, &self->model.current, memory),
                                    .measured = so_far.current};
    *result = (study_result){
        study_heading(self, so_far.finished_count, so_far.model_version, false),
        .reason = arena_format(
            memory, "The study is not finished: %d of %d trials are done, and nothing is confirmed.",
            so_far.finished_count, self->record.trial_count),
        .current = current, .recommended = current};
    if (so_far.best_number > 0 && so_far.best.excess <= 0)
        result->best_so_far =
            BOXED(memory, trial_summary, {so_far.best_number, -expm1(so_far.best.objective)});
    return memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

status study_read_result(study *self, study_result *result, message *why)
{
    return self->record.result ? read_result(self->record.result, &self->memory, result, why)
                               : read_standing(self, result, why);
}

status study_read_experiment(study *self, experiment_record record, experiment_result *result, message *why)
{
    measurements runs = {0};
    if (record.id > 0)
        TRY(db_read_measurements(self->db, record.id, &self->memory, &runs, why));
    TRY(read_experiment_summary(record.summary, &self->memory, result, why));
    for (const measurement *run = runs.items; run < LIST_END(&runs); run++) {
        const arm_summary *arm = run->arm >= 0 ? ITEM_AT(&result->arms, run->arm) : NULL;
        result->form = isnan(run->time_s) ? result->form : run->form;
        if (!LIST_PUSH(&self->memory, &result->measurements,
                       (measurement_summary){arm ? arm->name : "", 1e6 * run->time_s, run->created}))
            return OUT_OF_MEMORY(why);
    }
    return STATUS_OK;
}

status study_read_experiments(study *self, experiment_results *results, message *why)
{
    experiment_records all;
    *results = (experiment_results){0};
    TRY(db_read_experiments(self->db, self->record.id, &self->memory, &all, why));
    for (const experiment_record *record = all.items; record < LIST_END(&all); record++) {
        experiment_result each;
        TRY(study_read_experiment(self, *record, &each, why));
        if (!LIST_PUSH(&self->memory, results, each))
            return OUT_OF_MEMORY(why);
    }
    return STATUS_OK;
}
