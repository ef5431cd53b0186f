/* A cabling plan in Graphviz's DOT, as Cumulus Linux's PTM and NVIDIA Air take it:
 *
 *     "leaf1" [function="leaf"]
 *     "leaf1":"swp1" -- "spine1":"swp7" [speed="400G"]
 */
#pragma once

#include "models/readers/reading.h"

extern const file_format dot_format;
