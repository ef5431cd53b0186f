/* An experiment's result in words and tables, which the text and the page share. */
#pragma once

#include "tuner/result/experiment_result.h"
#include "tuner/text/layout.h"

/* What it found, or what it plans. */
message experiment_sentences(const experiment_result *result);

typedef void (*experiment_table)(const experiment_result *result, row_sink rows);

/* The settings that differ between today's and the advice or the best trial. */
void table_of_differences(const experiment_result *result, row_sink rows);

/* Of a search: the arms that were measured, or in a plan all. */
void table_of_arms(const experiment_result *result, row_sink rows);

void table_of_measurements(const experiment_result *result, row_sink rows);
