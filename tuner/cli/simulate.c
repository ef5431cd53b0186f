#include "tuner/cli/commands.h"

#include "models/settings/knobs.h"
#include "tuner/cli/layout.h"
#include "tuner/cli/summary.h"
#include "tuner/cli/terminal.h"
#include "tuner/study/result.h"

#include <string.h>

static status assign(const scenario *model, const char *assignment, settings *values, message *why)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return BAD_INPUT(why, "expected NAME=VALUE, found '%.80s'", assignment);
    setting_text name;
    text_format(name.text, sizeof name.text, "%.*s",
                (int)lesser((double)(equals - assignment), sizeof name.text), assignment);
    return scenario_assign(model, values, name.text, equals + 1, why);
}

static status apply_assignments(const scenario *model, const arguments *given, settings *values, message *why)
{
    *values = model->current;
    for (int i = 0; i < given->assignments.count; i++)
        TRY(assign(model, given->assignments.items[i], values, why));
    return knobs_check_marking(values, &model->net, why);
}

/* The metrics come first, at the top level. */
static status print_outcome(const scenario *model, const sample *taken, const arguments *given, message *why)
{
    const long long seed = given->number[OPTION_SEED];
    json_t *described = encode_sample(model, taken);
    if (!described)
        return OUT_OF_MEMORY(why);
    if (is_given(given, OPTION_JSON)) {
        json_t *reply = json_incref(json_object_get(described, "metrics"));
        (void)json_object_del(described, "metrics"); /* it is there */
        put_members(&reply, json_pack("{ss sI si}", "engine", given->text[OPTION_ENGINE], "seed", seed,
                                      "seeds", taken->seed_count));
        put_members(&reply, described);
        return print_json(reply, why);
    }
    printf("Simulated on the %s engine", given->text[OPTION_ENGINE]);
    if (taken->seed_count > 1)
        printf("; the mean of seeds %lld to %lld.\n", seed, seed + taken->seed_count - 1);
    else
        printf(", with seed %lld.\n", seed);
    const double skip_factor = sample_overall(model, taken).of[METRIC_SKIP_FACTOR];
    if (skip_factor > 1.01)
        printf(
            "About one in %.0f repeated collectives was simulated, and the rest extrapolated; see --skip.\n",
            skip_factor);
    const status code = print_sample(described, why);
    json_decref(described);
    return code;
}

static status simulate_model(const scenario *model, const arguments *given, arena *memory, message *why)
{
    sample taken;
    if (apply_assignments(model, given, &taken.values, why) != STATUS_OK) {
        message_prepend(why, "--set: ");
        return STATUS_BAD_INPUT;
    }
    terminal_warn(&model->noticed);
    const crew workers = options_crew(given);
    const assay how = {{.engine = sim_engine_named(given->text[OPTION_ENGINE]),
                        .seed = (uint64_t)given->number[OPTION_SEED],
                        .skip_factor = (int)given->number[OPTION_SKIP],
                        .no_skip = is_given(given, OPTION_NO_SKIP)},
                       (int)given->number[OPTION_SEEDS]};
    lab bench = {.model = model,
                 .workers = &workers,
                 .cancel = terminal_catch_interrupts(),
                 .on_progress = terminal_show_progress,
                 .activity = "simulating"};
    lab_tally_for(&bench, how.options.engine)->expected = (double)model->job_count * how.seed_count;
    TRY(lab_measure(&bench, &how, &taken, 1, NULL, memory, why));
    terminal_clear_progress();
    return taken.stall ? FAIL(STATUS_STALLED, why, "%s", taken.stall)
                       : print_outcome(model, &taken, given, why);
}

static status simulate(const arguments *given, message *why)
{
    file_set files = {0};
    arena memory = {0};
    scenario model;
    status code = scenario_load(&files, given->operand, &model, why);
    if (code == STATUS_OK)
        code = simulate_model(&model, given, &memory, why);
    arena_release(&memory);
    scenario_release(&model);
    files_release(&files);
    return code;
}

const command simulate_command = {
    "simulate",
    "SCENARIO",
    "run a scenario with one set of settings",
    "Runs the scenario with its current settings, or with those given, and prints what it measured.\n"
    "Seeds vary ECMP hashing and ECN marking. Nothing is stored.",
    TAKES(SET) | TAKES(ENGINE) | TAKES(SEED) | TAKES(SEEDS) | TAKES(SKIP) | TAKES(NO_SKIP) | TAKES(JOBS) |
        TAKES(JSON),
    simulate};
