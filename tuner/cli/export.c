#include "tuner/cli/commands.h"

#include "models/readers/names.h"
#include "tuner/cli/stored.h"
#include "tuner/cli/terminal.h"
#include "tuner/export/export.h"

static status export_study(study *subject, const arguments *given, message *why)
{
    recommendation advised;
    warnings noticed = {.memory = &subject->memory};
    export_request request = {.advised = &advised,
                              .tier = is_given(given, OPTION_TIER)
                                          ? 1 + names_find(switch_tier_names, given->text[OPTION_TIER])
                                          : 0,
                              .profile = given->text[OPTION_PROFILE],
                              .queue = (int)given->number[OPTION_QUEUE],
                              .workload = given->text[OPTION_WORKLOAD],
                              .noticed = &noticed};
    if (is_given(given, OPTION_SPEED) &&
        units_parse_within(given->text[OPTION_SPEED], UNIT_RATE, FABRIC_MIN_BPS, FABRIC_MAX_BPS,
                           &request.speed_bps, why) != STATUS_OK) {
        message_prepend(why, "--speed: ");
        return STATUS_BAD_INPUT;
    }
    TRY(chosen_advice(subject, given, &advised, why));
    TRY(export_advice(given->text[OPTION_FORMAT], &request, why));
    terminal_warn(&noticed);
    return STATUS_OK;
}

static status export(const arguments *given, message *why)
{
    if (!is_given(given, OPTION_FORMAT))
        return BAD_INPUT(why, "expected --format NAME; 'rocetune export --help' lists them");
    return with_study(given, DB_READ, export_study, why);
}

const command export_command = {
    .name = "export",
    .summary = "write the advice for NICs, switches, the job or ns-3",
    .description =
        "Prints the recommended settings as a script for NICs (sysfs, debugfs, mlxconfig), as configuration for\n"
        "switches (sonic-patch, nvue, eos, nxos), as variables for the job, or for another simulation.",
    .options = TAKES(DB) | TAKES(STUDY) | TAKES(TRIAL) | TAKES(FORMAT) | TAKES(TIER) | TAKES(SPEED) |
               TAKES(PROFILE) | TAKES(QUEUE) | TAKES(WORKLOAD),
    .run = export,
};
