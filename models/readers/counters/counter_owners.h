/* Whose each line of a file of counters is. A prefix says so for its own line, as clush and pdsh write them.
 * A prompt or a heading says so for the lines that follow. Before any of those, the file's name does. */
#pragma once

#include "models/readers/counters/counter_reader.h"

status counters_split(const text_file *file, const char *name, snapshot *taken, message *why);
