/* A distribution of flow sizes, as the HPCC and ConWeave simulators take it: "BYTES CUMULATIVE" on each line.
 */
#pragma once

#include "models/readers/reading.h"
#include "models/workloads/together/background.h"

status flow_sizes_read(const text_file *file, reading *found, size_distribution *sizes, message *why);

extern const file_format flow_sizes_format;
