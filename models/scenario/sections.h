/* The readers of a scenario's sections, in the order in which they run. */
#pragma once

#include "models/readers/document.h"
#include "models/scenario/scenario.h"

status section_fabric(const document_node *section, file_set *files, scenario *model, message *why);
status section_workload(const document_node *section, file_set *files, scenario *model, job *work,
                        message *why);

/* `section` may be NULL. */
status section_tune(const document_node *section, scenario *model, message *why);
