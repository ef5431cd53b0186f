/* A pool of MPI ranks. Rank 0 hands out requests, one at a time to each, and runs some itself. The others get
 * the scenario's files from it, and never touch a file system.
 *
 * MPI's own errors end the whole job, as they do by default, so its calls return nothing to check. */
#pragma once

#include "tuner/runs/worker_pool.h"

typedef struct {
    const scenario *shared; /* the one that the others have. It must outlive the pool, or be the last */
    int outstanding;        /* requests that they have not answered */
} rank_pool;

/* On rank 0. The pool is zeroed, and outlives the pool. */
worker_pool pool_of_ranks(rank_pool *pool, int size);

/* On rank 0, when nothing is outstanding. */
void ranks_dismiss(int size);

/* On every other rank, until it is dismissed. */
void ranks_serve(void);
