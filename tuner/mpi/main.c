/* rocetune-mpi: what rocetune turns into when it is one of several ranks. */
#include "tuner/cli/program.h"
#include "tuner/cli/terminal.h"
#include "tuner/mpi/launch.h"
#include "tuner/mpi/ranks.h"

#include <mpi.h>

static int lead(char *const *words, int size)
{
    rank_pool pool = {0};
    const worker_pool ranks = pool_of_ranks(&pool, size);
    const int exit_code = program_run(words, size > 1 ? &ranks : NULL);
    if (pool.outstanding > 0) /* a simulation may take minutes, and nobody wants its answer */
        MPI_Abort(MPI_COMM_WORLD, exit_code);
    ranks_dismiss(size);
    return exit_code;
}

int main(int count, char **words)
{
    const launch started = launch_from_environment();
    int thread_support, size, rank, exit_code = 0;
    program_keep_freed_memory();
    MPI_Init_thread(&count, &words, MPI_THREAD_SERIALIZED, &thread_support);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (size > 1 && thread_support < MPI_THREAD_SERIALIZED) {
        terminal_say("this MPI library cannot be used with threads");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    const bool is_cut_off = size == 1 && started.size > 1; /* then every process takes itself for rank 0 */
    if (is_cut_off && started.rank == 0)
        terminal_say(
            "warning: MPI did not join the %ld ranks, so only the first works; with srun, try --mpi=pmix",
            started.size);
    if (rank > 0)
        ranks_serve();
    else if (!is_cut_off || started.rank == 0)
        exit_code = lead(words + (count > 0), size);
    MPI_Finalize();
    return exit_code;
}
