#pragma once

#include "tuner/tuning/final.h"
#include "tuner/tuning/rollout.h"

/* Adds the safe steps with the best expected merit towards the target, which is on the final's seeds. */
status steps_towards(final_round *round, const entrant *target, rollout *best, message *why);
