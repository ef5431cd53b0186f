/* The search: trials in batches on the fluid engine, corrected at checkpoints by the packet engine. */
#pragma once

#include "db/studies.h"
#include "tuner/tuning/trials.h"
#include "tuner/tuning/yardstick.h"

/* The yardstick is on the trials' seeds. There are fewer trials than the record asks for only if the search
 * space has run out. */
status explore(const yardstick *against, const study_record *record, trial_set *trials, message *why);
