/* From a scenario and the user's choices to a study in the database. */
#pragma once

#include "tuner/study/study.h"

/* Zero or NULL leaves a choice to the scenario. */
typedef struct {
    const char *scenario_path, *search;
    uint64_t seed;
    int trial_count, batch;
    const double *tolerance;
    bool is_without_guards;
    bool wants_warm_start; /* from the database's earlier studies of the same fabric */
} study_request;

/* Nothing is written if the request is bad. */
status study_create(study *self, const char *db_path, const study_request *request, message *why);
