/* A study as the database holds it: its record, and the scenario that its stored files give. */
#pragma once

#include "db/studies.h"
#include "models/scenario/scenario.h"

enum { MAX_TRIALS = 1000000 };

/* It starts zeroed, and must not move. Call study_release whatever succeeds or fails. */
typedef struct {
    database *db;
    bool borrows_db;
    study_record record;
    file_set files;
    scenario model;
    arena memory;
} study;

/* Adds the record, the files and the starts to the database, which is made if need be. */
status study_add(study *self, const char *db_path, const warm_starts *starts, message *why);

/* An id of 0 means the newest. */
status study_open(study *self, const char *db_path, int64_t id, db_access access, message *why);

/* The same from a database that is open already, and stays the caller's. */
status study_read(study *self, database *db, int64_t id, message *why);

void study_release(study *self);

double study_tolerance(const study *self);

/* Makes this the only process that runs a study that was opened. A new one is claimed already. */
status study_claim(study *self, message *why);

/* Sets a new total of trials. */
status study_resize(study *self, int trial_count, message *why);
