/* A diagnosis in words, as JSON that the text is printed from. */
#pragma once

#include "tuner/diagnose/model_check.h"
#include "tuner/diagnose/symptoms.h"
#include "tuner/json/json.h"

/* `check` may be NULL. */
json_t *diagnosis_encode(const fabric_changes *changes, const assessment *found, const model_check *check,
                         const warnings *noticed);

status diagnosis_print(const json_t *reply, message *why);
