/* Today's ECN thresholds from Arista EOS's running-config, or from its section on QoS profiles. */
#pragma once

#include "models/readers/reading.h"

extern const file_format eos_config_format;
