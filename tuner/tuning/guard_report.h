/* The guards of a study's advice, as its result shows them. When memory runs out, the arena says so. */
#pragma once

#include "tuner/result/result.h"
#include "tuner/tuning/advice.h"

/* One for each job of each guard that ran, with its figures today and after each step. */
guard_summaries summarise_guards(const scenario *model, const advice *found, arena *memory);

/* The names of those whose bits are set. */
text_list list_guards(const scenario *model, unsigned guards, arena *memory);
