#include "tuner/cli/commands.h"

#include "tuner/cli/advice_text.h"
#include "tuner/cli/stored.h"
#include "tuner/cli/terminal.h"
#include "tuner/study/choice.h"
#include "tuner/text/layout.h"
#include "tuner/tuning/run.h"

static status confirm_trial(study *subject, const arguments *given, message *why)
{
    const worker_pool workers = options_workers(given);
    choice_result result;
    TRY(study_claim(subject, why));
    study_run run = run_of_study(subject);
    terminal_attend(&run.stages.bench, &workers);
    const status code = run_confirmation(&run, (int)given->number[OPTION_TRIAL], &result, why);
    terminal_clear_progress();
    TRY(code);
    return is_given(given, OPTION_JSON) ? print_json(stdout, encode_choice(&result), why)
                                        : print_choice(&result, why);
}

static status check_trial(study *subject, const arguments *given, message *why)
{
    return choice_read(subject, (int)given->number[OPTION_TRIAL], &(trial_row){0}, why);
}

static status confirm(const arguments *given, message *why)
{
    if (!is_given(given, OPTION_TRIAL))
        return BAD_INPUT(why, "expected --trial N; 'rocetune trials' lists them");
    TRY(with_study(given, DB_READ, check_trial, why)); /* since opening to write upgrades an older file */
    return with_study(given, DB_WRITE, confirm_trial, why);
}

const command confirm_command = {
    .name = "confirm",
    .summary = "judge a trial of your choice on packets",
    .description =
        "Runs a trial against the current settings on fresh seeds, as the verdict was run, and stores the result.\n"
        "'rocetune export' and 'rocetune push' then take it with --trial. The study's advice stays as it is.",
    .options = TAKES(DB) | TAKES(STUDY) | TAKES(TRIAL) | TAKES(JOBS) | TAKES(JSON),
    .help = {[OPTION_TRIAL] = "the trial to judge"},
    .run = confirm,
};
