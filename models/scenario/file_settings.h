/* Today's settings from the files of switches and NICs. */
#pragma once

#include "models/scenario/loader/settings_files.h"
#include "models/scenario/model.h"

status section_take_settings(const settings_files *opened, scenario *model, message *why);
