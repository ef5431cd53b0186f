/* Tells servers from switches, leaves management out, and puts devices and cables in a fixed order. */
#pragma once

#include "models/readers/topology/cabling.h"

/* `is_plan` is false for cables that LLDP reported. */
status cabling_settle(cabling *cabled, bool is_plan, message *why);
