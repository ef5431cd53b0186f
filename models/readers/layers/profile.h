/* A model's layers from a CSV table, and what `inspect` says of any file's layers. */
#pragma once

#include "models/readers/reading.h"
#include "models/workloads/data_parallel/plan.h"

/* Appends the layers in forward order. */
status layer_table_read(const text_file *file, reading *found, layer_list *layers, message *why);

void layers_describe(const layer_list *layers, reading *found);

extern const file_format layer_table_format;
