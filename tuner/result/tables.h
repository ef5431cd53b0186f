/* The tables of a result that the text and the page share. Only the verdict's figure for today's time is
 * shown; what ran on other seeds is shown as a change. */
#pragma once

#include "tuner/result/result.h"
#include "tuner/text/layout.h"

/* With nothing to show, it gives no row at all. */
typedef void (*result_table)(const study_result *result, row_sink rows);

void table_of_steps(const study_result *result, row_sink rows);
void table_of_guards(const study_result *result, row_sink rows);
void table_of_baselines(const study_result *result, row_sink rows);

/* "Step 2: the switches (preset cumulus)". */
cell step_title(const study_result *result, int index);

/* A gain's interval, as changes in time: "-2.50% to -1.00%"; or "". */
cell change_interval(search_estimate gain);

/* "-" for NaN. */
cell metric_cell(metric_id id, double value);

static inline cell cell_from(const metrics *measured, metric_id id)
{
    return metric_cell(id, measured->of[id]);
}

/* Why a baseline is not the advice, such as "breaks a guard"; or "" if it merely lost the semifinal. */
const char *fate_text(const entrant_summary *each);

/* "stalls", "breaks a limit" or "". */
const char *fault_text(const sample_summary *taken, bool is_within_limits);
