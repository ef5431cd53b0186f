/* An experiment's result in words and tables, which the text and the page share. */
#pragma once

#include "tuner/result/tables.h"

bool experiment_is_search(const json_t *result);

/* What it found, or what it plans. */
message experiment_sentences(const json_t *result);

/* The settings that differ between today's and the advice or the best trial. */
void table_of_differences(const json_t *result, row_taker take, void *context);

/* Of a search: the arms that were measured, or in a plan all. */
void table_of_arms(const json_t *result, row_taker take, void *context);

void table_of_measurements(const json_t *result, row_taker take, void *context);
