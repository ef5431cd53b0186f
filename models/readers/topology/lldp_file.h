/* A file of LLDP output. pdsh and the like put "leaf1: " or "leaf1 | " before each line, and mix the
 * switches' lines, so those are first sorted out into one text for each switch. */
#pragma once

#include "models/readers/reading.h"

extern const file_format lldp_format;
