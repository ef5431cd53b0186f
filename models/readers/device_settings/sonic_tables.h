/* Private: what the readers of SONiC's tables share. */
#pragma once

#include "models/parsing/json_file.h"
#include "models/readers/reading.h"

/* The tables that matter here, which the caller then owns. The others are passed over, whatever their size.
 */
status sonic_load_tables(const text_file *file, json_t **root, message *why);

/* A reference is a bare name, or in older files "[WRED_PROFILE|name]". */
setting_text sonic_referenced_name(const char *reference);
