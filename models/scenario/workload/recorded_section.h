/* Workloads that a file records in full: flow lists, text workloads and traces. */
#pragma once

#include "models/job/job.h"
#include "models/scenario/loader/loader.h"

status section_flows(const document_node *section, const loader *load, job *work, message *why);

status section_script(const document_node *section, const text_file *file, const file_format *format,
                      const loader *load, job *work, message *why);
