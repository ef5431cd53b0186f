/* A study's advice for people. It is read from the JSON, so that the two forms cannot disagree. */
#pragma once

#include "tuner/json/json.h"

status print_result(const json_t *result, message *why);

/* A trial that was judged on request. */
status print_choice(const json_t *result, message *why);
