#include "tuner/explain/what_if.h"

#include "common/threads.h"
#include "models/scenario/changes.h"

#include <math.h>

typedef struct {
    const inquiry *asked;
    what_if *cases;
} batch;

/* The inquiry's settings are for its own scenario, and carry over to the variant by name. */
static status simulate(const inquiry *asked, const scenario *model, what_if *one, message *why)
{
    settings values = model->current;
    for (const setting_entry *entry = asked->values.entries;
         entry < asked->values.entries + asked->values.count; entry++)
        TRY(settings_put(&values, &entry->key, entry->value, why));
    for (const char *const *change = one->changes; *change; change++)
        if (!is_scenario_change(*change))
            TRY(scenario_assign_text(model, &values, *change, why));
    run_options options = asked->options;
    options.without = one->without;
    options.absent = one->absent;
    for (int s = 0; s < asked->seed_count; s++, options.seed++) {
        evaluation outcome;
        metered_run metered;
        meter_begin(asked->meter, model->jobs[asked->job].run_bytes, &metered, &options);
        const status code = evaluate_job(model, &model->jobs[asked->job], &values, &options, &outcome, why);
        meter_end(&metered);
        TRY(code);
        const double *of = outcome.measured.of;
        one->time_us += of[METRIC_ITERATION_TIME] / asked->seed_count;
        for (int m = 0; m < outcome.member_count; m++)
            one->member_times_us[m] +=
                outcome.members[m].measured.of[METRIC_ITERATION_TIME] / asked->seed_count;
        one->error_us += of[METRIC_ITERATION_TIME] * of[METRIC_TIME_ERROR] / asked->seed_count;
    }
    return STATUS_OK;
}

static status simulate_variant(const inquiry *asked, what_if *one, arena *scratch, message *why)
{
    const scenario *base = asked->model;
    text_list changes = {0};
    for (int i = 0; i < base->changes.count; i++)
        (void)LIST_PUSH(scratch, &changes, base->changes.items[i]);
    for (const char *const *change = one->changes; *change; change++)
        if (is_scenario_change(*change))
            (void)LIST_PUSH(scratch, &changes, *change);
    if (changes.count == base->changes.count && !scratch->exhausted)
        return simulate(asked, base, one, why);

    file_set files = {.is_sealed = true};
    scenario *variant = ARENA_NEW(scratch, scenario, 1);
    status code = scratch->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
    for (const source_file *file = base->files->files.items;
         code == STATUS_OK && file < LIST_END(&base->files->files); file++)
        code = files_add(&files, file->path, file->bytes, file->length, why);
    if (code == STATUS_OK) {
        code = scenario_load_changed(&files, base->path, changes, variant, why);
        if (code == STATUS_OK)
            code = simulate(asked, variant, one, why);
        scenario_release(variant);
    }
    files_release(&files);
    return code;
}

static status run_case(void *context, int index, message *why)
{
    const batch *all = context;
    what_if *one = &all->cases[index];
    arena scratch = {0};
    one->time_us = one->error_us = 0;
    const status code = simulate_variant(all->asked, one, &scratch, why);
    arena_release(&scratch);
    if (code != STATUS_STALLED && code != STATUS_BAD_INPUT)
        return code;
    one->time_us = NAN;
    return STATUS_OK;
}

status what_if_run(const inquiry *asked, what_if *cases, int count, message *why)
{
    return threads_for_each(asked->thread_count, count, run_case, &(batch){asked, cases}, why);
}
