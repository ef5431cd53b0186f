/* Settings and measurements as JSON, for the database and for users. */
#pragma once

#include "models/evaluation/evaluate.h"
#include "tuner/json/json.h"

json_t *encode_setting_value(const setting_entry *entry);
status decode_setting(const char *name, const json_t *value, setting_entry *entry, message *why);

/* Those that the scenario shows, in the table's order. */
json_t *encode_settings(const scenario *model, const settings *values);

/* Changes the values that the object names. */
status decode_settings(json_t *object, settings *values, message *why);

/* The text that identifies settings in the database. `halfway_from` may be NULL. */
status write_candidate(const scenario *model, const settings *values, const settings *halfway_from,
                       arena *memory, const char **text, message *why);
status read_settings(const char *text, settings *values, message *why);

/* Absent metrics are left out, and come back as NaN. */
json_t *encode_metrics(const metrics *measured);
metrics decode_metrics(const json_t *object);

/* One simulation, exactly. `stall` is NULL unless the run stalled. */
json_t *encode_outcome(const evaluation *outcome, const char *stall);

/* Returns STATUS_STALLED, with its reason, for a run that did. */
status read_outcome(const char *text, evaluation *outcome, message *why);
