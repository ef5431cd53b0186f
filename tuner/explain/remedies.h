/* What could be done about each cause, and what that gains from today. */
#pragma once

#include "tuner/explain/explanation.h"

/* The largest causes are served first, within 20 simulations in all. A cause's best remedy comes first. */
status remedies_try(const inquiry *asked, arena *memory, explanation *found, message *why);
