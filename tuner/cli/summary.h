/* Results for people. They are read from the JSON, so that the two forms cannot disagree. */
#pragma once

#include "tuner/json.h"

/* A sample as encode_sample gives it: each workload's metrics and hottest links. */
status print_sample(const json_t *taken, message *why);

/* Those of a comparison, the current settings first. */
status print_alternatives(const json_t *alternatives, message *why);

/* A study's result. */
status print_result(const json_t *result, message *why);

status print_choice(const json_t *result, message *why);
