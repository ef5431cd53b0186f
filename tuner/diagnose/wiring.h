/* What is at the far end of each switch port that has counters. Devices are matched by name, whatever its
 * letter case, its domain and the folders before it. */
#pragma once

#include "models/scenario/scenario.h"
#include "tuner/diagnose/changes.h"

/* From LLDP tables or a cabling plan. */
status wiring_from_files(const text_file *files, int count, fabric_changes *changes, arena *memory,
                         message *why);

/* Likewise from a scenario that has names. Also gives each of its nodes' index among the devices, or -1. */
status wiring_from_scenario(const scenario *model, fabric_changes *changes, arena *memory, int **node_devices,
                            message *why);
