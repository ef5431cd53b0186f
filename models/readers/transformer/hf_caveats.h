/* What a config.json may describe that a stack of equal layers does not. */
#pragma once

#include "models/readers/transformer/hf_keys.h"

/* Refuses a model that is no stack of attention and MLP layers, and names what it has instead. */
status hf_check_kind(const hf_keys *from);

/* Notes what was assumed, and what the simulation leaves out. */
void hf_note_caveats(hf_keys *from, const char *path, warnings *noticed);
