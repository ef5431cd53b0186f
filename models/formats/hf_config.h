/* A Hugging Face config.json of a decoder, or of a larger model that holds one. */
#pragma once

#include "models/formats/format.h"
#include "models/megatron/transformer.h"

status hf_config_read(const text_file *file, reading *found, transformer *model, message *why);
