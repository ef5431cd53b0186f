/* A Hugging Face config.json of a decoder, or of a larger model that holds one. */
#pragma once

#include "models/readers/reading.h"
#include "models/workloads/megatron/transformer.h"

status hf_config_read(const text_file *file, reading *found, transformer *model, message *why);

extern const file_format hf_config_format;
