/* Constants of a fabric that a scenario may leave open, each with the usual value that is hardest on PFC. */
#pragma once

#include "models/fabric/fabric.h"
#include "models/settings/settings.h"

typedef struct open_fact {
    const char *key; /* of the fabric section */
    const char *hard_case;
    /* Changes a run's own copies. When memory runs out, the arena says so. */
    void (*assume)(fabric *net, settings *values, arena *memory);
} open_fact;

enum { FACT_PFC_ALPHA, FACT_SWITCH_BUFFER, FACT_FEEDBACK_DELAY, FACT_CNP_QUEUE, OPEN_FACT_COUNT };

extern const open_fact open_facts[OPEN_FACT_COUNT];
