/* A file of LLDP output. pdsh and the like put "leaf1: " or "leaf1 | " before each line, and mix the
 * switches' lines, so those are first sorted out into one text for each switch. */
#pragma once

#include "models/readers/topology/lldp.h"

bool lldp_recognises(const text_file *file);
status lldp_read(const text_file *file, lldp_survey *survey, message *why);
