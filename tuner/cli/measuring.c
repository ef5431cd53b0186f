#include "tuner/cli/measuring.h"

#include "tuner/cli/stored.h"
#include "tuner/cli/terminal.h"

#include <math.h>
#include <unistd.h>

static const double LONGEST_TIMEOUT_S = 7 * 86400;

static void say_run(const experiment *trial, const char *arm_name)
{
    const double time_s = trial->runs.items[trial->runs.count - 1].time_s;
    terminal_say("run %d, %s: %s", trial->runs.count, arm_name,
                 isnan(time_s) ? "failed" : units_rounded(time_s, UNIT_TIME).text);
}

status chosen_experiment(const arguments *given, inventory *listed, experiment *trial, message *why)
{
    *trial = (experiment){.site = {.listed = listed,
                                   .thread_count = (int)given->number[OPTION_PARALLEL],
                                   .overrides_warnings = is_given(given, OPTION_OVERRIDE_WARNINGS),
                                   .accepts_drift = is_given(given, OPTION_ACCEPT_DRIFT)},
                          .command = given->text[OPTION_RUN],
                          .workload = given->text[OPTION_WORKLOAD],
                          .cancel = terminal_interrupted(),
                          .is_applying = is_given(given, OPTION_APPLY),
                          .on_start = terminal_be_patient,
                          .on_run = is_given(given, OPTION_JSON) && !isatty(STDERR_FILENO) ? NULL : say_run};
    TRY(chosen_inventory(given, listed, why));
    if (!trial->command)
        return BAD_INPUT(why, "expected --run COMMAND, the benchmark");
    return options_quantity(given, OPTION_TIMEOUT, UNIT_TIME, (interval){0.01, LONGEST_TIMEOUT_S},
                            &trial->timeout_s, why);
}

status experiment_ended(const experiment *trial, status ending, const char *way_on, message *why)
{
    terminal_warn(&trial->noticed);
    for (int i = 0; i < trial->site.problems.notes.count; i++)
        terminal_say("%s", trial->site.problems.notes.items[i].text);
    for (int i = 0; i < trial->site.unsettled.notes.count; i++)
        terminal_say("%s", trial->site.unsettled.notes.items[i].text);
    if (ending != STATUS_OK && trial->runs.count > 0)
        message_append(why, "; %d measurement%s kept, and %s goes on from there", trial->runs.count,
                       trial->runs.count == 1 ? " is" : "s are", way_on);
    return ending;
}
