/* What the commands have in common that work on a stored study, or on an inventory. */
#pragma once

#include "tuner/cli/options.h"
#include "tuner/devices/inventory.h"
#include "tuner/study/recommendation.h"

/* Opens the study that --db and --study name, acts on it, and closes it. */
typedef status (*study_action)(study *subject, const arguments *given, message *why);
status with_study(const arguments *given, db_access access, study_action act, message *why);

#define STEP_OPTIONS (TAKES(STUDY) | TAKES(TRIAL) | TAKES(STEP) | TAKES(DONE) | TAKES(UNDO))

/* The step of the study's advice that the options choose for this place, which may be PLACE_COUNT. Or the
 * trial that --trial names, with a warning if that is a doubtful choice. */
status chosen_advice(study *subject, const arguments *given, place_id where, recommendation *advised,
                     message *why);

/* The switches of --inventory that --only leaves. Call inventory_release whether or not it succeeds. */
status chosen_inventory(const arguments *given, inventory *listed, message *why);

/* Prints its result, as text or as --json says. */
status show_result(study *subject, const arguments *given, message *why);
