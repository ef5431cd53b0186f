/* A Hugging Face config.json of the Llama, Mistral, Qwen, Mixtral, DeepSeek or GPT-2 family. */
#pragma once

#include "models/formats/format.h"
#include "models/megatron/transformer.h"

status hf_config_read(const text_file *file, reading *found, transformer *model, message *why);
