#include "tuner/study/study.h"

#include "tuner/study/stored_scenario.h"

#include <math.h>

status study_add(study *self, const char *db_path, const warm_starts *starts, message *why)
{
    const stored_file *stored = stored_files_of(&self->files, &self->memory);
    if (!stored)
        return OUT_OF_MEMORY(why);

    TRY(db_open(db_path, DB_CREATE, &self->db, why));
    return db_add_study(self->db, &self->record, stored, self->files.files.count, starts, why);
}

static bool is_within(int value, int high)
{
    return value >= 1 && value <= high;
}

static status load(study *self, int64_t id, message *why)
{
    study_record *record = &self->record;
    TRY(db_find_study(self->db, id, &self->memory, record, why));
    if (!is_within(record->batch, MAX_BATCH) || !is_within(record->seeds_per_trial, MAX_SEEDS) ||
        !is_within(record->trial_count, MAX_TRIALS) || record->tolerance < 0 ||
        record->tolerance > MAX_TOLERANCE)
        return BAD_INPUT(why, "%s: the record of study %lld is damaged", db_file_name(self->db),
                         (long long)record->id);
    TRY(db_read_files(self->db, record->id, take_stored_file, &self->files, why));
    self->files.is_sealed = true;
    return scenario_load(&self->files, record->scenario_path, &self->model, why);
}

status study_open(study *self, const char *db_path, int64_t id, db_access access, message *why)
{
    TRY(db_open(db_path, access, &self->db, why));
    return load(self, id, why);
}

status study_read(study *self, database *db, int64_t id, message *why)
{
    self->db = db;
    self->borrows_db = true;
    return load(self, id, why);
}

double study_tolerance(const study *self)
{
    return isnan(self->record.tolerance) ? self->model.tuning.tolerance : self->record.tolerance;
}

void study_release(study *self)
{
    if (!self->borrows_db)
        db_close(self->db);
    scenario_release(&self->model);
    files_release(&self->files);
    arena_release(&self->memory);
}

status study_claim(study *self, message *why)
{
    TRY(db_claim_study(self->db, self->record.id, why));
    return db_find_study(self->db, self->record.id, &self->memory, &self->record,
                         why); /* as its last writer left it */
}

status study_resize(study *self, int trial_count, message *why)
{
    if (trial_count == self->record.trial_count)
        return STATUS_OK;
    TRY(db_reopen_study(self->db, self->record.id, trial_count, why));
    self->record.trial_count = trial_count;
    self->record.result = NULL;
    return STATUS_OK;
}
