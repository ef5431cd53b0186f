/* Whether mpirun or srun started this process as one of several, which can be told without MPI. */
#pragma once

#include "common/status.h"

#include <stdlib.h>

typedef struct {
    long size, rank;
} launch;

/* ROCETUNE_MPI=0 says that the process is on its own, whatever its environment. */
static inline launch launch_from_environment(void)
{
    static const char *const names[][2] = {{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
                                           {"PMI_SIZE", "PMI_RANK"},
                                           {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}};
    const char *wanted = getenv("ROCETUNE_MPI");
    for (int i = 0; i < COUNT_OF(names) && !(wanted && *wanted == '0'); i++) {
        const char *size = getenv(names[i][0]), *rank = getenv(names[i][1]);
        if (size && rank)
            return (launch){strtol(size, NULL, 10), strtol(rank, NULL, 10)};
    }
    return (launch){1, 0};
}
