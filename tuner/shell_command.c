#include "tuner/shell_command.h"

#include "common/arena.h"
#include "common/units.h"
#include "tuner/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const double POLL_PERIOD_S = 0.01;

enum { MAX_WORDS = 64 };

/* It leads a process group, and has the SIGPIPE that we ignore. Returns an errno. */
static int start(const shell_command *command, pid_t *child)
{
    const char *words[MAX_WORDS] = {"env"};
    int count = 1;
    for (const char *const *variable = command->variables; *variable && count < MAX_WORDS - 4; variable++)
        words[count++] = *variable;
    memcpy(words + count, (const char *[]){"sh", "-c", command->text}, 3 * sizeof *words);

    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t restored;
    if (posix_spawn_file_actions_init(&files) != 0 || posix_spawnattr_init(&attributes) != 0)
        return ENOMEM;
    const bool is_ready =
        sigemptyset(&restored) == 0 && sigaddset(&restored, SIGPIPE) == 0 &&
        posix_spawnattr_setsigdefault(&attributes, &restored) == 0 &&
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF) == 0 &&
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0 &&
        posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO) == 0;
    const int error =
        is_ready ? posix_spawnp(child, words[0], &files, &attributes, (char *const *)words, environ) : ENOMEM;
    (void)posix_spawn_file_actions_destroy(&files);
    (void)posix_spawnattr_destroy(&attributes);
    return error;
}

status shell_command_run(const shell_command *command, message *why)
{
    pid_t child, ended;
    int ending;
    const int error = start(command, &child);
    if (error != 0)
        return FAIL(STATUS_FAILED, why, "could not be started: %s", strerror(error));
    const double deadline_s = clock_seconds() + command->timeout_s;
    while ((ended = waitpid(child, &ending, WNOHANG)) == 0 && clock_seconds() < deadline_s &&
           !atomic_load(command->cancel))
        clock_sleep(POLL_PERIOD_S);
    if (ended < 0)
        return FAIL(STATUS_FAILED, why, "was lost: %s", strerror(errno));
    if (ended == 0) {
        (void)kill(-child, SIGKILL);
        (void)waitpid(child, &ending, 0);
        return atomic_load(command->cancel) ? FAIL(STATUS_INTERRUPTED, why, "was interrupted")
                                            : FAIL(STATUS_FAILED, why, "did not end within %s",
                                                   units_exact(command->timeout_s, UNIT_TIME).text);
    }
    if (WIFSIGNALED(ending))
        return FAIL(STATUS_FAILED, why, "was ended by signal %d", WTERMSIG(ending));
    return WEXITSTATUS(ending) == 0 ? STATUS_OK
                                    : FAIL(STATUS_FAILED, why, "exited with %d", WEXITSTATUS(ending));
}
