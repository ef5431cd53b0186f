/* The guards of a study's advice, as JSON. */
#pragma once

#include "tuner/json/json.h"
#include "tuner/tuning/advice.h"

/* One item for each job of each guard that ran, with its figures today and after each step. */
json_t *encode_guards(const scenario *model, const advice *found);

/* The names of those whose bits are set. */
json_t *encode_guard_names(const scenario *model, unsigned guards);

json_t *encode_toll(const scenario *model, barred_gain barred);
