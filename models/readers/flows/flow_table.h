/* Flow lists as CSV: src, dst and bytes, and optionally id, delay_us, after and path. */
#pragma once

#include "models/parsing/files.h"
#include "models/readers/reading.h"
#include "models/workloads/flow_list/flow_list.h"

/* Refuses hosts that do not exist or cannot reach each other, paths with a gap, and dependency cycles. */
status flow_table_read(const text_file *file, fabric *net, arena *memory, warnings *noticed, job *work,
                       message *why);

extern const file_format flow_table_format;
