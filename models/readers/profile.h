/* A model's layers from a file, which is told by its content: a PipeDream profile, or a CSV table. */
#pragma once

#include "models/readers/files.h"
#include "models/training/training.h"

/* One kind of profile. Its reader appends the layers in forward order. */
typedef struct {
    bool (*recognises)(const text_file *file);
    status (*read)(const text_file *file, arena *memory, warnings *noticed, layer_list *layers, message *why);
} profile_reader;

extern const profile_reader pipedream_reader;

status profile_read(const text_file *file, arena *memory, warnings *noticed, layer_list *layers,
                    message *why);
