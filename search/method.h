/* What an optimiser implements, and the helpers that optimisers share. */
#pragma once

#include "common/arena.h"
#include "common/random.h"
#include "search/search.h"

typedef struct search_method {
    int preferred_batch;
    int variant; /* for the method's own use */
    /* Leaves `found` false to have a random point drawn instead. */
    status (*propose)(search *optimiser, const search_history *history, double *point, bool *found,
                      message *why);
} search_method;

extern const search_method bayes_method, sbplx_method, bobyqa_method, direct_method, crs_method;

struct search {
    const search_method *method;
    const search_space *space;
    uint64_t seed;
    arena memory;
    void *cache; /* the method's, in `memory` */
};

static inline const double *history_point(const search_history *history, int dimensions, int index)
{
    return history->points + (size_t)index * (size_t)dimensions;
}

/* The index of the snapped point among the scored and the pending, or -1. The search starts at `hint`. */
int history_find(const search_history *history, int dimensions, const double *point, int hint);

/* The stream for the proposal that follows this history. */
static inline random_stream history_random(const search *optimiser, const search_history *history)
{
    return random_open(optimiser->seed, (uint64_t)history->count + (uint64_t)history->pending_count);
}

/* Makes GSL return errors instead of aborting, and keeps BLAS on the calling thread. */
void search_prepare_libraries(void);
