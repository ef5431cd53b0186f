/* Simulates some of the operations that repeat, and projects the others from them. docs/methods/sampling.md
 * has the method. The runtime hands it those operations, and their ends. */
#pragma once

#include "simcore/operations/postings.h"
#include "simcore/operations/recorder.h"
#include "simcore/sampling/pass.h"

typedef struct sampler sampler;

/* NULL when memory runs out. */
sampler *sampler_open(postings *fabric, const sim_pass *pass);

void sampler_post(sampler *self, sim_operation operation, int64_t tag, int cause);

/* The posting that it made has ended, or the time has come that it projected. */
void sampler_hear_posting(sampler *self, const posting *ended);
void sampler_hear_alarm(sampler *self, int64_t subject, sim_ps at_ps);

/* Puts all that runs on the fabric. Nothing is projected until each such call has been undone. */
void sampler_suspend(sampler *self);
void sampler_resume(sampler *self);

/* Before the result's counters go back to zero. */
void sampler_begin_measuring(sampler *self);

/* From now on it hears of what is projected. */
void sampler_record(sampler *self, recorder *timeline);
