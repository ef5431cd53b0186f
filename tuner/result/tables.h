/* The tables of a result that the text and the page share. Only the verdict's figure for today's time is
 * shown; what ran on other seeds is shown as a change. */
#pragma once

#include "models/evaluation/metrics.h"
#include "models/settings/settings.h"
#include "tuner/text/layout.h"

/* The cells end with NULL. The first row is the heading. */
typedef void (*row_taker)(void *context, const char *const *cells);

/* With nothing to show, it gives no row at all. */
typedef void (*result_table)(const json_t *result, row_taker take, void *context);

void table_of_steps(const json_t *result, row_taker take, void *context);
void table_of_guards(const json_t *result, row_taker take, void *context);
void table_of_baselines(const json_t *result, row_taker take, void *context);

/* PLACE_JOB if it is damaged. */
place_id step_place(const json_t *step);

/* "Step 2: the switches (the cumulus preset)". */
cell step_title(const json_t *result, size_t index);

/* For the advice of an earlier release; else "". */
const char *unstaged_remark(const json_t *result);

/* A gain's interval, as changes in time: "-2.50% to -1.00%"; or "". */
cell change_interval(const json_t *gain);

/* "-" if the object lacks it. */
cell metric_cell(const json_t *object, metric_id id);
