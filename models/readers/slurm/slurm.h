/* Slurm's lists of hosts, and which of them its jobs hold. */
#pragma once

#include "models/readers/reading.h"

/* Appends the names that a list such as "gpu[01-04,09],login1" stands for. */
status slurm_expand(const char *list, arena *memory, text_list *names, message *why);

/* From `squeue`, `scontrol show job` or `scontrol show hostnames`. `wanted` is a job's id or name, and does
 * not matter in a file of one job unless `is_named`. */
status slurm_read_hosts(const text_file *file, const char *wanted, bool is_named, arena *memory,
                        text_list *names, message *why);

extern const file_format slurm_format;
