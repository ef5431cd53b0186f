/* Notes in the ledger where today's settings came from. A line of 0 is none. */
#pragma once

#include "models/scenario/model.h"

void section_note_setting(scenario *model, const setting_key *key, const char *path, int line);

void section_note_marking(scenario *model, const char *path, int line);
