/* Studies: how each was set up, the files that it was made from, and its result. */
#pragma once

#include "common/arena.h"
#include "db/database.h"
#include "db/stored_file.h"
#include "db/warm_starts.h"

#include <stdint.h>

typedef struct {
    int64_t id;
    const char *created; /* ISO 8601, UTC */
    const char *program_version, *scenario_path, *search;
    uint64_t seed;
    int batch, seeds_per_trial, trial_count;
    double tolerance; /* NaN leaves it to the scenario */
    bool is_without_guards;
    const char *result; /* JSON, or NULL while the study is unfinished */
} study_record;

/* Sets the record's id, and claims the study. */
status db_add_study(database *db, study_record *record, const stored_file *files, int file_count,
                    const warm_starts *starts, message *why);

/* The id of the newest study under this one, or 0 if there is none. */
status db_study_before(database *db, int64_t id, int64_t *earlier, message *why);

/* An id of 0 means the newest. The texts are copied into `memory`. */
status db_find_study(database *db, int64_t id, arena *memory, study_record *record, message *why);

/* Makes this the study's only writer, or says that another process is. */
status db_claim_study(database *db, int64_t id, message *why);

status db_read_files(database *db, int64_t study, stored_file_reader read, void *context, message *why);

/* Sets a new total, which makes the study unfinished. Trials beyond it are dropped unless they
 * are finished. */
status db_reopen_study(database *db, int64_t study, int trial_count, message *why);

status db_finish_study(database *db, int64_t study, const char *result, message *why);
