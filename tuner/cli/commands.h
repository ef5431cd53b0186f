/* The commands. Each prints its results to standard output; main checks once that they were written. */
#pragma once

#include "tuner/cli/options.h"

extern const command init_command, inspect_command, calibrate_command;
extern const command simulate_command, explain_command, compare_command;
extern const command tune_command, resume_command, trials_command, report_command, confirm_command;
extern const command export_command, pull_command, push_command, rollback_command, verify_command;
extern const command snapshot_command, diagnose_command;
extern const command adapt_train_command, adapt_serve_command, adapt_replay_command;
