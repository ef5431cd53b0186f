#include "tuner/cli/stored.h"

#include "tuner/cli/advice_text.h"
#include "tuner/cli/terminal.h"
#include "tuner/layout.h"

status with_study(const arguments *given, db_access access, study_action act, message *why)
{
    study subject = {0};
    status code = study_open(&subject, given->text[OPTION_DB], given->number[OPTION_STUDY], access, why);
    if (code == STATUS_OK)
        code = act(&subject, given, why);
    study_release(&subject);
    return code;
}

status chosen_advice(study *subject, const arguments *given, place_id where, recommendation *advised,
                     message *why)
{
    const int trial = is_given(given, OPTION_TRIAL)   ? (int)given->number[OPTION_TRIAL]
                      : is_given(given, OPTION_TODAY) ? TODAY
                                                      : THE_ADVICE;
    const step_choice chosen = {where, (int)given->number[OPTION_STEP], (int)given->number[OPTION_DONE],
                                is_given(given, OPTION_UNDO)};
    TRY(recommendation_read(subject, trial, advised, why));
    TRY(recommendation_narrow(advised, chosen, why));
    if (*advised->caution.text)
        terminal_say("warning: %s", advised->caution.text);
    return STATUS_OK;
}

status show_result(study *subject, const arguments *given, message *why)
{
    json_t *result;
    TRY(study_result(subject, &result, why));
    return print_either(result, is_given(given, OPTION_JSON), print_result, why);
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
