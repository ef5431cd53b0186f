/* What the database holds of a study's result. */
#pragma once

#include "tuner/json/json.h"
#include "tuner/study/study.h"

/* The stored result, or for an unfinished study one that says how far it has come. The caller owns it. */
status study_result(study *self, json_t **result, message *why);

/* The members with which every result begins. */
json_t *encode_heading(const study *self, int trials_done, int model_version, bool is_finished);
