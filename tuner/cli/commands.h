/* The commands. Each prints its results to standard output; main checks once that they were written. */
#pragma once

#include "tuner/cli/options.h"
#include "tuner/study/study.h"

extern const command simulate_command, compare_command, tune_command, resume_command, trials_command,
    report_command;
extern const command init_command, inspect_command, calibrate_command;
extern const command export_command, push_command, rollback_command;
extern const command adapt_train_command, adapt_serve_command, adapt_replay_command;

/* Opens the study that --db and --study name, acts on it, and closes it. */
typedef status (*study_action)(study *subject, const arguments *given, message *why);
status with_study(const arguments *given, db_access access, study_action act, message *why);
