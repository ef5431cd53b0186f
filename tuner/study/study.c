#include "tuner/study/study.h"

#include "tuner/stored_scenario.h"
#include "tuner/study/explore.h"
#include "tuner/study/result.h"

#include <math.h>

static status add_to_database(study *self, const char *db_path, message *why)
{
    const stored_file *stored = stored_files_of(&self->files, &self->memory);
    if (!stored)
        return OUT_OF_MEMORY(why);

    TRY(db_open(db_path, DB_CREATE, &self->bench.db, why));
    return db_add_study(self->bench.db, &self->record, stored, self->files.files.count, why);
}

status study_create(study *self, const char *db_path, const study_request *request, message *why)
{
    const scenario *model = &self->model;
    const char *method = request->search ? request->search : search_names[0];
    const int preferred_batch = search_preferred_batch(method);
    TRY(scenario_load(&self->files, request->scenario_path, &self->model, why));
    if (model->tuning.varied_count == 0)
        return BAD_INPUT(why, "%s: no setting in tune.vary can change anything: %s", model->path,
                         model->tuning.why_fewer);
    const int batch = request->batch ? request->batch : model->tuning.batch;
    if (preferred_batch == 1 && batch > 1)
        return BAD_INPUT(why, "the batch is %d, but %s proposes one trial at a time", batch, method);
    self->record = (study_record){
        .program_version = ROCETUNE_VERSION,
        .scenario_path = model->path,
        .search = method,
        .seed = request->seed,
        .batch = batch ? batch : preferred_batch,
        .seeds_per_trial = model->tuning.seeds ? model->tuning.seeds : plan_default_seeds(model),
        .trial_count = request->trial_count ? request->trial_count : plan_default_trials(model),
        .tolerance = request->tolerance ? *request->tolerance : model->tuning.tolerance,
        .is_without_guards = request->is_without_guards,
    };
    return add_to_database(self, db_path, why);
}

static bool is_within(int value, int high)
{
    return value >= 1 && value <= high;
}

status study_open(study *self, const char *db_path, int64_t id, db_access access, message *why)
{
    study_record *record = &self->record;
    TRY(db_open(db_path, access, &self->bench.db, why));
    TRY(db_find_study(self->bench.db, id, &self->memory, record, why));
    if (!is_within(record->batch, MAX_BATCH) || !is_within(record->seeds_per_trial, MAX_SEEDS) ||
        !is_within(record->trial_count, MAX_TRIALS) || record->tolerance < 0 ||
        record->tolerance > MAX_TOLERANCE)
        return BAD_INPUT(why, "%s: the record of study %lld is damaged", db_path, (long long)record->id);
    TRY(db_read_files(self->bench.db, record->id, take_stored_file, &self->files, why));
    self->files.is_sealed = true;
    return scenario_load(&self->files, record->scenario_path, &self->model, why);
}

double study_tolerance(const study *self)
{
    return isnan(self->record.tolerance) ? self->model.tuning.tolerance : self->record.tolerance;
}

void study_release(study *self)
{
    json_decref(self->causes);
    db_close(self->bench.db);
    scenario_release(&self->model);
    files_release(&self->files);
    arena_release(&self->memory);
}

status study_claim(study *self, message *why)
{
    TRY(db_claim_study(self->bench.db, self->record.id, why));
    return db_find_study(self->bench.db, self->record.id, &self->memory, &self->record,
                         why); /* as its last writer left it */
}

status study_resize(study *self, int trial_count, message *why)
{
    if (trial_count == self->record.trial_count)
        return STATUS_OK;
    TRY(db_reopen_study(self->bench.db, self->record.id, trial_count, why));
    self->record.trial_count = trial_count;
    self->record.result = NULL;
    return STATUS_OK;
}

static void expect_runs(study *self)
{
    const scenario *model = &self->model;
    const int trial_count = self->record.trial_count;
    evaluator *bench = &self->bench;
    bench->fluid.expected = (double)model->job_count * self->record.seeds_per_trial *
                            (trial_count + 4 * model->tuning.varied_count);
    (self->plan.choice_share > 0 ? &bench->packet : &bench->fluid)->expected +=
        model->job_count * plan_choice_runs(&self->plan, model, trial_count);
    (self->plan.verdict_share > 0 ? &bench->packet : &bench->fluid)->expected +=
        model->job_count * plan_verdict_runs(&self->plan);
}

void study_prepare(study *self)
{
    self->bench.model = &self->model;
    self->bench.study = self->record.id;
    self->plan = plan_confirmation(&self->model, self->record.seed, study_tolerance(self),
                                   !self->record.is_without_guards);
}

status study_finish(study *self, message *why)
{
    if (self->record.result)
        return STATUS_OK;
    study_prepare(self);
    expect_runs(self);

    advice *found = ARENA_NEW(&self->memory, advice, 1);
    const char *text;
    if (!found)
        return OUT_OF_MEMORY(why);
    TRY(explore(self, why));
    TRY(advise(self, found, why));
    TRY(write_json(encode_result(self, found), SHOWN_DIGITS, &self->memory, &text, why));
    TRY(db_finish_study(self->bench.db, self->record.id, text, why));
    self->record.result = text;
    return STATUS_OK;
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
