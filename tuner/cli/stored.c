#include "tuner/cli/stored.h"

#include "tuner/cli/advice_text.h"
#include "tuner/cli/terminal.h"
#include "tuner/study/stored_result.h"
#include "tuner/text/layout.h"

status with_study(const arguments *given, db_access access, study_action act, message *why)
{
    study subject = {0};
    status code = study_open(&subject, given->text[OPTION_DB], given->number[OPTION_STUDY], access, why);
    if (code == STATUS_OK)
        code = act(&subject, given, why);
    study_release(&subject);
    return code;
}

status chosen_step(study *subject, const arguments *given, step_choice chosen, recommendation *advised,
                   message *why)
{
    const int trial = is_given(given, OPTION_TRIAL)      ? (int)given->number[OPTION_TRIAL]
                      : is_given(given, OPTION_TODAY)    ? TODAY
                      : is_given(given, OPTION_MEASURED) ? MEASURED
                                                         : THE_ADVICE;
    if (is_given(given, OPTION_MEASURED) && trial != MEASURED)
        return BAD_INPUT(why, "--measured does not go with --trial or --today");
    TRY(recommendation_read(subject, trial, advised, why));
    TRY(recommendation_narrow(advised, chosen, why));
    if (*advised->caution.text)
        terminal_say("warning: %s", advised->caution.text);
    return STATUS_OK;
}

status chosen_advice(study *subject, const arguments *given, place_id where, recommendation *advised,
                     message *why)
{
    return chosen_step(subject, given, step_in(given, where), advised, why);
}

status raise_doubt(const arguments *given, const message *doubt, bool is_waived, message *why)
{
    if (is_given(given, OPTION_APPLY) && !is_waived)
        return BAD_INPUT(why, "%s", doubt->text);
    terminal_say("warning: %s", doubt->text);
    return STATUS_OK;
}

status check_confirmed(const recommendation *advised, const arguments *given, message *why)
{
    const cell subject =
        advised->trial == THE_ADVICE ? cell_of("the advice") : cell_of("trial %d", advised->trial);
    const bool is_allowed = is_given(given, OPTION_UNCONFIRMED) || advised->is_undoing;
    message doubt;
    message_set(&doubt, "%s of study %lld was not confirmed on packets%s", subject.text,
                (long long)advised->study_id, is_allowed ? "" : "; add --unconfirmed to push it anyway");
    return advised->is_confirmed ? STATUS_OK : raise_doubt(given, &doubt, is_allowed, why);
}

static json_t *encode_with_experiments(const study_result *result, const experiment_results *all,
                                       const experiment_result *measured)
{
    json_t *reply = encode_result(result);
    if (all->count > 0) {
        json_t *list = json_array();
        for (const experiment_result *each = all->items; each < LIST_END(all); each++)
            append_item(&list, encode_experiment(each));
        put_member(&reply, "experiments", list);
    }
    if (measured)
        put_member(&reply, "measured", encode_experiment(measured));
    return reply;
}

status show_measured_result(study *subject, const experiment_result *measured, const arguments *given,
                            message *why)
{
    study_result result;
    experiment_results all;
    TRY(study_read_result(subject, &result, why));
    TRY(study_read_experiments(subject, &all, why));
    if (is_given(given, OPTION_JSON))
        return print_json(stdout, encode_with_experiments(&result, &all, measured), why);
    TRY(print_result(&result, why));
    if (measured) {
        puts("\nOn the cluster");
        return print_experiment(measured, why);
    }
    for (int i = 0; i < all.count; i++) {
        printf("\nOn the cluster, experiment %d\n", i + 1);
        TRY(print_experiment(&all.items[i], why));
    }
    return STATUS_OK;
}

status show_result(study *subject, const arguments *given, message *why)
{
    return show_measured_result(subject, NULL, given, why);
}

status chosen_inventory(const arguments *given, inventory *listed, message *why)
{
    *listed = (inventory){0};
    if (!is_given(given, OPTION_INVENTORY))
        return BAD_INPUT(why, "expected --inventory FILE");
    TRY(http_prepare(why));
    TRY(inventory_load(given->text[OPTION_INVENTORY], listed, why));
    return is_given(given, OPTION_ONLY) ? inventory_keep(listed, given->text[OPTION_ONLY], why) : STATUS_OK;
}
