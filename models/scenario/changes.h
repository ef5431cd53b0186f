/* Changes to a scenario's keys that are not in its file, such as "fabric.spines=8". */
#pragma once

#include "models/parsing/document.h"

/* What a message about a change begins with, in place of a file's name. */
#define CHANGE_SOURCE "--set"

/* Whether the text begins with a section's name and a dot. */
bool is_scenario_change(const char *text);

/* The value is YAML, and none removes the key. A list's item is named by its `name`, or its place from 0. */
status change_apply(const char *change, arena *memory, document_node *root, message *why);

/* A change has no lines, so a message that begins "--set:1:" loses the number. */
void change_drop_line(message *text);
