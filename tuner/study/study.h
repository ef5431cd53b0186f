/* A study from its database row to its result: explore on the fluid engine, then choose and judge on packets.
 * Each step is a function of the stored scenario, the record and earlier steps. docs/tuning.md has the
 * method. */
#pragma once

#include "db/studies.h"
#include "tuner/json.h"
#include "tuner/study/trials.h"

enum { MAX_TRIALS = 1000000 };

typedef struct study study;
struct study {
    study_record record;
    file_set files;
    scenario model;
    evaluator bench; /* the caller sets its workers, and may set its cancel flag and progress callback */
    confirmation_plan plan;
    trial_set trials;
    arena memory;

    /* Once today's settings have run. */
    json_t *causes;
    bool spares_fleet;                       /* congestion control cannot help, and is not searched */
    void (*on_prospects)(const study *self); /* the caller may set it, to hear of these two */
};

/* Zero or NULL leaves a choice to the scenario. */
typedef struct {
    const char *scenario_path, *search;
    uint64_t seed;
    int trial_count, batch;
    const double *tolerance;
    bool is_without_guards;
} study_request;

/* These take a zeroed study, which must not move afterwards. Call study_release whether or not
 * they succeed. */

/* Adds a study to the database, which is made if need be. Nothing is written if the request is bad. */
status study_create(study *self, const char *db_path, const study_request *request, message *why);

/* An id of 0 means the newest. */
status study_open(study *self, const char *db_path, int64_t id, db_access access, message *why);

void study_release(study *self);

double study_tolerance(const study *self);

/* Makes this the only process that runs a study that was opened. A new one is claimed already. */
status study_claim(study *self, message *why);

/* Sets a new total of trials. */
status study_resize(study *self, int trial_count, message *why);

/* Makes the bench and the plan ready to simulate. */
void study_prepare(study *self);

/* Does whatever is left to do, and stores the result. */
status study_finish(study *self, message *why);

/* The stored result, or for an unfinished study one that says how far it has come. The caller owns it. */
status study_result(study *self, json_t **result, message *why);
