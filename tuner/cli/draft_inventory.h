/* An inventory for the switches that a cabling file names. */
#pragma once

#include "models/readers/topology/cabling.h"

/* The network was made from the cabling. The text is in the cabling's arena. */
status draft_inventory(const cabling *cabled, const sim_network *network, const char **text, message *why);
