/* The conditions that `adapt` learns, and when it changes a setting. */
#pragma once

#include "models/parsing/document.h"
#include "models/scenario/model.h"

status section_adapt(const document_node *root, scenario *model, message *why);
