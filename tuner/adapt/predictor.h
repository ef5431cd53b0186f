/* Predicts a ByteScheduler job's iteration time from its conditions, partition and credit. The idea is
 * AutoByte's (Ma et al., 2022); the model is our own. docs/methods/adapting.md has the method. */
#pragma once

#include "db/predictors.h"
#include "search/perceptron.h"
#include "tuner/runs/worker_pool.h"

#include <math.h>

typedef struct {
    double partition_bytes, credit_bytes;
} schedule;

static inline double pieces_in_flight(schedule used)
{
    return ceil(used.credit_bytes / used.partition_bytes);
}

/* The coordinates of a prediction; the conditions come first. */
enum {
    AT_BANDWIDTH,
    AT_COMPUTE_SPEED,
    AT_WORKERS,
    CONDITION_COUNT,
    AT_PARTITION = CONDITION_COUNT,
    AT_PIECES,
    PREDICTOR_DIMENSIONS
};

typedef struct {
    predictor_record record;
    database *db;
    file_set files;
    scenario model;
    LIST_OF(schedule) candidates;         /* what it may advise; the first is the scenario's own */
    interval spans[PREDICTOR_DIMENSIONS]; /* that it was trained on */
    perceptron net;                       /* gives the log of the time over typical_us */
    perceptron spread;                    /* gives its misses; older predictors have none */
    double typical_us, held_out_error;    /* the latter a median share, on trials that it had not seen */
    int trial_count;
    arena memory;
} predictor;

/* These take a zeroed predictor, which must not move. Call predictor_release whether or not they succeed. */
status predictor_create(predictor *self, const char *db_path, const char *scenario_path, uint64_t seed,
                        message *why);
status predictor_open(predictor *self, const char *db_path, int64_t id, message *why);
void predictor_release(predictor *self);

status predictor_store(predictor *self, message *why);

/* What lies outside the spans is moved to their ends, and then it returns false. */
bool predictor_locate(const predictor *self, const conditions *now, schedule used, double *point);

static inline double predictor_log_us(const predictor *self, const double *point)
{
    return perceptron_predict(&self->net, point) + log(self->typical_us);
}

/* Scales the spreads to the size that a perceptron learns best. */
static const double PREDICTOR_SPREAD_GAIN = 3;

/* The mean distance of the trials near a point from their predictions, in the log of the time. */
static inline double predictor_spread(const predictor *self, const double *point)
{
    return self->spread.member_count > 0
               ? greater(0, perceptron_predict(&self->spread, point) / PREDICTOR_SPREAD_GAIN)
               : 0;
}

/* Who simulates, for training and replays. */
typedef struct {
    const worker_pool *workers;
    const atomic_bool *cancel;
    void (*on_progress)(const char *activity, double share_done);
} predictor_workers;

/* Sets each trial's time, simulated with the seed `first_seed` + its number. */
status predictor_simulate(const predictor *self, const predictor_workers *with, uint64_t first_seed,
                          predictor_trial *trials, int count, message *why);

enum { LEAST_PREDICTOR_TRIALS = 20 };

/* Simulates and stores so many trials, fits the model to them, and stores that. */
status predictor_train(predictor *self, const predictor_workers *with, int trial_count, message *why);
