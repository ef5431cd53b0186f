/* SONiC's config_db.json, or a part of one: the ECN thresholds of the RoCE queue, by the profile that each
 * port's queue names. */
#pragma once

#include "models/readers/reading.h"

extern const file_format sonic_config_format;
