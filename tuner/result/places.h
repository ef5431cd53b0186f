/* Advice comes as steps, each of which changes one place. */
#pragma once

#include "models/settings/settings.h"

enum { MAX_STEPS = PLACE_COUNT + 1 };

/* "the job", "the switches", "the NICs". */
static inline const char *place_text(place_id where)
{
    static const char *const texts[PLACE_COUNT] = {"the job", "the switches", "the NICs"};
    return texts[where];
}
