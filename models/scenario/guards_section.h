/* tune.guards. Their jobs follow the scenario's own: first other traffic, and then open facts. */
#pragma once

#include "models/scenario/loader/loader.h"
#include "models/scenario/model.h"

status section_guards(const document_node *node, const loader *load, scenario *model, message *why);
