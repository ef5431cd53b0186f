/* What the search may vary, and within which limits. */
#pragma once

#include "models/parsing/document.h"
#include "models/scenario/model.h"

status section_tune(const document_node *root, scenario *model, message *why);
