/* What the commands have in common that work on a stored study. */
#pragma once

#include "tuner/cli/options.h"
#include "tuner/study/recommendation.h"

/* Opens the study that --db and --study name, acts on it, and closes it. */
typedef status (*study_action)(study *subject, const arguments *given, message *why);
status with_study(const arguments *given, db_access access, study_action act, message *why);

/* The study's advice, or the trial that --trial names, with a warning if that is a doubtful choice. */
status chosen_advice(study *subject, const arguments *given, recommendation *advised, message *why);

/* Prints its result, as text or as --json says. */
status show_result(study *subject, const arguments *given, message *why);
