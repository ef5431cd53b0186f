#include "tuner/cli/program.h"
#include "tuner/cli/terminal.h"
#include "tuner/mpi/launch.h"

#include <limits.h>
#include <unistd.h>

/* Returns only if there is no rocetune-mpi beside this program. */
static void become_mpi_program(char **words)
{
    char own_path[PATH_MAX] = "", path[PATH_MAX + 8];
    if (readlink("/proc/self/exe", own_path, sizeof own_path - 1) < 0)
        return;
    text_format(path, sizeof path, "%s-mpi", own_path);
    (void)execv(path, words);
}

int main(int count, char **words)
{
    const launch started = launch_from_environment();
    if (started.size > 1) {
        become_mpi_program(words);
        if (started.rank > 0)
            return 0;
        terminal_say("warning: this build has no MPI, so only the first of the %ld ranks works",
                     started.size);
    }
    program_keep_freed_memory();
    return program_run(words + (count > 0), NULL);
}
