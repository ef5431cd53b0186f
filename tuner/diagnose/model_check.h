/* Measured counts beside a simulation's. Each is taken for a gigabyte sent, so that neither the length of the
 * interval nor idle time in it matters. */
#pragma once

#include "models/evaluation/evaluate.h"
#include "tuner/diagnose/changes.h"

/* Counts that differ by more than this factor disagree. */
#define MODEL_OFF_FACTOR 3.0

typedef enum { MODEL_AGREES, MODEL_TOO_LOW, MODEL_TOO_HIGH } model_fit;

typedef struct {
    int tier; /* 0 for NICs; for switches that the scenario does not name, -1 */
    counter_id id;
    double measured, simulated; /* for each GB sent; COUNTER_SENT_BYTES is for each port and second */
    bool assumes_traffic;       /* no counter gives it, so the simulated rate stands in */
    model_fit fit;
    place_name worst; /* the named place where they differ most, or "" */
} model_row;

typedef struct {
    const char *job_name;
    const sim_engine *engine;
    int named_count; /* of the devices, those that the scenario names */
    LIST_OF(model_row) rows;
} model_check;

/* Simulates the job under `values`. `node_devices` is from wiring_from_scenario. */
status model_check_run(const scenario *model, const job *work, const settings *values,
                       const run_options *options, const fabric_changes *changes, const int *node_devices,
                       arena *memory, model_check *check, message *why);
