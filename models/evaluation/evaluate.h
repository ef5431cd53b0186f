/* One job, one set of settings, one seed: the call that everything above is made of. Safe on any thread. */
#pragma once

#include "models/evaluation/outcome.h"
#include "models/evaluation/run_options.h"
#include "models/scenario/scenario.h"

/* Raise it with any change that alters results. Stored results of different versions are never mixed. */
enum { MODEL_VERSION = 7 };

status evaluate_job(const scenario *model, const job *work, const settings *values,
                    const run_options *options, evaluation *outcome, message *why);

/* The same, and puts each port's counters in `memory`. */
status evaluate_ports(const scenario *model, const job *work, const settings *values,
                      const run_options *options, arena *memory, evaluation *outcome,
                      const sim_port_counters **counters, message *why);

/* The first measured iteration, on one engine throughout. The caller sets the timeline's arena, and may name
 * its first port. */
status evaluate_timeline(const scenario *model, const job *work, const settings *values,
                         const run_options *options, sim_timeline *timeline, message *why);
