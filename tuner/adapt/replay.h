/* Runs an adviser through a trace of conditions, with the simulator as the job, beside the best that could be
 * done. */
#pragma once

#include "models/readers/conditions/condition_trace.h"
#include "tuner/adapt/predictor.h"
#include "tuner/json/json.h"

/* The job's time under a schedule is the mean over so many seeds from `seed` on. The caller owns the result,
 * whose fields docs/adapting.md lists. */
status replay_run(predictor *model, const predictor_workers *with, const condition_trace *trace,
                  uint64_t seed, int seed_count, json_t **result, message *why);
