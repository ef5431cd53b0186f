/* A diagnosis as JSON and as text, which have the same words. */
#pragma once

#include "tuner/diagnose/model_check.h"
#include "tuner/diagnose/symptoms.h"
#include "tuner/json/json.h"

#include <stdio.h>

typedef struct {
    const fabric_changes *changes;
    const assessment *found;
    const model_check *check; /* or NULL */
    const warnings *noticed;
} diagnosis;

json_t *diagnosis_encode(const diagnosis *made);
status diagnosis_print(FILE *stream, const diagnosis *made, message *why);
