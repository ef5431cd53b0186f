/* Private: the parts of the page, in their order, and what they draw on. */
#pragma once

#include "tuner/report/chart.h"
#include "tuner/result/experiment_result.h"
#include "tuner/study/study.h"
#include "tuner/text/layout.h"
#include "tuner/tuning/trials.h"

#include <math.h>

/* A complete trial, on the fluid engine. */
typedef struct {
    int number;
    double time_us, pause_us;
    double change; /* in the objective: the share by which it is slower than trial 0 */
    bool is_within_limits;
    const double *point; /* in the search space's cube */
} plotted_trial;

typedef struct {
    study *subject;
    const char *db_path;
    const atomic_bool *cancel;
    study_result result;
    experiment_results experiments;
    settings advised; /* the current ones, until the study is finished */
    trial_set space;  /* holds the points */
    LIST_OF(plotted_trial) trials;
    metrics current;           /* trial 0's */
    const plotted_trial *best; /* within the limits, if any is */
    interval changes; /* that plots show: the slowest trials would hide the differences that matter */
    markup out;
} page;

status section_verdict(page *self, message *why);
void section_step_table(page *self);
status section_steps(page *self, message *why);
void section_experiments(page *self);
void section_guard_table(page *self);
void section_cluster(page *self);
status section_causes(page *self, message *why);
void section_baselines(page *self);
void section_trade_offs(page *self);
void section_progress(page *self);
status section_importance(page *self, message *why);
status section_hottest_port(page *self, message *why);
void section_engines(page *self);
void section_repeat(page *self);

/* For the runs that the page makes itself. */
run_options page_run_options(const page *self);
