#include "tuner/cli/commands.h"

#include "models/parsing/document.h"
#include "tuner/calibration/outcome.h"
#include "tuner/cli/output_file.h"
#include "tuner/cli/summary.h"
#include "tuner/cli/terminal.h"
#include "tuner/cli/trying.h"
#include "tuner/text/layout.h"

#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#define BLOCK_MARK "# Fitted by rocetune calibrate.\n"

static message heading_of(const calibration_log *log)
{
    message heading;
    if (log->link_test) {
        message_set(&heading, "%s: perftest's %s, which fills %.1f%% of a link", log->path, log->link_test,
                    100 * log->efficiency);
        return heading;
    }
    message_set(&heading, "%s: %s on %d GPUs, %d to a server", log->path, collective_names[log->run.kind],
                log->run.gpus, log->run.gpus_per_server);
    if (log->run.groups > 1)
        message_append(&heading, ", in %d groups at once", log->run.groups);
    return heading;
}

static status print_log(const calibration_log *log, message *why)
{
    print_paragraph(stdout, "", heading_of(log).text);
    text_table table = {.left_columns = 3 << 4};
    TABLE_ADD(&table, "size", "measured", "simulated", "error");
    for (const calibration_row *row = log->rows.items; row < LIST_END(&log->rows); row++)
        TABLE_ADD(&table, units_exact(row->bytes, UNIT_BYTES).text,
                  units_rounded(row->measured_us / 1e6, UNIT_TIME).text,
                  units_rounded(row->simulated_us / 1e6, UNIT_TIME).text,
                  cell_of("%+.1f%%", 100 * row_error(row)).text,
                  row->use == ROW_SMALL ? "too small to fit" : row_use_names[row->use],
                  is_unexplained(row) ? "not explained" : "");
    TABLE_ADD(&table, "");
    return table_print(stdout, &table, why);
}

static status print_calibration(const calibration_outcome *found, message *why)
{
    for (const calibration_log *log = found->fit->logs.items; log < LIST_END(&found->fit->logs); log++)
        TRY(print_log(log, why));
    printf("The median error is %.1f%% on the fitted sizes", 100 * found->median_error);
    if (!isnan(found->held_out_median_error))
        printf(", and %.1f%% on those held out", 100 * found->held_out_median_error);
    puts(".");
    print_notes(&found->notes);
    if (!found->is_poor)
        printf("\nFor the scenario:\n\n%s\n", found->block.text);
    return STATUS_OK;
}

/* An earlier output that was pasted into a scenario has the mark too. */
static status check_output(const char *path, file_set *files, message *why)
{
    struct stat about;
    text_file earlier;
    TRY(output_check(path, BLOCK_MARK, why));
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) || about.st_size == 0)
        return STATUS_OK;
    TRY(files_read(files, NULL, path, &earlier, why));
    const char *block = earlier.text + strlen(BLOCK_MARK), *rest = block + strcspn(block, "\n");
    return rest[strspn(rest, " \n")]
               ? BAD_INPUT(why, "%s holds more than a calibration; name another file", path)
               : STATUS_OK;
}

static status fit_to_logs(const scenario *model, const arguments *given, file_set *files, message *why)
{
    const char *output = given->text[OPTION_OUTPUT];
    const worker_pool workers = options_threads(given); /* ranks know only scenarios that are files */
    const log_hints hints = {given->text[OPTION_COLLECTIVE], (int)given->number[OPTION_GPUS]};
    calibration fit = {.bench = {.model = model, .workers = &workers, .cancel = terminal_interrupted()},
                       .holds_out = is_given(given, OPTION_HOLD_OUT),
                       .noticed.memory = &files->memory};
    if (output)
        TRY(check_output(output, files, why));
    for (int i = 0; i < given->more_operands.count; i++) {
        text_file file;
        TRY(files_read(files, NULL, given->more_operands.items[i], &file, why));
        TRY(calibration_add_log(&fit, &file, hints, why));
    }
    terminal_warn(&model->noticed);
    TRY(calibration_fit(&fit, why));
    calibration_outcome found;
    TRY(calibration_conclude(&fit, &found, why));
    const char *marked = arena_format(&files->memory, BLOCK_MARK "%s\n", found.block.text);
    if (!marked)
        return OUT_OF_MEMORY(why);
    TRY(is_given(given, OPTION_JSON) ? print_json(stdout, encode_calibration(&found), why)
                                     : print_calibration(&found, why));
    if (output && found.is_poor)
        return BAD_INPUT(why, "%s was not written, since the fit explains few of the sizes", output);
    return output ? output_write(output, BLOCK_MARK, output_text, marked, why) : STATUS_OK;
}

/* Neither file need exist. */
static bool is_same_place(const char *first, const char *second)
{
    const char *const paths[] = {first, second};
    char copies[2][PATH_MAX];
    struct stat folders[2];
    for (int i = 0; i < 2; i++) {
        text_format(copies[i], PATH_MAX, "%s", paths[i]);
        if (stat(dirname(copies[i]), &folders[i]) != 0)
            return false;
        text_format(copies[i], PATH_MAX, "%s", paths[i]);
    }
    return folders[0].st_dev == folders[1].st_dev && folders[0].st_ino == folders[1].st_ino &&
           strcmp(basename(copies[0]), basename(copies[1])) == 0;
}

/* A scenario may name the calibration that is about to be written. Until then it counts as an empty one. */
static status stand_in_for_output(const char *scenario_path, const char *output, file_set *files,
                                  message *why)
{
    static const char empty[] = "calibration: {}\n";
    struct stat about;
    text_file file;
    document_node root;
    if (!output || (stat(output, &about) == 0 && (about.st_size > 0 || !S_ISREG(about.st_mode))))
        return STATUS_OK;
    TRY(files_read(files, NULL, scenario_path, &file, why));
    const status code = document_parse(&file, &files->memory, &root, why);
    if (code != STATUS_OK)
        return code == STATUS_BAD_INPUT ? STATUS_OK : code; /* loading it says more */
    const document_node *named = document_find(&root, "calibration");
    if (!named || !*named->text)
        return STATUS_OK;
    const char *path = files_locate(&files->memory, file.path, named->text);
    if (!path)
        return OUT_OF_MEMORY(why);
    return is_same_place(path, output) ? files_add(files, path, empty, sizeof empty - 1, why) : STATUS_OK;
}

static status calibrate(const arguments *given, message *why)
{
    file_set files = {0};
    scenario model = {0};
    status code = stand_in_for_output(given->operand, given->text[OPTION_OUTPUT], &files, why);
    if (code == STATUS_OK)
        code = scenario_load(&files, given->operand, &model, why);
    if (code == STATUS_OK)
        code = fit_to_logs(&model, given, &files, why);
    scenario_release(&model);
    files_release(&files);
    return code;
}

const command calibrate_command = {
    .name = "calibrate",
    .operand = "SCENARIO",
    .more_operands = "LOG",
    .summary = "fit the model to nccl-tests or perftest output from your cluster",
    .description =
        "Runs each log's collective on the scenario's fabric and current settings, fits the hosts' latency per\n"
        "step, their efficiency and the NVLink rate, and prints measured against simulated time for each size.\n"
        "A bandwidth test of perftest measures the efficiency directly.\n"
        "Add the block that it prints to the scenario, or write it with --output and add 'calibration: FILE'.",
    .options = TAKES(COLLECTIVE) | TAKES(GPUS) | TAKES(HOLD_OUT) | TAKES(OUTPUT) | TAKES(JOBS) | TAKES(JSON),
    .run = calibrate,
};
