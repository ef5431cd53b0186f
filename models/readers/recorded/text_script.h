/* What a text workload's rows mean: who runs each collective, and in which order. */
#pragma once

#include "models/readers/recorded/text_rows.h"

status text_workload_script(const text_workload *read, const script_frame *frame, const char *path,
                            reading *found, script *listed, message *why);
