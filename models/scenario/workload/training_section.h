/* A data-parallel job, with layers in place or from a profile. */
#pragma once

#include "models/job/job.h"
#include "models/scenario/loader/loader.h"

/* The profile is NULL if the layers are given in place. */
status section_training(const document_node *section, const text_file *profile, const file_format *format,
                        const loader *load, job *work, message *why);
