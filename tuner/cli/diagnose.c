/* Two snapshots of a real fabric's counters, and what they say. */
#include "tuner/cli/commands.h"

#include "models/scenario/changes.h"
#include "tuner/cli/terminal.h"
#include "tuner/cli/trying.h"
#include "tuner/diagnose/snapshot_files.h"
#include "tuner/diagnose/wiring.h"
#include "tuner/explain/explanation.h"
#include "tuner/report/diagnosis.h"
#include "tuner/text/layout.h"

#include <string.h>

typedef struct {
    arena memory;
    warnings noticed;
    file_set files;
    scenario model;
    fabric_changes changes;
} inspection;

/* Both snapshots may hold the cabling, so only one's is read. The counters can be judged without it. */
static status read_snapshots(inspection *self, const arguments *given, message *why)
{
    const int queue = options_queue(given);
    snapshot before = {&self->noticed, .queue = queue}, after = before;
    text_files cabling_files = {0};
    TRY(snapshot_load(given->operand, &before, &cabling_files, why));
    TRY(snapshot_load(given->more_operands.items[0], &after, cabling_files.count == 0 ? &cabling_files : NULL,
                      why));
    TRY(changes_between(&before, &after, &self->changes, why));
    const status code = cabling_files.count > 0 ? wiring_from_files(cabling_files.items, cabling_files.count,
                                                                    &self->changes, &self->memory, why)
                                                : STATUS_OK;
    if (code == STATUS_BAD_INPUT)
        warnings_note(&self->noticed, "The cabling was left out: %s.", why->text);
    return code == STATUS_BAD_INPUT ? STATUS_OK : code;
}

static status check_model(inspection *self, const arguments *given, model_check *check, message *why)
{
    const text_list keys = trying_scenario_changes(given, &self->memory);
    int job_index;
    settings values;
    int *node_devices;
    if (self->memory.exhausted)
        return OUT_OF_MEMORY(why);
    TRY(scenario_load_changed(&self->files, given->text[OPTION_MODELLED_SCENARIO], keys, &self->model, why));
    TRY(trying_choose_job(&self->model, given, &job_index, why));
    TRY(trying_settings(&self->model, given, &values, why));
    terminal_warn(&self->model.noticed);
    trying_warn_of_doubt(&self->model, &values);
    TRY(wiring_from_scenario(&self->model, &self->changes, &self->memory, &node_devices, why));
    run_options options = trying_assay(&self->model, given, 1).options;
    options.cancel = terminal_interrupted();
    return model_check_run(&self->model, &self->model.jobs[job_index], &values, &options, &self->changes,
                           node_devices, &self->memory, check, why);
}

static status diagnose(inspection *self, const arguments *given, message *why)
{
    const bool has_model = is_given(given, OPTION_MODELLED_SCENARIO);
    model_check check;
    assessment found;
    if (given->more_operands.count > 1)
        return BAD_INPUT(why,
                         "expected two snapshots, found %d; give a folder for one that has several files",
                         1 + given->more_operands.count);
    if (!has_model && (given->assignments.count > 0 || is_given(given, OPTION_WORKLOAD)))
        return BAD_INPUT(why, "--set and --workload need --scenario FILE");
    TRY(read_snapshots(self, given, why));
    if (has_model)
        TRY(check_model(self, given, &check, why));
    TRY(symptoms_assess(&self->changes, &self->memory, &found, why));
    if (self->memory.exhausted)
        return OUT_OF_MEMORY(why);
    const diagnosis made = {&self->changes, &found, has_model ? &check : NULL, &self->noticed};
    return is_given(given, OPTION_JSON) ? print_json(stdout, diagnosis_encode(&made), why)
                                        : diagnosis_print(stdout, &made, why);
}

static status run(const arguments *given, message *why)
{
    inspection self = {.noticed.memory = &self.memory};
    const status code = diagnose(&self, given, why);
    scenario_release(&self.model);
    files_release(&self.files);
    arena_release(&self.memory);
    return code;
}

const command diagnose_command = {
    .name = "diagnose",
    .operand = "BEFORE",
    .more_operands = "AFTER",
    .summary = "say from a real fabric's counters whether tuning can help",
    .description =
        "Reads two snapshots of NICs' and switches' counters, each a file or a folder, taken while a job runs. It names\n"
        "faults and congestion, and what the counters leave open. With --scenario it also simulates the job, and says\n"
        "where the model is off.",
    .options = TAKES(MODELLED_SCENARIO) | TAKES(QUEUE) | TAKES(WORKLOAD) | TAKES(SET) | TAKES(ENGINE) |
               TAKES(SEED) | TAKES(TOLERANCE) | TAKES(JSON),
    .run = run,
};
