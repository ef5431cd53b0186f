/* Every value that a scenario ends up with, and where it came from. */
#pragma once

#include "common/arena.h"
#include "common/status.h"

typedef struct {
    const char *key;    /* "fabric.link" */
    const char *value;  /* as it could be written */
    const char *origin; /* "job.yaml:7", "default" */
} ledger_entry;

/* A zeroed one with an arena is empty and ready. A failed allocation shows in the arena. */
typedef struct {
    LIST_OF(ledger_entry) entries;
    arena *memory;
} ledger;

/* The texts are copied. A later entry for the same key replaces the earlier. */
void ledger_note(ledger *notes, const char *section, const char *key, const char *value,
                 const char *origin_format, ...) PRINTF_LIKE(5);

/* NULL if there is none. */
ledger_entry *ledger_find(const ledger *notes, const char *section, const char *key);
