/* A model's layers from a file: a PipeDream profile, or a CSV table. */
#pragma once

#include "models/readers/reading.h"
#include "models/workloads/data_parallel/training.h"

/* These append the layers in forward order. */
status pipedream_read(const text_file *file, reading *found, layer_list *layers, message *why);
status layer_table_read(const text_file *file, reading *found, layer_list *layers, message *why);

void layers_describe(const layer_list *layers, reading *found);

extern const file_format layer_table_format;
