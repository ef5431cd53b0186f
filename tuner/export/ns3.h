/* A settings file for the ns-3 model of HPCC and SimAI. That model has fewer settings than a NIC, so a
 * warning gives the --set options under which `simulate` runs what the file describes. The format has no
 * comments. */
#pragma once

#include "tuner/export/format.h"

status export_ns3(const export_request *request, message *why);
