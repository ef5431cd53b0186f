/* Simulates some of the operations that repeat, and projects the others from them. docs/methods/sampling.md
 * has the method. The runtime hands it those operations, and their ends. */
#pragma once

#include "simcore/runtime/state.h"

/* NULL when memory runs out. */
sampler *sampler_open(sim_runtime *runtime);

void sampler_post(sampler *self, sim_operation operation, int64_t tag);

/* The posting that it made has ended, or the time has come that it projected. */
void sampler_hear_posting(sampler *self, const posting *ended);
void sampler_hear_alarm(sampler *self, int64_t subject, sim_ps at_ps);

/* Puts all that runs on the fabric. Nothing is projected until each such call has been undone. */
void sampler_suspend(sampler *self);
void sampler_resume(sampler *self);

/* Before the result's counters go back to zero. */
void sampler_begin_measuring(sampler *self);

/* Completes the result with what was projected, and with its error. */
void sampler_close(sampler *self);
