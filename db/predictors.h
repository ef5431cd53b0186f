/* What `adapt` learns: a scenario's files, the simulated trials, and the model that was fitted to them. */
#pragma once

#include "db/studies.h"

typedef struct {
    int64_t id;
    const char *scenario_path;
    uint64_t seed;
    const char *model; /* JSON, or NULL until it is fitted */
} predictor_record;

typedef struct {
    int number, workers;
    double bandwidth_bps, compute_speed, partition_bytes, credit_bytes;
    double iteration_time_us; /* NaN if it stalled */
} predictor_trial;

/* Sets the record's id. One with the same files and seed whose training was cut short is taken up again. */
status db_add_predictor(database *db, predictor_record *record, const stored_file *files, int file_count,
                        message *why);
status db_add_predictor_trials(database *db, int64_t predictor, int model_version,
                               const predictor_trial *trials, int count, message *why);
/* Sets the trial's time if that very trial is stored. */
status db_find_predictor_trial(database *db, int64_t predictor, int model_version, predictor_trial *trial,
                               bool *is_found, message *why);
status db_finish_predictor(database *db, int64_t predictor, const char *model, message *why);

/* An id of 0 means the newest. Only those that are fitted are found. The texts are copied into `memory`. */
status db_find_predictor(database *db, int64_t id, arena *memory, predictor_record *record, message *why);
status db_read_predictor_files(database *db, int64_t predictor, stored_file_reader read, void *context,
                               message *why);
