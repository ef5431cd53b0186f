/* Counters of NICs and switches at one moment, as their own tools and Prometheus exporters print them.
 * docs/reference/counters.md lists the forms. A counter that is absent, or N/A, has no reading. */
#pragma once

#include "models/readers/counters/snapshot.h"
#include "models/readers/reading.h"

enum { COUNTERS_LIMIT_BYTES = 256 << 20 };

/* Adds the file's counters, if it has any. Where it does not say whose they are, `name` does: that is its
 * path within a snapshot's folder, or "". */
status counters_read(const text_file *file, const char *name, snapshot *taken, message *why);

extern const file_format counters_format;
