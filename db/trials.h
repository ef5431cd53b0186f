/* A study's numbered trials, and the simulations behind them and behind its confirmations. Settings and
 * outcomes are JSON that the caller writes; equal settings must be equal text. */
#pragma once

#include "db/database.h"

#include <stdint.h>

/* The id under which the study keeps these settings; they are added if they are new. */
status db_candidate(database *db, int64_t study, const char *settings, int64_t *id, message *why);

typedef struct {
    int number;
    const char *settings;
    int model_version;        /* 0 until it is finished */
    const char *metrics;      /* NULL until then, and if it stalled */
    double objective, excess; /* NaN likewise */
} trial_record;

/* Records what is about to be tried. A trial of that number that exists is left as it is. */
status db_start_trial(database *db, int64_t study, int number, const char *settings, message *why);

/* The record's settings are not read. */
status db_finish_trial(database *db, int64_t study, const trial_record *record, message *why);

/* Trials `first` to `end` - 1, in order. A record lasts only as long as the call. */
typedef status (*trial_reader)(const trial_record *record, void *context, message *why);
status db_read_trials(database *db, int64_t study, int first, int end, trial_reader read, void *context,
                      message *why);

/* What a candidate's simulations have in common. */
typedef struct {
    int64_t candidate;
    int model_version;
    const char *engine;
    double phase_share, tolerance;
} evaluation_key;

typedef struct {
    int workload;
    uint64_t seed;
    const char *outcome;
} evaluation_record;

status db_add_evaluations(database *db, const evaluation_key *key, const evaluation_record *records,
                          int count, message *why);

/* In no order. A record lasts only as long as the call. */
typedef status (*evaluation_reader)(const evaluation_record *record, void *context, message *why);
status db_read_evaluations(database *db, const evaluation_key *key, evaluation_reader read, void *context,
                           message *why);
