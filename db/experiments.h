/* Experiments on the real cluster, and their measurements. A summary is JSON that the caller writes. */
#pragma once

#include "common/arena.h"
#include "db/database.h"

#include <stdint.h>

typedef struct {
    int arm;
    const char *form;
    double time_s; /* NaN if the benchmark failed */
    double wall_s;
    const char *created; /* set by reading */
} measurement;

typedef LIST_OF(measurement) measurements;

/* The id of the study's unfinished experiment with this identity, or 0. */
status db_find_experiment(database *db, int64_t study, uint64_t identity, int64_t *id, message *why);

status db_add_experiment(database *db, int64_t study, uint64_t identity, int64_t *id, message *why);
status db_summarise_experiment(database *db, int64_t id, const char *summary, bool is_finished, message *why);

typedef struct {
    int64_t id;
    const char *summary;
} experiment_record;

typedef LIST_OF(experiment_record) experiment_records;

/* Those that have a summary, oldest first. */
status db_read_experiments(database *db, int64_t study, arena *memory, experiment_records *all, message *why);

/* They count from 0. */
status db_add_measurement(database *db, int64_t experiment, int number, const measurement *taken,
                          message *why);
status db_read_measurements(database *db, int64_t experiment, arena *memory, measurements *all, message *why);
