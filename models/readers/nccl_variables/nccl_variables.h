/* The meaning of each of NCCL's variables that the model has. */
#pragma once

#include "models/nccl/nccl.h"
#include "models/readers/reading.h"

typedef struct {
    const char *name, *value; /* NULL to unset it */
    const char *path;
    int line;
} nccl_variable;

bool nccl_is_variable(const char *name);

/* One that has no bearing on the model is passed over. */
status nccl_take_variable(const nccl_variable *given, reading *found, nccl_options *options, message *why);
