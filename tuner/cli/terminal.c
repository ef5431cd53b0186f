#include "tuner/cli/terminal.h"

#include "tuner/clock.h"

#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

static const double REDRAW_PERIOD_S = 0.1;

enum { GRACE_US = 600000 };

static atomic_bool is_interrupted, is_patient;
static double progress_drawn_at_s; /* 0 while no line is showing */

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

static void show_progress(const lab *bench)
{
    const double now_s = clock_seconds(), left_s = ceil(lab_seconds_left(bench));
    if (now_s - progress_drawn_at_s < REDRAW_PERIOD_S || !isatty(STDERR_FILENO))
        return;
    progress_drawn_at_s = now_s;
    (void)fprintf(stderr, "\r%s; about %.0f %s left\033[K", bench->activity,
                  left_s < 120 ? left_s : left_s / 60, left_s < 120 ? "s" : "min");
}

void terminal_show_share(const char *activity, double share_done)
{
    if (!isatty(STDERR_FILENO))
        return;
    progress_drawn_at_s = clock_seconds();
    (void)fprintf(stderr, "\r%s; %.0f%% done\033[K", activity, 100 * share_done);
}

void terminal_clear_progress(void)
{
    if (progress_drawn_at_s != 0)
        (void)fputs("\r\033[K", stderr);
    progress_drawn_at_s = 0;
}

void terminal_attend(lab *bench, const crew *workers)
{
    bench->workers = workers;
    bench->cancel = terminal_interrupted();
    bench->on_progress = show_progress;
}
