/* Simulations of the loaded scenario. */
#pragma once

#include "models/evaluation/evaluate.h"
#include "tests/support/scenarios.h"

/* No run may give these, whatever it left out. Every run of the tests is held to it. */
void assert_possible(const metrics *measured);

status try_run(run_options options, const char *changes, evaluation *outcome);
metrics run_with(run_options options, const char *changes);
metrics run_seeds(const sim_engine *engine, int seed_count, const char *changes);

static inline double time_us(metrics measured)
{
    return measured.of[METRIC_ITERATION_TIME];
}

/* Fluid, then packet. */
extern const sim_engine *const both_engines[2];
