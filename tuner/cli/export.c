#include "tuner/cli/commands.h"

#include "models/parsing/names.h"
#include "tuner/cli/stored.h"
#include "tuner/cli/terminal.h"
#include "tuner/cli/trying.h"
#include "tuner/export/export.h"

static status write_export(const recommendation *advised, const arguments *given, arena *memory, message *why)
{
    warnings noticed = {.memory = memory};
    export_request request = {.advised = advised,
                              .steps_done = (int)given->number[OPTION_DONE],
                              .tier = is_given(given, OPTION_TIER)
                                          ? 1 + names_find(switch_tier_names, given->text[OPTION_TIER])
                                          : 0,
                              .profile = given->text[OPTION_PROFILE],
                              .queue = options_queue(given),
                              .workload = given->text[OPTION_WORKLOAD],
                              .noticed = &noticed,
                              .stream = stdout};
    TRY(options_quantity(given, OPTION_SPEED, UNIT_RATE, (interval){FABRIC_MIN_BPS, FABRIC_MAX_BPS},
                         &request.speed_bps, why));
    TRY(export_advice(given->text[OPTION_FORMAT], &request, why));
    terminal_warn(&noticed);
    return STATUS_OK;
}

static status export_study(study *subject, const arguments *given, message *why)
{
    recommendation advised;
    TRY(chosen_advice(subject, given, export_place(given->text[OPTION_FORMAT]), &advised, why));
    return write_export(&advised, given, &subject->memory, why);
}

static status export_scenario(const scenario *model, const arguments *given, arena *memory, message *why)
{
    const recommendation today = recommendation_of_today(model);
    terminal_warn(&model->noticed);
    return write_export(&today, given, memory, why);
}

static status export(const arguments *given, message *why)
{
    const bool is_today = is_given(given, OPTION_TODAY) || is_given(given, OPTION_SCENARIO);
    if (!is_given(given, OPTION_FORMAT))
        return BAD_INPUT(why, "expected --format NAME; 'rocetune export --help' lists them");
    if (is_today &&
        (is_given(given, OPTION_TRIAL) || is_given(given, OPTION_STEP) || is_given(given, OPTION_UNDO)))
        return BAD_INPUT(why, "today's settings have no --trial, --step or --undo");
    if (!is_given(given, OPTION_SCENARIO))
        return with_study(given, DB_READ, export_study, why);
    arguments with_operand = *given;
    with_operand.operand = given->text[OPTION_SCENARIO];
    return with_scenario(&with_operand, export_scenario, why);
}

const command export_command = {
    .name = "export",
    .summary = "write the advice for NICs, switches, the job or ns-3",
    .description =
        "Prints a step of the advice as a script for NICs (sysfs, debugfs, mlxconfig), as configuration for\n"
        "switches (sonic-patch, ecnconfig, nvue, eos, nxos), or as variables for the job. The other formats have\n"
        "all steps.",
    .options = TAKES(DB) | STEP_OPTIONS | TAKES(TODAY) | TAKES(SCENARIO) | TAKES(FORMAT) | TAKES(TIER) |
               TAKES(SPEED) | TAKES(PROFILE) | TAKES(QUEUE) | TAKES(WORKLOAD),
    .help = {[OPTION_STEP] =
                 "which step of the advice (default: the next for the format's place, or else all)"},
    .run = export,
};
