/* `tune --run`: a few trials on the cluster, chosen with the simulator as the prior.
 * docs/methods/measuring.md has the method. */
#pragma once

#include "tuner/measuring/experiment.h"
#include "tuner/tuning/run.h"

enum { DEFAULT_MEASURED_TRIALS = 12, MOST_MEASURED_TRIALS = 200 };

/* The run is of its study, which is finished, and has workers. A count of 0 is that of the experiment which
 * this resumes, or else the default. The result is in the study's memory. */
status measured_search(experiment *self, study_run *run, int trial_count, experiment_result *result,
                       message *why);
