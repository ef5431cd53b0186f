#include "tuner/tuning/new_study.h"

#include "tuner/tuning/earlier_studies.h"
#include "tuner/tuning/plan.h"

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
    warm_starts starts = {0};
    if (request->wants_warm_start)
        TRY(gather_warm_starts(self, db_path, &starts, why));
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
    return study_add(self, db_path, &starts, why);
}
