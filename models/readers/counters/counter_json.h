/* Counters in JSON. Every vendor nests them in its own way, but all name a port, perhaps a queue, and then
 * the counter. So one walk serves: it remembers what the keys and members on its way have named. */
#pragma once

#include "models/readers/counters/counter_reader.h"

/* Sets how many bytes the value took. */
status counters_read_json(counter_reader *reader, const char *start, size_t most_bytes, const char *port,
                          size_t *length, message *why);
