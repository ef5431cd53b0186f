/* Trials that were confirmed on request. A result is JSON that the caller writes. */
#pragma once

#include "common/arena.h"
#include "db/database.h"

#include <stdint.h>

/* It replaces an earlier one of that trial. */
status db_put_confirmation(database *db, int64_t study, int trial, const char *result, message *why);

/* NULL if there is none. The text is copied into `memory`. */
status db_find_confirmation(database *db, int64_t study, int trial, arena *memory, const char **result,
                            message *why);
