/* Compiles a scenario file. docs/reference/scenario.md has the format. */
#pragma once

#include "models/scenario/model.h"

/* Reads the file and those that it names through `files`, which must outlive the scenario. Call
 * scenario_release whether or not it succeeds. */
status scenario_load(file_set *files, const char *path, scenario *model, message *why);

/* Likewise, with changes such as "fabric.spines=8", which must outlive it too. */
status scenario_load_changed(file_set *files, const char *path, text_list changes, scenario *model,
                             message *why);

/* Whether this entry of the origins only follows from others, and is no key that a scenario can give. */
bool scenario_is_derived(const char *key);

void scenario_release(scenario *model);
