/* The settings that a study took over from earlier ones, to try first. */
#pragma once

#include "common/arena.h"
#include "db/database.h"

#include <stdint.h>

typedef struct {
    int64_t source;       /* the earlier study */
    const char *settings; /* JSON, as that study had them */
} warm_start;

/* The most promising first. */
typedef LIST_OF(warm_start) warm_starts;

status db_read_warm_starts(database *db, int64_t study, arena *memory, warm_starts *starts, message *why);

/* For db_add_study, within its transaction. */
status warm_starts_insert(database *db, int64_t study, const warm_starts *starts, message *why);
