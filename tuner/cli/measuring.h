/* What the commands have in common that run a benchmark on the cluster. */
#pragma once

#include "tuner/cli/options.h"
#include "tuner/measuring/experiment.h"

#define MEASURING_OPTIONS                                                                                    \
    (TAKES(INVENTORY) | TAKES(RUN) | TAKES(TIMEOUT) | TAKES(APPLY) | TAKES(WORKLOAD) | TAKES(ACCEPT_DRIFT) | \
     TAKES(PARALLEL) | TAKES(OVERRIDE_WARNINGS))

/* From those options. The caller sets its study, and releases the inventory whether or not this succeeds. */
status chosen_experiment(const arguments *given, inventory *listed, experiment *trial, message *why);

/* Says what it noticed and which devices need care, and passes its ending on. `way_on` is how to resume it.
 */
status experiment_ended(const experiment *trial, status ending, const char *way_on, message *why);
