/* A run without some causes of delay, so that their cost can be measured. Paths and seeds stay as they were.
 */
#pragma once

#include "models/job/job.h"

typedef enum {
    CAUSE_STRAGGLER,
    CAUSE_SLOW_LINK,
    CAUSE_OVERSUBSCRIPTION,
    CAUSE_HASH_COLLISIONS,
    CAUSE_INCAST,
    CAUSE_HOST_OVERHEAD,
    CAUSE_PAUSE_SPREADING,
    CAUSE_SLOW_RECOVERY,
    CAUSE_COUNT
} cause_kind;

#define CAUSE_BIT(kind) (1U << (kind))

/* Goes with pause where nothing is marked today, since a queue that PFC no longer bounds would be. */
#define WITHOUT_MARKING CAUSE_BIT(CAUSE_COUNT)

/* Changes a run's own copies. A link that is down stays down, since the fabric was built without it. */
status relief_apply(unsigned causes, fabric *net, job *work, settings *values, arena *memory, message *why);

/* Settings under which a sender is back at its line rate within about a millisecond. */
void relief_recover_quickly(const fabric *net, settings *values);
