#include "tuner/cli/terminal.h"

#include "common/clock.h"

#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

static const double REDRAW_PERIOD_S = 0.1, FIRST_LOG_S = 10, LOG_PERIOD_S = 30;

enum { GRACE_US = 600000 };

static atomic_bool is_interrupted, is_patient;
static double progress_drawn_at_s; /* 0 while no line is showing */
static double log_due_s;

static void give_up(int signal_number)
{
    static const char last_words[] = "rocetune: interrupted\n";
    (void)signal_number;
    (void)!write(STDERR_FILENO, last_words, sizeof last_words - 1);
    _exit(EXIT_INTERRUPTED);
}

static void note_interrupt(int signal_number)
{
    (void)signal_number;
    atomic_store(&is_interrupted, true);
    if (!atomic_load(&is_patient))
        (void)setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = GRACE_US}, NULL);
}

/* sigaction fails only for a signal that cannot be caught. */
void terminal_catch_interrupts(void)
{
    const struct sigaction once = {.sa_handler = note_interrupt, .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    (void)sigaction(SIGALRM, &(struct sigaction){.sa_handler = give_up}, NULL);
    (void)sigaction(SIGINT, &once, NULL);
    (void)sigaction(SIGTERM, &once, NULL);
}

const atomic_bool *terminal_interrupted(void)
{
    return &is_interrupted;
}

void terminal_be_patient(void)
{
    struct sigaction hang_up;
    atomic_store(&is_patient, true);
    (void)signal(SIGPIPE, SIG_IGN);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler == SIG_DFL) /* nohup has it ignored */
        (void)sigaction(SIGHUP, &(struct sigaction){.sa_handler = note_interrupt, .sa_flags = SA_RESTART},
                        NULL);
}

void terminal_say(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    terminal_clear_progress();
    (void)fputs("rocetune: ", stderr);
    (void)vfprintf(stderr, format, values);
    (void)fputc('\n', stderr);
    va_end(values);
}

void terminal_warn(const warnings *noticed)
{
    for (int i = 0; i < noticed->notes.count; i++)
        terminal_say("warning: %s", noticed->notes.items[i].text);
}

/* Standard error stays what it is, so the system is asked once. */
static bool is_on_terminal(void)
{
    static int answer = -1;
    if (answer < 0)
        answer = isatty(STDERR_FILENO);
    return answer;
}

/* A log gets a line now and then, and none from work that is soon done. */
static bool is_progress_due(void)
{
    const double now_s = clock_seconds();
    if (is_on_terminal())
        return now_s - progress_drawn_at_s >= REDRAW_PERIOD_S;
    if (log_due_s == 0)
        log_due_s = now_s + FIRST_LOG_S;
    return now_s >= log_due_s;
}

static void draw_progress(const char *activity, double left_s)
{
    message line;
    message_set(&line, "%s", activity);
    if (isfinite(left_s))
        message_append(&line, "; about %.0f %s left", left_s < 120 ? ceil(left_s) : left_s / 60,
                       left_s < 120 ? "s" : "min");
    if (is_on_terminal()) {
        (void)fprintf(stderr, "\r%s\033[K", line.text);
        progress_drawn_at_s = clock_seconds();
    } else {
        terminal_say("%s", line.text);
        log_due_s = clock_seconds() + LOG_PERIOD_S;
    }
}

void terminal_show_time_left(const char *activity, double left_s)
{
    if (is_progress_due())
        draw_progress(activity, left_s);
}

static void show_progress(const evaluator *bench)
{
    terminal_show_time_left(bench->activity, evaluator_seconds_left(bench));
}

void terminal_show_share(const char *activity, double share_done)
{
    message line;
    message_set(&line, "%s; %.0f%% done", activity, 100 * share_done);
    if (is_progress_due())
        draw_progress(line.text, NAN);
}

void terminal_clear_progress(void)
{
    if (progress_drawn_at_s != 0)
        (void)fputs("\r\033[K", stderr);
    progress_drawn_at_s = 0;
}

void terminal_attend(evaluator *bench, const worker_pool *workers)
{
    bench->workers = workers;
    bench->cancel = terminal_interrupted();
    bench->on_progress = show_progress;
}
