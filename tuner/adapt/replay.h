/* Runs an adviser through a trace of conditions, with the simulator as the job, beside the best that could be
 * done. */
#pragma once

#include "models/readers/conditions/condition_trace.h"
#include "tuner/adapt/predictor.h"
#include "tuner/json/form.h"

typedef struct {
    schedule used;
    double iteration_time_us;
} timed_schedule;

typedef struct {
    int iterations;
    double bandwidth_gbps, compute_speed;
    int workers, change_count;
    timed_schedule adapted; /* the one that the phase ends on, with the phase's mean time */
    timed_schedule best;
    double over_best;
} replayed_phase;

typedef struct {
    double iteration_time_us;
    int change_count;
    double over_best, gain_over_best_fixed, gain_over_current;
    timed_schedule best_fixed, current;
    LIST_OF(replayed_phase) phases;
} replay_result;

/* docs/methods/adapting.md lists the fields. */
extern const json_form replay_form;

/* The job's time under a schedule is the mean over so many seeds from `seed` on. The result is in the
 * predictor's memory. */
status replay_run(predictor *model, const predictor_workers *with, const condition_trace *trace,
                  uint64_t seed, int seed_count, replay_result *result, message *why);
