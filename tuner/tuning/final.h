/* The final's seeds, on which the winner is then simplified and put in steps. That is a search of its own, so
 * it has an allowance of samples, which keeps it within the budget for packets. */
#pragma once

#include "tuner/tuning/objection.h"
#include "tuner/tuning/toll.h"
#include "tuner/tuning/yardstick.h"

typedef struct {
    settings after;
    objection found;
} refused_step;

typedef struct {
    yardstick against;
    int refused_count;
    refused_step refused[2]; /* by the first verdict: a step, and the end of them all */
    int paid_count;
    uint64_t paid[MOST_FINAL_SAMPLES +
                  MOST_RETRY_SAMPLES]; /* hashes of the samples that were taken on the allowance */
    guard_toll toll;
} final_round;

/* Measures the entrant's own jobs, unless that would be a new sample and the allowance is spent. */
status final_measure(final_round *round, entrant *tried, bool *is_measured, message *why);

bool final_has_allowance(const final_round *round);

/* What the first verdict had against a step in that place to these settings, or NULL. */
const refused_step *final_refusal(const final_round *round, const settings *after, place_id where);

/* For steps: with all the guards, even those that a large job's earlier stages cannot afford. */
yardstick final_in_full(const final_round *round);

/* Adds those guards. */
status final_guard(final_round *round, entrant *tried, message *why);
