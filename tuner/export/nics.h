/* Scripts that set DCQCN on ConnectX NICs. They set every value, changed or not, so that a NIC ends up as it
 * was simulated whatever it held before. */
#pragma once

#include "tuner/export/format.h"

status export_sysfs(const export_request *request, message *why);
status export_debugfs(const export_request *request, message *why);
status export_mlxconfig(const export_request *request, message *why);
