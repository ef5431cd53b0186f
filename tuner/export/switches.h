/* ECN thresholds for one class of switch ports, and the PFC threshold, as configuration text. */
#pragma once

#include "tuner/export/format.h"

status export_sonic_patch(const export_request *request, message *why);
status export_ecnconfig(const export_request *request, message *why);
status export_nvue(const export_request *request, message *why);
status export_eos(const export_request *request, message *why);
status export_nxos(const export_request *request, message *why);
