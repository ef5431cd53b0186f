#include "tuner/measuring/experiment.h"

#include "common/clock.h"
#include "common/random.h"
#include "tuner/export/job.h"
#include "tuner/measuring/timing.h"
#include "tuner/samples/codec.h"
#include "tuner/study/stored_result.h"

#include <string.h>

static void identify_by(experiment *self, const char *text)
{
    self->identity = hash_pair(self->identity, hash_bytes(text, strlen(text)));
}

static void note_job_settings(experiment *self, const settings *from, const settings *to)
{
    for (int i = 0; i < to->count; i++) {
        const setting_entry *entry = &to->entries[i];
        const setting_id id = entry->key.id;
        if (setting_place(id) != PLACE_JOB || entry->value == settings_for_job(from, id, entry->key.scope))
            continue;
        if (!export_job_has_variable(id) && !(self->job_settings >> id & 1))
            warnings_note(
                &self->noticed,
                "no framework has a variable for %s, so the benchmark must take it from $ROCETUNE_SETTINGS",
                setting_table[id].name);
        self->job_settings |= 1U << id;
    }
}

status experiment_plan(experiment *self, const settings *stages, int last, message *why)
{
    study *subject = self->site.subject;
    self->noticed.memory = &subject->memory;
    for (int k = 1; k <= last; k++) {
        const char *text;
        text_list variables = {0};
        TRY(cluster_plan(&self->site, &stages[k - 1], &stages[k], why));
        note_job_settings(self, &stages[k - 1], &stages[k]);
        TRY(experiment_variables(self, &stages[k], &variables, why));
        TRY(write_candidate(&subject->model, &stages[k], NULL, &subject->memory, &text, why));
        identify_by(self, text);
    }
    return STATUS_OK;
}

/* The command may hold a secret, so only its hash is stored. */
status experiment_begin(experiment *self, const char *kind, int arm_count, message *why)
{
    study *subject = self->site.subject;
    const inventory *listed = self->site.listed;
    database *db = subject->db;
    identify_by(self, kind);
    identify_by(self, self->command);
    identify_by(self, self->workload ? self->workload : "");
    for (int i = 0; i < listed->count; i++)
        identify_by(self, listed->switches[i].where.url);
    for (int i = 0; i < listed->hosts.names.count; i++)
        identify_by(self, listed->hosts.names.items[i]);
    if (self->is_applying && self->on_start)
        self->on_start();
    if (self->is_applying)
        TRY(cluster_borrow(&self->site, why));
    TRY(db_find_experiment(db, subject->record.id, self->identity, &self->id, why));
    if (self->id > 0)
        TRY(db_read_measurements(db, self->id, &subject->memory, &self->runs, why));
    for (const measurement *run = self->runs.items; run < LIST_END(&self->runs); run++)
        if (run->arm < 0 || run->arm >= arm_count || run->time_s <= 0)
            return BAD_INPUT(why, "the database holds a damaged measurement");
    return STATUS_OK;
}

status experiment_recall(experiment *self, int *planned, message *why)
{
    study *subject = self->site.subject;
    experiment_records all;
    TRY(db_read_experiments(subject->db, subject->record.id, &subject->memory, &all, why));
    for (const experiment_record *record = all.items; record < LIST_END(&all); record++) {
        experiment_result earlier;
        if (record->id != self->id)
            continue;
        TRY(read_experiment_summary(record->summary, &subject->memory, &earlier, why));
        const int count = earlier.is_search ? earlier.trial_count : earlier.round_count;
        *planned = count >= 1 ? count : *planned;
    }
    return STATUS_OK;
}

status experiment_variables(experiment *self, const settings *values, text_list *variables, message *why)
{
    study *subject = self->site.subject;
    return self->job_settings ? export_job_variables(&subject->model, values, self->workload,
                                                     self->job_settings, &subject->memory, variables, why)
                              : STATUS_OK;
}

/* As --set takes them, with spaces between. NULL when memory runs out. */
static const char *settings_variable(const scenario *model, const settings *values, arena *memory)
{
    const char *text = "ROCETUNE_SETTINGS=", *space = "";
    for (int i = 0; text && i < values->count; i++)
        if (scenario_shows_setting(model, values, i)) {
            const setting_entry *entry = &values->entries[i];
            text = arena_format(memory, "%s%s%s=%s", text, space, setting_key_text(&entry->key).text,
                                setting_value_text(entry->key.id, entry->value).text);
            space = " ";
        }
    return text;
}

static status environment_for(experiment *self, arm_run arm, text_list *variables, message *why)
{
    study *subject = self->site.subject;
    arena *memory = &subject->memory;
    const char *const own[] = {settings_variable(&subject->model, arm.values, memory),
                               arena_format(memory, "ROCETUNE_ARM=%s", arm.name),
                               arena_format(memory, "ROCETUNE_RUN=%d", self->runs.count + 1)};
    const text_list *secrets = &self->site.listed->secret_names;
    TRY(experiment_variables(self, arm.values, variables, why));
    for (int i = 0; i < COUNT_OF(own) + secrets->count; i++)
        if (!LIST_PUSH(memory, variables, i < COUNT_OF(own) ? own[i] : secrets->items[i - COUNT_OF(own)]))
            return OUT_OF_MEMORY(why);
    return memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

static status check_form(const experiment *self, const timing *found, message *why)
{
    for (const measurement *run = self->runs.items; run < LIST_END(&self->runs); run++)
        if (!isnan(run->time_s) && strcmp(run->form, found->form) != 0)
            return FAIL(STATUS_FAILED, why, "gave %s, where it gave %s before", found->form, run->form);
    return STATUS_OK;
}

static status run_benchmark(const experiment *self, const shell_command *command, timing *found, message *why)
{
    arena scratch = {0};
    shell_output output;
    status code = shell_command_capture(command, &scratch, &output, why);
    const message last = shell_last_line(*shell_last_line(output.err).text ? output.err : output.out);
    if (code == STATUS_FAILED && *last.text)
        message_append(why, ", after '%s'", last.text);
    if (code == STATUS_OK)
        code = timing_read(output, found, why);
    arena_release(&scratch);
    return code == STATUS_OK ? check_form(self, found, why) : code;
}

status experiment_run(experiment *self, arm_run arm, message *why)
{
    study *subject = self->site.subject;
    text_list variables = {0};
    timing found = {0};
    message difference = {""};
    if (atomic_load(self->cancel))
        return FAIL(STATUS_INTERRUPTED, why, "interrupted");
    TRY(environment_for(self, arm, &variables, why));
    const double start_s = clock_seconds();
    const status code = run_benchmark(
        self, &(shell_command){self->command, variables.items, arm.timeout_s, .cancel = self->cancel}, &found,
        why);
    const measurement taken = {arm.number, arena_copy_text(&subject->memory, found.form, strlen(found.form)),
                               code == STATUS_OK ? found.time_s : NAN, .wall_s = clock_seconds() - start_s};
    if (code != STATUS_OK)
        message_prepend(why, "in run %d (%s), the benchmark ", self->runs.count + 1, arm.name);
    if (code == STATUS_FAILED && arm.may_fail)
        warnings_note(&self->noticed, "%s", why->text);
    else
        TRY(code);
    if (!self->site.accepts_drift)
        TRY(cluster_compare(&self->site, arm.values, &difference, why));
    if (*difference.text)
        return FAIL(STATUS_FAILED, why, "the devices changed during run %d, so it does not count: %s",
                    self->runs.count + 1, difference.text);
    if (!taken.form || !LIST_RESERVE(&subject->memory, &self->runs))
        return OUT_OF_MEMORY(why);
    if (self->id == 0)
        TRY(db_add_experiment(subject->db, subject->record.id, self->identity, &self->id, why));
    TRY(db_add_measurement(subject->db, self->id, self->runs.count, &taken, why));
    self->runs.items[self->runs.count++] = taken;
    if (self->on_run)
        self->on_run(self, arm.name);
    return STATUS_OK;
}

search_estimate saving_of(search_estimate log_ratio)
{
    return (search_estimate){.mean = 0 - expm1(log_ratio.mean),
                             .low = 0 - expm1(log_ratio.high),
                             .high = 0 - expm1(log_ratio.low)};
}

status experiment_summarise(experiment *self, experiment_result summary, experiment_result *result,
                            message *why)
{
    study *subject = self->site.subject;
    experiment_record record = {.id = self->id};
    summary.study = subject->record.id;
    summary.is_applied = self->is_applying;
    if (subject->memory.exhausted)
        return OUT_OF_MEMORY(why);
    TRY(write_json(encode_experiment_summary(&summary), SHOWN_DIGITS, &subject->memory, &record.summary,
                   why));
    if (self->is_applying && self->id > 0)
        TRY(db_summarise_experiment(subject->db, self->id, record.summary, summary.is_finished, why));
    return result ? study_read_experiment(subject, record, result, why) : STATUS_OK;
}
