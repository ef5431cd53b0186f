/* An explanation's causes as they are shown, each with a sentence for people. */
#pragma once

#include "tuner/explain/explanation.h"

/* They point at the explanation's remedies' texts. When memory runs out, the arena says so. */
cause_summaries summarise_causes(const explanation *found, arena *memory);
