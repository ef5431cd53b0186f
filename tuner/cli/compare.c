/* Named alternatives beside the current settings, all on the same seeds. */
#include "tuner/cli/commands.h"

#include "tuner/cli/summary.h"
#include "tuner/cli/trying.h"
#include "tuner/layout.h"
#include "tuner/study/result.h"

#include <string.h>

enum { DEFAULT_SEEDS = 8 };

/* "NAME:SETTING=VALUE,SETTING=VALUE". Without a name, it is its own. */
static status read_alternative(const scenario *model, const char *text, arena *memory, const char **name,
                               settings *values, message *why)
{
    const size_t name_length = strcspn(text, ":=");
    const bool is_named = text[name_length] == ':';
    char *rest = arena_copy_text(memory, text, strlen(text));
    *name = arena_copy_text(memory, text, is_named ? name_length : strlen(text));
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);
    rest += is_named ? name_length + 1 : 0;
    status code = STATUS_OK;
    while (rest && code == STATUS_OK) {
        const char *assignment = strsep(&rest, ",");
        code = scenario_assign_text(model, values, assignment + strspn(assignment, " "), why);
    }
    if (code == STATUS_OK)
        code = knobs_check_marking(values, &model->net, why);
    if (code == STATUS_BAD_INPUT)
        message_prepend(why, "the alternative '%.80s': ", *name);
    return code;
}

static json_t *encode_alternatives(const scenario *model, const char *const *names, const sample *samples,
                                   int count)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++) {
        const comparison result = sample_compare(model, &samples[0], &samples[i]);
        json_t *item = json_pack("{so so sb}", "name", encode_text(names[i]), "gain",
                                 encode_gain(result.gain), "within_limits", keeps_limits(&result));
        put_members(&item, encode_sample(model, &samples[i]));
        append_item(&list, item);
    }
    return list;
}

static status compare_on(const scenario *model, const arguments *given, arena *memory, message *why)
{
    const int count = 1 + given->more_operands.count;
    sample *samples = ARENA_NEW(memory, sample, count);
    const char **names = ARENA_NEW(memory, const char *, count);
    if (!samples || !names)
        return OUT_OF_MEMORY(why);
    names[0] = "current";
    TRY(trying_settings(model, given, &samples[0].values, why));
    for (int i = 1; i < count; i++) {
        samples[i].values = samples[0].values;
        TRY(read_alternative(model, given->more_operands.items[i - 1], memory, &names[i], &samples[i].values,
                             why));
    }
    const assay how = trying_assay(model, given, DEFAULT_SEEDS);
    if (how.seed_count > MAX_SEEDS)
        return BAD_INPUT(why, "--seeds: a comparison takes at most %d", MAX_SEEDS);
    TRY(trying_measure(model, given, &how, samples, count, memory, why));

    json_t *reply = trying_encode(&how);
    put_member(&reply, "alternatives", encode_alternatives(model, names, samples, count));
    if (!reply || is_given(given, OPTION_JSON))
        return print_json(reply, why);
    trying_introduce(model, &how, &samples[0]);
    const status code = print_alternatives(json_object_get(reply, "alternatives"), why);
    json_decref(reply);
    return code;
}

static status compare(const arguments *given, message *why)
{
    return with_scenario(given, compare_on, why);
}

const command compare_command = {
    .name = "compare",
    .operand = "SCENARIO",
    .more_operands = "ALTERNATIVE",
    .summary = "run named alternatives side by side",
    .description =
        "Runs the current settings and each alternative on the same seeds, 8 unless --seeds says otherwise.\n"
        "An alternative is [NAME:]SETTING=VALUE[,SETTING=VALUE]..., as in routing=spray or\n"
        "small:partition=1MB,credit=4MB. --set changes them all. Nothing is stored.",
    .options = TRYING_OPTIONS,
    .run = compare};
