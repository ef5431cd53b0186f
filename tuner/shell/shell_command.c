#include "tuner/shell/shell_command.h"

#include "common/clock.h"
#include "common/units.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_PERIOD_MS = 5, CHUNK_BYTES = 1 << 16, MOST_OUTPUT_MIB = 128 };

/* mpirun and srun need a SIGTERM, and a moment, to take their remote ranks down. */
static const double GRACE_S = 3;

/* It leads the command's process group, and reads a pipe that closes only if this process dies. */
static const char WATCHDOG[] = "trap '' TERM; read -r line; kill -s TERM 0; sleep 3; kill -s KILL 0";

typedef struct {
    int reader, writer;
} pipe_ends;

typedef struct {
    pipe_ends ends;
    LIST_OF(char) bytes;
} kept_stream;

/* Descriptors are -1 while they are not open. */
typedef struct {
    const shell_command *command;
    arena *memory;
    int input;
    pipe_ends lifeline;
    kept_stream streams[2];
    pid_t watchdog, child;
    int ending;
} process;

static void shut(int *descriptor)
{
    if (*descriptor >= 0)
        (void)close(*descriptor);
    *descriptor = -1;
}

static bool open_pipe(pipe_ends *ends)
{
    int both[2];
    if (pipe2(both, O_CLOEXEC) != 0)
        return false;
    *ends = (pipe_ends){both[0], both[1]};
    return true;
}

static bool is_replaced(const char *variable, const char *const *changes)
{
    const size_t length = strcspn(variable, "=");
    for (; *changes; changes++)
        if (strcspn(*changes, "=") == length && strncmp(*changes, variable, length) == 0)
            return true;
    return false;
}

/* NULL when memory runs out. */
static const char **environment_with(const char *const *changes, arena *memory)
{
    text_list all = {0};
    for (char **variable = environ; *variable; variable++)
        if (!is_replaced(*variable, changes) && !LIST_PUSH(memory, &all, *variable))
            return NULL;
    for (; *changes; changes++)
        if (strchr(*changes, '=') && !LIST_PUSH(memory, &all, *changes))
            return NULL;
    return LIST_PUSH(memory, &all, NULL) ? all.items : NULL;
}

/* `streams` become its standard three, with -1 for /dev/null. A group of 0 is a new one. It has the SIGPIPE
 * that we ignore. Returns an errno. */
static int spawn(const char *text, const char *const *environment, const int *streams, pid_t group,
                 pid_t *child)
{
    const char *const words[] = {"sh", "-c", text, NULL};
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t restored;
    if (posix_spawn_file_actions_init(&files) != 0 || posix_spawnattr_init(&attributes) != 0)
        return ENOMEM;
    bool is_ready = sigemptyset(&restored) == 0 && sigaddset(&restored, SIGPIPE) == 0 &&
                    posix_spawnattr_setsigdefault(&attributes, &restored) == 0 &&
                    posix_spawnattr_setpgroup(&attributes, group) == 0 &&
                    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF) == 0;
    for (int target = STDIN_FILENO; is_ready && target <= STDERR_FILENO; target++)
        is_ready = streams[target] < 0
                       ? posix_spawn_file_actions_addopen(&files, target, "/dev/null", O_RDWR, 0) == 0
                       : posix_spawn_file_actions_adddup2(&files, streams[target], target) == 0;
    const int error = is_ready ? posix_spawnp(child, words[0], &files, &attributes, (char *const *)words,
                                              (char *const *)environment)
                               : ENOMEM;
    (void)posix_spawn_file_actions_destroy(&files);
    (void)posix_spawnattr_destroy(&attributes);
    return error;
}

/* A file and not a pipe, so that a command which reads nothing cannot block us. */
static bool open_input(process *self)
{
    const char *text = self->command->input;
    self->input = memfd_create("input", MFD_CLOEXEC);
    return self->input >= 0 && pwrite(self->input, text, strlen(text), 0) == (ssize_t)strlen(text);
}

/* Returns an errno. */
static int start(process *self, bool keeps_output)
{
    const char **environment = environment_with(self->command->variables, self->memory);
    pipe_ends *out = &self->streams[0].ends, *err = &self->streams[1].ends;
    if (!environment)
        return ENOMEM;
    if (!open_pipe(&self->lifeline) || (self->command->input && !open_input(self)) ||
        (keeps_output && (!open_pipe(out) || !open_pipe(err))))
        return errno ? errno : EIO;
    int error = spawn(WATCHDOG, environment, (int[]){self->lifeline.reader, -1, -1}, 0, &self->watchdog);
    if (error == 0)
        error = spawn(self->command->text, environment,
                      (int[]){self->input, keeps_output ? out->writer : STDERR_FILENO,
                              keeps_output ? err->writer : STDERR_FILENO},
                      self->watchdog, &self->child);
    shut(&out->writer);
    shut(&err->writer);
    return error;
}

static status keep_chunk(kept_stream *stream, arena *memory, message *why)
{
    if (stream->bytes.count > MOST_OUTPUT_MIB << 20)
        return FAIL(STATUS_FAILED, why, "printed more than %d MiB", MOST_OUTPUT_MIB);
    while (stream->bytes.capacity - stream->bytes.count <= CHUNK_BYTES)
        if (!arena_grow(memory, &stream->bytes.items, 1, stream->bytes.count, &stream->bytes.capacity))
            return OUT_OF_MEMORY(why);
    char *chunk = stream->bytes.items + stream->bytes.count;
    const ssize_t length = read(stream->ends.reader, chunk, CHUNK_BYTES);
    if (length < 0)
        return FAIL(STATUS_FAILED, why, "could not be read: %s", strerror(errno));
    if (length == 0)
        shut(&stream->ends.reader);
    for (ssize_t i = 0; i < length; i++)
        if (chunk[i] == '\0')
            chunk[i] = ' ';
    stream->bytes.count += (int)length;
    return STATUS_OK;
}

/* Waits so long for output, or for nothing if none is kept. */
static status listen_for(process *self, int wait_ms, bool *has_heard, message *why)
{
    struct pollfd watched[] = {{self->streams[0].ends.reader, POLLIN, 0},
                               {self->streams[1].ends.reader, POLLIN, 0}};
    *has_heard = poll(watched, COUNT_OF(watched), wait_ms) > 0;
    for (int s = 0; *has_heard && s < COUNT_OF(watched); s++)
        if (watched[s].revents)
            TRY(keep_chunk(&self->streams[s], self->memory, why));
    return STATUS_OK;
}

static bool has_ended(process *self)
{
    if (self->child > 0 && waitpid(self->child, &self->ending, WNOHANG) != 0)
        self->child = 0;
    return self->child == 0;
}

/* What it has left in the background may keep the pipes open, so their end is not waited for. */
static status attend(process *self, message *why)
{
    const shell_command *command = self->command;
    const double deadline_s = clock_seconds() + command->timeout_s;
    for (bool is_over = false, has_heard = false; !is_over || has_heard;) {
        is_over = has_ended(self);
        TRY(listen_for(self, is_over ? 0 : POLL_PERIOD_MS, &has_heard, why));
        if (!is_over && atomic_load(command->cancel))
            return FAIL(STATUS_INTERRUPTED, why, "was interrupted");
        if (!is_over && clock_seconds() >= deadline_s)
            return FAIL(STATUS_FAILED, why, "did not end within %s",
                        units_rounded(command->timeout_s, UNIT_TIME).text);
    }
    return STATUS_OK;
}

static void end_watchdog(process *self)
{
    if (self->watchdog > 0 && kill(self->watchdog, SIGKILL) == 0)
        (void)waitpid(self->watchdog, NULL, 0);
    self->watchdog = 0;
}

/* The shell may end at once while what it started is still clearing up, so the whole group is waited for. */
static void end_group(process *self)
{
    const double deadline_s = clock_seconds() + GRACE_S;
    const pid_t group = self->watchdog;
    (void)kill(-group, SIGTERM);
    end_watchdog(self);
    while (!has_ended(self) || kill(-group, 0) == 0) {
        if (clock_seconds() >= deadline_s) {
            (void)kill(-group, SIGKILL);
            break;
        }
        clock_sleep(POLL_PERIOD_MS / 1e3);
    }
    if (self->child > 0 && kill(self->child, SIGKILL) == 0) /* it may have left the group */
        (void)waitpid(self->child, NULL, 0);
}

static void release(process *self)
{
    end_watchdog(self);
    shut(&self->input);
    pipe_ends *const pipes[] = {&self->lifeline, &self->streams[0].ends, &self->streams[1].ends};
    for (int p = 0; p < COUNT_OF(pipes); p++) {
        shut(&pipes[p]->reader);
        shut(&pipes[p]->writer);
    }
}

static status run(process *self, bool keeps_output, message *why)
{
    const int error = start(self, keeps_output);
    if (error != 0)
        return FAIL(STATUS_FAILED, why, "could not be started: %s", strerror(error));
    const status code = attend(self, why);
    if (code != STATUS_OK)
        end_group(self);
    TRY(code);
    if (self->ending == -1)
        return FAIL(STATUS_FAILED, why, "was lost");
    if (WIFSIGNALED(self->ending))
        return FAIL(STATUS_FAILED, why, "was ended by signal %d", WTERMSIG(self->ending));
    return WEXITSTATUS(self->ending) == 0
               ? STATUS_OK
               : FAIL(STATUS_FAILED, why, "exited with %d", WEXITSTATUS(self->ending));
}

static const char *text_of(const kept_stream *stream)
{
    return stream->bytes.items ? stream->bytes.items : "";
}

status shell_command_capture(const shell_command *command, arena *memory, shell_output *output, message *why)
{
    process self = {command, memory, -1, {-1, -1}, {{.ends = {-1, -1}}, {.ends = {-1, -1}}}, .ending = -1};
    const status code = run(&self, output != NULL, why);
    release(&self);
    if (output)
        *output = (shell_output){text_of(&self.streams[0]), text_of(&self.streams[1])};
    return code;
}

status shell_command_run(const shell_command *command, message *why)
{
    arena memory = {0};
    const status code = shell_command_capture(command, &memory, NULL, why);
    arena_release(&memory);
    return code;
}

message shell_last_line(const char *text)
{
    const char *end = text + strlen(text);
    while (end > text && isspace((unsigned char)end[-1]))
        end--;
    const char *start = end;
    while (start > text && start[-1] != '\n')
        start--;
    message line;
    start += strspn(start, " \t");
    message_set(&line, "%.*s", start < end ? (int)lesser((double)(end - start), 200) : 0, start);
    return line;
}
