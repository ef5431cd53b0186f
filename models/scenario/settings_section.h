/* What runs today: the defaults, then a preset, then files, then single values, wherever each is written. */
#pragma once

#include "models/scenario/loader/settings_files.h"
#include "models/scenario/model.h"

/* `section` may be NULL. */
status section_settings(const document_node *section, const settings_files *opened, scenario *model,
                        message *why);
