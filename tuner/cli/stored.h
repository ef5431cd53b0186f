/* What the commands have in common that work on a stored study, or on an inventory. */
#pragma once

#include "tuner/cli/options.h"
#include "tuner/devices/inventory.h"
#include "tuner/result/experiment_result.h"
#include "tuner/study/recommendation.h"

/* Opens the study that --db and --study name, acts on it, and closes it. */
typedef status (*study_action)(study *subject, const arguments *given, message *why);
status with_study(const arguments *given, db_access access, study_action act, message *why);

#define STEP_OPTIONS (TAKES(STUDY) | TAKES(TRIAL) | TAKES(MEASURED) | TAKES(STEP) | TAKES(DONE) | TAKES(UNDO))

/* The step of the study's advice that the options choose for this place, which may be PLACE_COUNT. Or the
 * trial that --trial names, with a warning if that is a doubtful choice. */
status chosen_advice(study *subject, const arguments *given, place_id where, recommendation *advised,
                     message *why);

/* The same for a choice that the caller makes. */
status chosen_step(study *subject, const arguments *given, step_choice chosen, recommendation *advised,
                   message *why);

static inline step_choice step_in(const arguments *given, place_id where)
{
    return (step_choice){where, (int)given->number[OPTION_STEP], (int)given->number[OPTION_DONE],
                         .is_undoing = is_given(given, OPTION_UNDO)};
}

/* With --apply it refuses, unless the doubt is waived. Else it warns. */
status raise_doubt(const arguments *given, const message *doubt, bool is_waived, message *why);

/* Raises one if the advice was not confirmed on packets. */
status check_confirmed(const recommendation *advised, const arguments *given, message *why);

/* The devices of --inventory that --only leaves. Call inventory_release whether or not it succeeds. */
status chosen_inventory(const arguments *given, inventory *listed, message *why);

/* Prints its result and its experiments, as text or as --json says. */
status show_result(study *subject, const arguments *given, message *why);

/* The same with one more, which the JSON has as `measured`. */
status show_measured_result(study *subject, const experiment_result *measured, const arguments *given,
                            message *why);
