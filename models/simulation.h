/* Private: one run of one job, from setting it up to its metrics. */
#pragma once

#include "models/evaluate.h"
#include "models/settings/devices.h"

typedef struct {
    job_run told;
    sim_setup setup; /* it points at `told`, so a simulation must not move */
    sim_result result;
} simulation;

status simulation_run(const fabric *net, const job *work, const device_settings *held,
                      const run_options *options, arena *memory, simulation *run, message *why);

/* Fills the outcome's metrics, hottest links and cost. */
status simulation_measure(const simulation *run, evaluation *outcome, message *why);

/* Runs it again to fill the timeline, whose ports are first topped up with the most congested. */
status simulation_replay(simulation *run, arena *memory, sim_timeline *timeline, message *why);
