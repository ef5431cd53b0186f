#include "tuner/cli/commands.h"

#include "tuner/cli/advice_text.h"
#include "tuner/cli/measuring.h"
#include "tuner/cli/stored.h"
#include "tuner/measuring/verify.h"
#include "tuner/text/layout.h"

static status choose_stages(study *subject, const arguments *given, verification *asked, message *why)
{
    recommendation *advised = &asked->advised;
    if (is_given(given, OPTION_STEP) && is_given(given, OPTION_DONE))
        return BAD_INPUT(why, "expected --step or --done, not both");
    TRY(chosen_advice(subject, given, PLACE_COUNT, advised, why));
    recommendation_stage(advised);
    asked->from = advised->step > 0 ? advised->step - 1
                                    : (int)lesser((double)given->number[OPTION_DONE], advised->step_count);
    asked->to = advised->step > 0 ? advised->step : advised->step_count;
    asked->round_count = (int)given->number[OPTION_ROUNDS];
    return asked->from < asked->to ? check_confirmed(advised, given, why) : STATUS_OK;
}

static status verify_with(experiment *trial, const arguments *given, message *why)
{
    verification asked;
    experiment_result result;
    TRY(choose_stages(trial->site.subject, given, &asked, why));
    TRY(experiment_ended(trial, verify_advice(trial, &asked, &result, why), "the same command", why));
    return is_given(given, OPTION_JSON) ? print_json(stdout, encode_experiment(&result), why)
                                        : print_experiment(&result, why);
}

static status verify_study(study *subject, const arguments *given, message *why)
{
    inventory listed;
    experiment trial;
    status code = chosen_experiment(given, &listed, &trial, why);
    trial.site.subject = subject;
    if (code == STATUS_OK)
        code = verify_with(&trial, given, why);
    inventory_release(&listed);
    return code;
}

static status verify(const arguments *given, message *why)
{
    return with_study(given, is_given(given, OPTION_APPLY) ? DB_WRITE : DB_READ, verify_study, why);
}

const command verify_command = {
    .name = "verify",
    .summary = "measure the advice on the cluster, with your benchmark",
    .description =
        "Runs your benchmark under today's settings and under the advice, in a balanced order, and sets the measured\n"
        "gain beside the predicted one. It changes the devices as 'push' does, and leaves them as it found them.\n"
        "Without --apply it only prints its plan. It has not been tried on hardware.",
    .options = TAKES(DB) | (STEP_OPTIONS & ~TAKES(UNDO)) | MEASURING_OPTIONS | TAKES(ROUNDS) |
               TAKES(UNCONFIRMED) | TAKES(JSON),
    .help = {[OPTION_STEP] =
                 "measure only this step, against those before it (default: all that are not done)",
             [OPTION_DONE] = "steps 1 to N are done, so measure the rest against them",
             [OPTION_APPLY] = "run the benchmark; without it, only print the plan",
             [OPTION_UNCONFIRMED] = "measure advice that was not confirmed on packets"},
    .run = verify,
};
