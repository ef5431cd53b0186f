/* A cabling plan in Graphviz's DOT, as Cumulus Linux's PTM and NVIDIA Air take it:
 *
 *     "leaf1" [function="leaf"]
 *     "leaf1":"swp1" -- "spine1":"swp7" [speed="400G"]
 */
#pragma once

#include "models/readers/topology/cabling.h"

bool dot_recognises(const text_file *file);
status dot_read(const text_file *file, cabling *cabled, message *why);
