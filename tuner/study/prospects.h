/* What a study learns from today's settings before it searches: why the job is slow, and what cannot help. */
#pragma once

#include "tuner/study/yardstick.h"

/* Sets the study's causes, and takes the settings that cannot act out of its search. */
status prospects_review(const yardstick *against, message *why);
