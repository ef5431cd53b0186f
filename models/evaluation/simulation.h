/* Private: one run of one job, from setting it up to its metrics. */
#pragma once

#include "models/evaluation/run_options.h"
#include "models/job/job.h"
#include "models/settings/devices.h"

typedef struct {
    job_run told;
    sim_setup setup; /* it points at `told`, so a simulation must not move */
    sim_result result;
} simulation;

status simulation_run(const fabric *net, const job *work, const device_settings *held,
                      const run_options *options, arena *memory, simulation *run, message *why);
