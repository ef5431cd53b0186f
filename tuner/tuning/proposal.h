/* From the final's contenders to the steps that go to the verdict. */
#pragma once

#include "tuner/tuning/competition.h"
#include "tuner/tuning/simplify.h"
#include "tuner/tuning/steps.h"

typedef struct {
    entrant winner;    /* of the final, that the steps came from */
    int onward_trial;  /* that the last of them came from instead, or -1 */
    int onward_from;   /* the steps before those */
    simplified target; /* that they set out for */
    rollout steps;
} proposal;

/* Those with the best expected merit. Without any contender, the winner is the current settings. Called
 * again, it simulates only what the steps that the verdict has refused since make necessary. */
status propose(final_round *round, const competition *rivals, proposal *best, message *why);
