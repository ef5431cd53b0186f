#include "tuner/study/stored_result.h"

#include "db/trials.h"
#include "tuner/result/result.h"
#include "tuner/samples/codec.h"

#include <math.h>

json_t *encode_heading(const study *self, int trials_done, int model_version, bool is_finished)
{
    const study_record *record = &self->record;
    return json_pack("{sI so so sI si si sb sb}", "study", (json_int_t)record->id, "scenario",
                     encode_text(record->scenario_path), "search", encode_text(record->search), "seed",
                     (json_int_t)record->seed, "trials", trials_done, "model_version", model_version,
                     "finished", is_finished, "calibrated", self->model.is_calibrated);
}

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

static status unfinished_result(study *self, json_t **result, message *why)
{
    standing so_far = {.model_version = MODEL_VERSION, .best = {NAN, 0}};
    const status code =
        db_read_trials(self->db, self->record.id, 0, self->record.trial_count, count_trial, &so_far, why);
    *result = code == STATUS_OK ? encode_standing(self, &so_far) : NULL;
    json_decref(so_far.current_metrics);
    return code == STATUS_OK && !*result ? OUT_OF_MEMORY(why) : code;
}

status study_result(study *self, json_t **result, message *why)
{
    if (!self->record.result)
        return unfinished_result(self, result, why);
    TRY(read_json(self->record.result, result, why));
    const status code = result_add_steps(*result, why);
    if (code != STATUS_OK)
        json_decref(*result);
    return code;
}
