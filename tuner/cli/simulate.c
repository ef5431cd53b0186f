#include "tuner/cli/commands.h"

#include "tuner/cli/layout.h"
#include "tuner/cli/summary.h"
#include "tuner/cli/trying.h"
#include "tuner/study/result.h"

/* The metrics come first, at the top level. */
static status print_as_json(json_t *described, const assay *how, message *why)
{
    json_t *reply = json_incref(json_object_get(described, "metrics"));
    (void)json_object_del(described, "metrics"); /* it is there */
    put_members(&reply, trying_encode(how));
    put_members(&reply, described);
    return print_json(reply, why);
}

static status simulate_on(const scenario *model, const arguments *given, arena *memory, message *why)
{
    sample taken;
    const assay how = trying_assay(given, 1);
    TRY(trying_settings(model, given, &taken.values, why));
    TRY(trying_measure(model, given, &how, &taken, 1, memory, why));

    json_t *described = encode_sample(model, &taken);
    if (!described)
        return OUT_OF_MEMORY(why);
    if (is_given(given, OPTION_JSON))
        return print_as_json(described, &how, why);
    trying_introduce(model, &how, &taken);
    const status code = print_sample(described, why);
    json_decref(described);
    return code;
}

static status simulate(const arguments *given, message *why)
{
    return with_scenario(given, simulate_on, why);
}

const command simulate_command = {
    .name = "simulate",
    .operand = "SCENARIO",
    .summary = "run a scenario with one set of settings",
    .description =
        "Runs the scenario with its current settings, or with those given, and prints what it measured. It takes\n"
        "one seed unless --seeds says otherwise. Seeds vary hashing, marking and random stragglers.",
    .options = TRYING_OPTIONS,
    .run = simulate,
};
