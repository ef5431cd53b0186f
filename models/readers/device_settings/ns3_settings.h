/* The settings files of HPCC, SimAI and ASTRA-sim's ns-3, and of the ns3-rdma that they come from: a key and
 * its values on each line. */
#pragma once

#include "models/readers/reading.h"

extern const file_format ns3_settings_format;
