#include "tuner/cli/trying.h"

#include "models/scenario/changes.h"
#include "tuner/cli/terminal.h"
#include "tuner/explain/explanation.h"

#include <math.h>
#include <string.h>

text_list trying_scenario_changes(const arguments *given, arena *memory)
{
    text_list changes = {0};
    for (int i = 0; i < given->assignments.count; i++)
        if (is_scenario_change(given->assignments.items[i]))
            (void)LIST_PUSH(memory, &changes, given->assignments.items[i]);
    return changes;
}

status with_scenario(const arguments *given, scenario_action act, message *why)
{
    file_set files = {0};
    arena memory = {0};
    scenario model = {0};
    const text_list changes = trying_scenario_changes(given, &memory);
    status code = memory.exhausted ? OUT_OF_MEMORY(why)
                                   : scenario_load_changed(&files, given->operand, changes, &model, why);
    if (code == STATUS_OK)
        code = act(&model, given, &memory, why);
    arena_release(&memory);
    scenario_release(&model);
    files_release(&files);
    return code;
}

status trying_settings(const scenario *model, const arguments *given, settings *values, message *why)
{
    status code = STATUS_OK;
    *values = model->current;
    for (int i = 0; i < given->assignments.count && code == STATUS_OK; i++)
        if (!is_scenario_change(given->assignments.items[i]))
            code = scenario_assign_text(model, values, given->assignments.items[i], why);
    if (code == STATUS_OK)
        code = knobs_check_marking(values, &model->net, why);
    if (code != STATUS_OK)
        message_prepend(why, "--set: ");
    return code;
}

status trying_choose_job(const scenario *model, const arguments *given, int *index, message *why)
{
    const char *name = given->text[OPTION_WORKLOAD];
    message names = {""};
    *index = explain_default_job(model);
    if (!name || strcmp(model->jobs[*index].name, name) == 0)
        return STATUS_OK;
    for (*index = 0; *index < model->job_count; ++*index) {
        if (strcmp(model->jobs[*index].name, name) == 0)
            return STATUS_OK;
        message_append(&names, "%s%s", *names.text ? ", " : "", model->jobs[*index].name);
    }
    return BAD_INPUT(why, "expected --workload with one of: %s", names.text);
}

assay trying_assay(const scenario *model, const arguments *given, int default_seed_count)
{
    return (assay){
        {.engine = sim_engine_named(given->text[OPTION_ENGINE]),
         .seed = (uint64_t)given->number[OPTION_SEED],
         .tolerance = is_given(given, OPTION_TOLERANCE) ? given->tolerance : model->tuning.tolerance},
        .seed_count = is_given(given, OPTION_SEEDS) ? (int)given->number[OPTION_SEEDS] : default_seed_count};
}

/* A doubt about the scenario's own values is among its warnings already. */
static void warn_of_doubts(const scenario *model, const sample *samples, int count)
{
    message earlier = knobs_doubt_marking(&model->current, &model->net);
    for (int i = 0; i < count; i++) {
        const message doubt = knobs_doubt_marking(&samples[i].values, &model->net);
        if (*doubt.text && strcmp(doubt.text, earlier.text) != 0) {
            terminal_say("warning: %s", doubt.text);
            earlier = doubt;
        }
    }
}

void trying_warn_of_doubt(const scenario *model, const settings *values)
{
    warn_of_doubts(model, &(sample){.values = *values}, 1);
}

status trying_measure(const scenario *model, const arguments *given, const assay *how, sample *samples,
                      int count, arena *memory, message *why)
{
    warn_of_doubts(model, samples, count);
    const worker_pool workers = options_workers(given);
    evaluator bench = {.model = model, .activity = "simulating"};
    terminal_attend(&bench, &workers);
    evaluator_tally_for(&bench, how->options.engine)->expected =
        (double)model->job_count * how->seed_count * count;
    TRY(evaluator_measure(&bench, how, samples, count, NULL, memory, why));
    terminal_clear_progress();
    return samples->stall ? FAIL(STATUS_STALLED, why, "%s", samples->stall) : STATUS_OK;
}

json_t *trying_encode(const assay *how)
{
    return json_pack("{ss sI si so}", "engine", sim_engine_name(how->options.engine), "seed",
                     (json_int_t)how->options.seed, "seeds", how->seed_count, "tolerance",
                     encode_number(how->options.tolerance));
}

void trying_introduce(const scenario *model, const assay *how, const sample *taken)
{
    const long long seed = (long long)how->options.seed;
    printf("Simulated on the %s engine", sim_engine_name(how->options.engine));
    if (how->seed_count > 1)
        printf("; the mean of seeds %lld to %lld.\n", seed, seed + how->seed_count - 1);
    else
        printf(", with seed %lld.\n", seed);
    const metrics overall = sample_overall(model, taken);
    if (is_sampled(&overall))
        printf(
            "%.0f%% of the traffic was simulated, and the rest projected. The time is within %.2f%% of a whole "
            "run's (95%% interval).\n",
            ceil(100 / overall.of[METRIC_SKIP_FACTOR]), ceil(1e4 * overall.of[METRIC_TIME_ERROR]) / 100);
}
