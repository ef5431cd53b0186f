/* What an optimiser implements. */
#pragma once

#include "common/arena.h"
#include "common/random.h"
#include "common/status.h"
#include "search/history.h"
#include "search/space.h"

/* What a method knows of one search. */
typedef struct {
    const search_space *space;
    uint64_t seed;
    int variant; /* the method's own */
    arena memory;
    void *cache; /* likewise, in `memory` */
} method_state;

typedef struct {
    int preferred_batch;
    int variant;
    /* Leaves `found` false to have a random point drawn instead. */
    status (*propose)(method_state *optimiser, const search_history *history, double *point, bool *found,
                      message *why);
} search_method;

/* The stream for the proposal that follows this history. */
static inline random_stream history_random(const method_state *optimiser, const search_history *history)
{
    return random_open(optimiser->seed, (uint64_t)history->count + (uint64_t)history->pending_count);
}
