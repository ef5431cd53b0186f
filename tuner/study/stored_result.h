/* What the database holds of a study's results. All that is read lives in the study's memory. */
#pragma once

#include "db/experiments.h"
#include "tuner/result/experiment_result.h"
#include "tuner/study/study.h"

/* The stored result, or for an unfinished study one that says how far it has come. */
status study_read_result(study *self, study_result *result, message *why);

result_heading study_heading(const study *self, int trials_done, int model_version, bool is_finished);

/* With its measurements, of which a record with the id 0 has none. */
status study_read_experiment(study *self, experiment_record record, experiment_result *result, message *why);

/* The oldest first. */
status study_read_experiments(study *self, experiment_results *results, message *why);
