#include "tests/support/program.h"

#include "tuner/samples/codec.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_WORDS = 128, CANNOT_START = 127 };

const char program_path[] = PROGRAM_PATH;

static LIST_OF(pid_t) children; /* 0 once waited for */

static _Noreturn void become(const char *const *words, const child *self, long file_limit_bytes)
{
    const struct rlimit most = {(rlim_t)file_limit_bytes, (rlim_t)file_limit_bytes};
    if (dup2(open(self->out_path, O_WRONLY), STDOUT_FILENO) >= 0 &&
        dup2(open(self->err_path, O_WRONLY), STDERR_FILENO) >= 0 &&
        (file_limit_bytes == 0 || setrlimit(RLIMIT_FSIZE, &most) == 0))
        execvp(words[0], (char *const *)words);
    _exit(CANNOT_START);
}

child start_process(const char *const *words, long file_limit_bytes)
{
    child started = {.out_path = formatted("%d.out", children.count),
                     .err_path = formatted("%d.err", children.count)};
    write_text(started.out_path, "");
    write_text(started.err_path, "");
    started.id = fork();
    if (started.id == 0)
        become(words, &started, file_limit_bytes);
    require(started.id > 0 && LIST_PUSH(&test_memory, &children, started.id));
    return started;
}

finished wait_for(child running)
{
    int how;
    require(waitpid(running.id, &how, 0) == running.id);
    for (int i = 0; i < children.count; i++)
        if (children.items[i] == running.id)
            children.items[i] = 0;
    return (finished){WIFEXITED(how) ? WEXITSTATUS(how) : 128 + WTERMSIG(how),
                      read_whole(running.out_path, NULL), read_whole(running.err_path, NULL)};
}

bool is_running(child running)
{
    siginfo_t about = {0};
    require(waitid(P_PID, (id_t)running.id, &about, WEXITED | WNOHANG | WNOWAIT) == 0);
    return about.si_pid == 0;
}

finished shell(const char *script)
{
    return wait_for(start_process(WORDS("sh", "-ec", script), 0));
}

child start_rocetune(const char *line, long file_limit_bytes)
{
    const char *words[MAX_WORDS] = {program_path};
    char *rest = formatted("%s", line);
    for (int count = 1; rest && *rest; count++) {
        require(count + 1 < MAX_WORDS);
        words[count] = strsep(&rest, " ");
    }
    return start_process(words, file_limit_bytes);
}

finished rocetune(const char *line)
{
    return wait_for(start_rocetune(line, 0));
}

const char *output_of(const char *line)
{
    const finished run = rocetune(line);
    if (run.exit_code != 0)
        fail_at(__FILE__, __LINE__, "'%s' ended with %d: %s%s", line, run.exit_code, run.out, run.err);
    return run.out;
}

static void assert_metrics_possible(json_t *value)
{
    if (json_object_get(value, "mean_queue_bytes") && json_object_get(value, "bandwidth_bound_us")) {
        const metrics measured = decode_metrics(value);
        assert_possible(&measured);
    }
    const char *name;
    size_t index;
    json_t *inner;
    json_object_foreach (value, name, inner)
        assert_metrics_possible(inner);
    json_array_foreach (value, index, inner)
        assert_metrics_possible(inner);
}

json_t *json_of(const char *line)
{
    json_t *value = parsed(output_of(formatted("%s --json", line)));
    assert_metrics_possible(value);
    return value;
}

json_t *json_of_failure(const char *line)
{
    const finished run = rocetune(formatted("%s --json", line));
    if (run.exit_code != 1)
        fail_at(__FILE__, __LINE__, "'%s' ended with %d: %s%s", line, run.exit_code, run.out, run.err);
    return parsed(run.out);
}

void check_names(const char *text, const char *const *names, const char *file, int file_line)
{
    for (; *names; names++)
        check_contains(text, *names, file, file_line);
}

void check_exits(const char *line, int code, const char *const *names, const char *file, int file_line)
{
    const finished run = rocetune(line);
    if (run.exit_code != code || strchr(run.err, '\n') != strrchr(run.err, '\n'))
        fail_at(file, file_line, "'%s' ended with %d, not with %d and one line: %s", line, run.exit_code,
                code, run.err);
    check_names(run.err, names, file, file_line);
}

const char *unwrapped(const char *text)
{
    char *joined = formatted("%s", text), *end = joined;
    for (; *text; text++)
        if (!strchr(" \n", *text) || (end > joined && end[-1] != ' '))
            *end++ = *text == '\n' ? ' ' : *text;
    *end = '\0';
    return joined;
}

const char *note_text(json_t *result, const char *kind)
{
    for (size_t i = 0; i < json_array_size(at(result, "notes")); i++)
        if (strcmp(text_at(result, formatted("notes.%zu.kind", i)), kind) == 0)
            return text_at(result, formatted("notes.%zu.text", i));
    return NULL;
}

void pause_briefly(void)
{
    (void)nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
}

int program_leave(void **state)
{
    for (int i = 0; i < children.count; i++)
        if (children.items[i] != 0 && kill(children.items[i], SIGKILL) == 0)
            (void)waitpid(children.items[i], NULL, 0);
    memset(&children, 0, sizeof children);
    values_release();
    return jobs_leave(state);
}
