/* NCCL's variables, from nccl.conf, a script, the output of `env`, or a log made with NCCL_DEBUG=INFO. */
#pragma once

#include "models/nccl/nccl.h"
#include "models/readers/reading.h"

/* What is a setting goes to the reading, and the rest changes the options. */
status nccl_settings_read(const text_file *file, reading *found, nccl_options *options, message *why);

extern const file_format nccl_settings_format;
