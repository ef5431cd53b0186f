/* Alternatives beside the current settings, all on the same seeds. */
#include "tuner/cli/commands.h"

#include "models/scenario/changes.h"
#include "tuner/cli/alternatives.h"
#include "tuner/cli/output_file.h"
#include "tuner/cli/summary.h"
#include "tuner/cli/terminal.h"
#include "tuner/cli/trying.h"
#include "tuner/report/comparison.h"
#include "tuner/result/summarise.h"
#include "tuner/text/layout.h"

enum { DEFAULT_SEEDS = 8 };

/* An alternative, ready to run. */
typedef struct {
    const scenario *model; /* the operand's, or its own */
    scenario *own;
    file_set files;
} loaded_alternative;

typedef struct {
    const scenario *model;
    const arguments *given;
    arena *memory;
    alternative_list asked; /* the current settings first */
    loaded_alternative *loaded;
    sample *samples;
} field;

static status load_own_scenario(field *all, const alternative *asked, loaded_alternative *loaded,
                                message *why)
{
    text_list changes = trying_scenario_changes(all->given, all->memory);
    for (int i = 0; i < asked->keys.count; i++)
        (void)LIST_PUSH(all->memory, &changes, asked->keys.items[i]);
    loaded->model = loaded->own = ARENA_NEW(all->memory, scenario, 1);
    if (all->memory->exhausted)
        return OUT_OF_MEMORY(why);
    const status code = scenario_load_changed(&loaded->files, asked->path ? asked->path : all->given->operand,
                                              changes, loaded->own, why);
    /* Every --set suits the scenario itself, so the fault is with the alternative's own keys. */
    const char blame[] = CHANGE_SOURCE ": ";
    if (code != STATUS_OK && !asked->path && strncmp(why->text, blame, strlen(blame)) == 0)
        memmove(why->text, why->text + strlen(blame), strlen(why->text) - strlen(blame) + 1);
    TRY(code);
    if (loaded->own->job_count != all->model->job_count)
        return BAD_INPUT(why, "it has %d workloads or sizes, which cannot be paired with the %d of %s",
                         loaded->own->job_count, all->model->job_count, all->model->path);
    return STATUS_OK;
}

static status load(field *all, int index, message *why)
{
    const alternative *asked = &all->asked.items[index];
    loaded_alternative *loaded = &all->loaded[index];
    settings *values = &all->samples[index].values;
    loaded->model = all->model;
    if (asked->path || asked->keys.count > 0)
        TRY(load_own_scenario(all, asked, loaded, why));
    TRY(trying_settings(loaded->model, all->given, values, why));
    for (int i = 0; i < asked->settings.count; i++)
        TRY(scenario_assign_text(loaded->model, values, asked->settings.items[i], why));
    return knobs_check_marking(values, &loaded->model->net, why);
}

/* Neighbours on one scenario run together. */
static status measure(field *all, const assay *how, message *why)
{
    for (int first = 0, end = 0; first < all->asked.count; first = end) {
        const scenario *model = all->loaded[first].model;
        while (end < all->asked.count && all->loaded[end].model == model)
            end++;
        const bool is_new = first == 0 || all->asked.items[first].path;
        if (is_new)
            terminal_warn(&model->noticed);
        const status code =
            trying_measure(model, all->given, how, all->samples + first, end - first, all->memory, why);
        if (code != STATUS_OK && (code != STATUS_STALLED || first == 0))
            return code;
    }
    return STATUS_OK;
}

static alternative_summaries summarise(const field *all)
{
    alternative_summaries list = {0};
    for (int i = 0; i < all->asked.count; i++) {
        const comparison result = sample_compare(all->model, &all->samples[0], &all->samples[i]);
        (void)LIST_PUSH(all->memory, &list,
                        (alternative_summary){
                            all->asked.items[i].name, summarise_gain(result.gain), keeps_limits(&result),
                            summarise_sample(all->loaded[i].model, &all->samples[i], all->memory)});
    }
    return list;
}

static json_t *encode_comparison(const assay *how, const alternative_summaries *alternatives)
{
    json_t *reply = trying_encode(how), *list = json_array();
    for (const alternative_summary *each = alternatives->items; each < LIST_END(alternatives); each++)
        append_item(&list, form_encode(&alternative_form, each));
    put_member(&reply, "alternatives", list);
    return reply;
}

static status show(const field *all, const assay *how, const alternative_summaries *alternatives,
                   message *why)
{
    if (is_given(all->given, OPTION_PLOT)) {
        const char *plot = comparison_plot(alternatives, all->memory);
        TRY(plot ? output_write(all->given->text[OPTION_PLOT], PLOT_MARK, output_text, plot, why)
                 : OUT_OF_MEMORY(why));
    }
    if (is_given(all->given, OPTION_JSON))
        return print_json(stdout, encode_comparison(how, alternatives), why);
    if (is_given(all->given, OPTION_CSV)) {
        print_alternatives_as_csv(alternatives);
        return STATUS_OK;
    }
    trying_introduce(all->model, how, all->samples);
    return print_alternatives(alternatives, why);
}

static status run_field(field *all, message *why)
{
    const assay how = trying_assay(all->model, all->given, DEFAULT_SEEDS);
    if (how.seed_count > MAX_SEEDS)
        return BAD_INPUT(why, "--seeds: a comparison takes at most %d", MAX_SEEDS);
    if (is_given(all->given, OPTION_PLOT))
        TRY(output_check(all->given->text[OPTION_PLOT], PLOT_MARK, why));
    for (int i = 0; i < all->asked.count; i++) {
        const status code = load(all, i, why);
        if (code == STATUS_BAD_INPUT && i > 0)
            message_prepend(why, "the alternative '%.80s': ", all->asked.items[i].name);
        TRY(code);
    }
    TRY(measure(all, &how, why));
    const alternative_summaries alternatives = summarise(all);
    return all->memory->exhausted ? OUT_OF_MEMORY(why) : show(all, &how, &alternatives, why);
}

static status compare_on(const scenario *model, const arguments *given, arena *memory, message *why)
{
    field all = {model, given, .memory = memory};
    if (!LIST_PUSH(memory, &all.asked, (alternative){.name = "current"}))
        return OUT_OF_MEMORY(why);
    for (int i = 0; i < given->more_operands.count; i++)
        TRY(alternatives_add(given->more_operands.items[i], memory, &all.asked, why));
    all.loaded = ARENA_NEW(memory, loaded_alternative, all.asked.count);
    all.samples = ARENA_NEW(memory, sample, all.asked.count);
    if (!all.loaded || !all.samples)
        return OUT_OF_MEMORY(why);
    const status code = run_field(&all, why);
    for (loaded_alternative *each = all.loaded; each < all.loaded + all.asked.count; each++) {
        if (each->own)
            scenario_release(each->own);
        files_release(&each->files);
    }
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
    .summary = "run other settings, fabrics or scenarios side by side",
    .description =
        "Runs the scenario and each alternative on the same seeds, 8 unless --seeds says otherwise. An alternative is\n"
        "another scenario file, or KEY=VALUE[,KEY=VALUE]... with settings and scenario keys, as in routing=spray or\n"
        "fabric.spines=8. NAME: before it names it, and fabric.spines=2,4,8 sweeps a key. --set changes them all.",
    .options = TRYING_OPTIONS | TAKES(CSV) | TAKES(PLOT),
    .help = {[OPTION_SEEDS] = "report the mean of seeds S to S+N-1 (default: 8)"},
    .run = compare};
