/* The two kinds of workload that are made to run beside jobs: background traffic and checkpoints. */
#pragma once

#include "models/job/job.h"
#include "models/scenario/loader/loader.h"

status section_background(const document_node *section, const loader *load, job *work, message *why);

status section_checkpoint(const document_node *section, const loader *load, job *work, message *why);
