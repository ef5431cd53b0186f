/* The commands that run a study. */
#include "tuner/cli/commands.h"

#include "tuner/cli/measuring.h"
#include "tuner/cli/stored.h"
#include "tuner/cli/terminal.h"
#include "tuner/measuring/measured_search.h"
#include "tuner/text/layout.h"
#include "tuner/tuning/new_study.h"

#include <string.h>

enum { SHOWN_CAUSES = 3 };

/* The search may take minutes, and this may be all that the user needs. */
static void say_prospects(const study_run *run)
{
    for (int i = 0; i < run->known.causes.count && i < SHOWN_CAUSES; i++)
        terminal_say("%s", cause_line(&run->known.causes.items[i]).text);
    if (run->known.spares_fleet && run->stages.model->tuning.varied_count > 0)
        terminal_say(
            "no ECN or DCQCN setting could win enough here, so only the job's settings are searched");
}

static void warn_of_small_budget(const confirmation_plan *plan)
{
    if (plan->budget_bytes > 0 && plan->verdict_share == 0)
        terminal_say(
            "warning: the advice will not be confirmed on packets, which needs tune.confirm of %s or more",
            units_rounded(plan_budget_to_ask_bytes(plan), UNIT_BYTES).text);
}

static status measure_and_show(study_run *run, experiment *trial, const arguments *given, message *why)
{
    study *subject = run->subject;
    const cell way_on =
        cell_of("'rocetune resume --study %lld' with the same --run", (long long)subject->record.id);
    experiment_result measured;
    trial->site.subject = subject;
    run->on_prospects = NULL;
    const status code =
        measured_search(trial, run, (int)given->number[OPTION_MEASURED_TRIALS], &measured, why);
    terminal_clear_progress();
    TRY(experiment_ended(trial, code, way_on.text, why));
    return show_measured_result(subject, &measured, given, why);
}

/* `trial` is NULL without --run. */
static status finish_and_show(study *subject, experiment *trial, const arguments *given, message *why)
{
    const worker_pool workers = options_workers(given);
    terminal_warn(&subject->model.noticed);
    study_run run = run_of_study(subject);
    if (!subject->record.result)
        warn_of_small_budget(&run.stages.plan);
    const study_record *record = &subject->record;
    const int at_once = record->batch * record->seeds_per_trial * subject->model.job_count;
    if (given->ranks && workers.size > at_once && !record->result)
        terminal_say(
            "warning: a batch of trials keeps only %d of the %d ranks busy; a new study can take a larger --batch",
            at_once, workers.size);
    run.on_prospects = is_given(given, OPTION_JSON) ? NULL : say_prospects;
    terminal_attend(&run.stages.bench, &workers);
    run.stages.on_time_left = terminal_show_time_left;
    const status code = run_to_end(&run, why);
    terminal_clear_progress();
    if (code == STATUS_INTERRUPTED || code == STATUS_FAILED)
        message_append(why, "; finished trials are kept, and 'rocetune resume' goes on with study %lld of %s",
                       (long long)subject->record.id, given->text[OPTION_DB]);
    TRY(code);
    return trial ? measure_and_show(&run, trial, given, why) : show_result(subject, given, why);
}

typedef status (*study_command)(experiment *trial, const arguments *given, message *why);

/* The inventory is read first, so that a slip in it does not wait for the study. */
static status with_experiment(const arguments *given, study_command act, message *why)
{
    if (!is_given(given, OPTION_RUN) && !is_given(given, OPTION_INVENTORY) &&
        !is_given(given, OPTION_APPLY) && !is_given(given, OPTION_MEASURED_TRIALS))
        return act(NULL, given, why);
    inventory listed;
    experiment trial;
    status code = chosen_experiment(given, &listed, &trial, why);
    if (code == STATUS_OK)
        code = act(&trial, given, why);
    inventory_release(&listed);
    return code;
}

static status begin_study(experiment *trial, const arguments *given, message *why)
{
    const study_request request = {given->operand,
                                   given->text[OPTION_SEARCH],
                                   (uint64_t)given->number[OPTION_SEED],
                                   (int)given->number[OPTION_TRIALS],
                                   (int)given->number[OPTION_BATCH],
                                   is_given(given, OPTION_TOLERANCE) ? &given->tolerance : NULL,
                                   is_given(given, OPTION_NO_GUARDS),
                                   is_given(given, OPTION_WARM_START)};
    study subject = {0};
    status code = study_create(&subject, given->text[OPTION_DB], &request, why);
    if (code == STATUS_OK)
        code = finish_and_show(&subject, trial, given, why);
    study_release(&subject);
    return code;
}

static status tune(const arguments *given, message *why)
{
    return with_experiment(given, begin_study, why);
}

static status go_on(study *subject, experiment *trial, const arguments *given, message *why)
{
    TRY(study_claim(subject, why));
    if (is_given(given, OPTION_TRIALS))
        TRY(study_resize(subject, (int)given->number[OPTION_TRIALS], why));
    if (!subject->record.result && strcmp(subject->record.program_version, ROCETUNE_VERSION) != 0)
        terminal_say("rocetune %s began this study; trials from an older model are simulated again",
                     subject->record.program_version);
    return finish_and_show(subject, trial, given, why);
}

static status do_nothing(study *subject, const arguments *given, message *why)
{
    (void)subject, (void)given, (void)why;
    return STATUS_OK;
}

static status resume_study(experiment *trial, const arguments *given, message *why)
{
    TRY(with_study(given, DB_READ, do_nothing, why)); /* since opening to write upgrades an older file */
    study subject = {0};
    status code = study_open(&subject, given->text[OPTION_DB], given->number[OPTION_STUDY], DB_WRITE, why);
    if (code == STATUS_OK)
        code = go_on(&subject, trial, given, why);
    study_release(&subject);
    return code;
}

static status resume(const arguments *given, message *why)
{
    return with_experiment(given, resume_study, why);
}

static const char APPLY_HELP[] =
    "with --run: measure on the cluster; without it, only print the plan for that";

const command tune_command = {
    .name = "tune",
    .operand = "SCENARIO",
    .summary = "search for better settings, and confirm them",
    .description =
        "Searches the scenario's settings on the fluid engine, confirms the best on packets, and says whether\n"
        "to change or to keep. It adds a new study to the database, and never overwrites one.\n"
        "It runs 200 trials, or fewer for a large job, unless --trials says\n"
        "otherwise. With --run and --apply it then measures a few safe trials on the cluster, and leaves the\n"
        "devices as it found them.",
    .options = TAKES(DB) | TAKES(TRIALS) | TAKES(SEARCH) | TAKES(BATCH) | TAKES(SEED) | TAKES(TOLERANCE) |
               TAKES(NO_GUARDS) | TAKES(WARM_START) | TAKES(JOBS) | MEASURING_OPTIONS |
               TAKES(MEASURED_TRIALS) | TAKES(JSON),
    .help = {[OPTION_APPLY] = APPLY_HELP},
    .run = tune,
};

const command resume_command = {
    .name = "resume",
    .summary = "finish an interrupted study, or extend one",
    .description =
        "Goes on with a study, from the database alone, and ends as an unbroken run would have. With a lower\n"
        "total the advice comes from that many trials; later ones that were finished stay in the database.\n"
        "With --run it then measures trials on the cluster, as 'tune' does, or goes on with those.",
    .options = TAKES(DB) | TAKES(STUDY) | TAKES(TRIALS) | TAKES(JOBS) | MEASURING_OPTIONS |
               TAKES(MEASURED_TRIALS) | TAKES(JSON),
    .help = {[OPTION_APPLY] = APPLY_HELP, [OPTION_TRIALS] = "the total of trials (default: the study's own)"},
    .run = resume,
};
