/* Cumulus Linux's `nv config show`, as commands or as YAML or JSON that nests the same words:
 *
 *     nv set qos congestion-control default-global traffic-class 3 min-threshold 200000
 *     nv set interface swp1-32 qos congestion-control profile FAST
 *
 * It prints no defaults. */
#pragma once

#include "models/readers/reading.h"

extern const file_format nvue_config_format;
