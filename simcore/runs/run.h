/* One simulation. Its result is a function of its setup alone. */
#pragma once

#include "simcore/fluid/engine.h"
#include "simcore/packet/engine.h"
#include "simcore/result.h"
#include "simcore/runtime/workload.h"

const char *sim_engine_name(const sim_engine *engine);

/* NULL if there is none of that name. */
const sim_engine *sim_engine_named(const char *name);

/* The result's arrays are put in `memory`. STATUS_STALLED is a finding about the inputs. */
status sim_run(const sim_setup *setup, arena *memory, sim_result *result, message *why);
