/* What `compare` is asked to run. */
#pragma once

#include "common/arena.h"
#include "common/status.h"

typedef struct {
    const char *name;
    const char *path;   /* of another scenario; or NULL */
    text_list keys;     /* changes to the scenario, such as "fabric.spines=8" */
    text_list settings; /* and to its settings */
} alternative;

typedef LIST_OF(alternative) alternative_list;

/* "[NAME:]FILE" or "[NAME:]KEY=VALUE[,KEY=VALUE]...". One key may have several values, as in "kmin=1MB,2MB",
 * which adds an alternative for each. */
status alternatives_add(const char *text, arena *memory, alternative_list *list, message *why);
