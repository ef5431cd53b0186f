/* All of the program but how it was launched. */
#pragma once

#include "tuner/runs/worker_pool.h"

/* `words` follow the program's name. `ranks` is NULL unless it runs under MPI. Returns the exit status. */
int program_run(char *const *words, const worker_pool *ranks);

void program_keep_freed_memory(void);
