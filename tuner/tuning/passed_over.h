/* Why settings that looked faster than the advice were not advised. */
#pragma once

#include "tuner/result/result.h"
#include "tuner/tuning/advice.h"

/* One of the semifinal as it was last judged: in the final, if it got there. */
const entrant *last_judged(const advice *found, const entrant *each);

entrant_fate fate_of(const advice *found, const entrant *each);

void note_faster_trials(const trial_set *trials, const advice *found, note_taker *notes);

/* Of baselines and finalists. */
void note_passed_over(const scenario *model, const advice *found, note_taker *notes);
