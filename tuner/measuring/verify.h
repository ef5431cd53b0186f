/* Measuring the advice against today's settings on the cluster. docs/methods/measuring.md has the method. */
#pragma once

#include "tuner/measuring/experiment.h"

enum { DEFAULT_ROUNDS = 8, MOST_ROUNDS = 1000 };

typedef struct {
    recommendation advised; /* all its steps */
    int from, to;           /* the stages to compare, where 0 is today's */
    int round_count;        /* 0 for that of the experiment which this resumes, or else the default */
} verification;

/* The result is in the study's memory. */
status verify_advice(experiment *self, const verification *asked, experiment_result *result, message *why);
