/* What the commands have in common that simulate a scenario and store nothing. */
#pragma once

#include "models/settings/knobs.h"
#include "tuner/cli/options.h"
#include "tuner/json/json.h"
#include "tuner/samples/evaluator.h"

#define TRYING_OPTIONS \
    (TAKES(SET) | TAKES(ENGINE) | TAKES(SEED) | TAKES(SEEDS) | TAKES(TOLERANCE) | TAKES(JOBS) | TAKES(JSON))

/* Loads the scenario that the operand names, with the keys that --set changes, acts on it, and releases it
 * and `memory`. */
typedef status (*scenario_action)(const scenario *model, const arguments *given, arena *memory, message *why);
status with_scenario(const arguments *given, scenario_action act, message *why);

/* Each --set that names a scenario key. When memory runs out, the arena says so. */
text_list trying_scenario_changes(const arguments *given, arena *memory);

/* The current settings, with every --set. */
status trying_settings(const scenario *model, const arguments *given, settings *values, message *why);

/* Of thresholds that seem to lack their unit. trying_measure does this itself. */
void trying_warn_of_doubt(const scenario *model, const settings *values);

assay trying_assay(const scenario *model, const arguments *given, int default_seed_count);

/* It fails if the first sample stalls. */
status trying_measure(const scenario *model, const arguments *given, const assay *how, sample *samples,
                      int count, arena *memory, message *why);

/* How it was simulated: as JSON, or in a line or two. */
json_t *trying_encode(const assay *how);
void trying_introduce(const scenario *model, const assay *how, const sample *taken);

/* The one that --workload names, or else the heaviest. */
status trying_choose_job(const scenario *model, const arguments *given, int *index, message *why);
