/* A study's results, for people. */
#pragma once

#include "tuner/result/experiment_result.h"

status print_result(const study_result *result, message *why);

/* A trial that was judged on request. */
status print_choice(const choice_result *result, message *why);

status print_experiment(const experiment_result *result, message *why);
