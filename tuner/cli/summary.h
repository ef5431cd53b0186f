/* Samples for people. They are read from the JSON, so that the two forms cannot disagree. */
#pragma once

#include "tuner/json/json.h"

/* A sample as encode_sample gives it: each workload's metrics and hottest links. */
status print_sample(const json_t *taken, message *why);

/* Those of a comparison, the current settings first. */
status print_alternatives(const json_t *alternatives, message *why);
void print_alternatives_as_csv(const json_t *alternatives);

/* A result's current metrics, with its limits. `other` is a sample to show beside them, or NULL. */
status print_comparison(const json_t *result, const json_t *other, const char *title, message *why);

/* The hottest links and the stragglers of the current settings' sample. */
status print_trouble_spots(const json_t *current, message *why);

/* `whose` and the caveat may be "". */
void print_remedies(const json_t *taken, const char *whose, const char *caveat);
