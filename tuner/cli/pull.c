/* Today's thresholds, read from the switches themselves, as a table that settings.from takes. */
#include "tuner/cli/commands.h"

#include "tuner/cli/output_file.h"
#include "tuner/cli/stored.h"
#include "tuner/cli/terminal.h"
#include "tuner/fleet/fleet.h"
#include "tuner/fleet/push.h"
#include "tuner/text/layout.h"

#include <math.h>

#define HEADER "switch,tier,speed,profile,kmin,kmax,pmax\n"

/* A unit that the driver cannot convert, such as segments, is left to the scenario. */
static const char *threshold_text(const profile *values, ecn_value_id id, unit_text *room)
{
    *room = units_exact(values->ecn[id].number, UNIT_COUNT);
    return values->ecn[ECN_MARKS].number == 0 ? "off"
           : isnan(values->ecn[id].number)    ? values->ecn[id].text
                                              : room->text;
}

static void write_row(FILE *stream, const fleet_switch *one, int index)
{
    const listed_switch *listed = one->listed;
    const profile *values = &one->held.of[index];
    const double speed_bps = listed->groups[listed->groups[0].profile ? index : 0].speed_bps;
    unit_text room;
    write_csv_text(stream, "", listed->name);
    write_csv_text(stream, ",", listed->tier > 0 ? switch_tier_names[listed->tier - 1] : "");
    write_csv_text(stream, ",", speed_bps > 0 ? units_exact(speed_bps, UNIT_RATE).text : "");
    write_csv_text(stream, ",", values->name);
    write_csv_text(stream, ",", threshold_text(values, ECN_KMIN, &room));
    write_csv_text(stream, ",", threshold_text(values, ECN_KMAX, &room));
    (void)fprintf(stream, ",%.0f%%\n", values->ecn[ECN_PMAX].number);
}

static status write_table(FILE *stream, const void *context, message *why)
{
    const fleet *all = context;
    TRY(output_text(stream, HEADER, why));
    for (const fleet_switch *one = all->switches; one < all->switches + all->count; one++)
        for (int p = 0; p < one->held.count; p++)
            write_row(stream, one, p);
    return ferror(stream) ? FAIL(STATUS_FAILED, why, "cannot write the table") : STATUS_OK;
}

static status pull_fleet(fleet *all, const inventory *listed, const char *output, message *why)
{
    TRY(output_check(output, HEADER, why));
    for (const listed_switch *each = listed->switches; each < listed->switches + listed->count; each++)
        for (int g = 0; each->driver->has_fill_levels && g < each->group_count; g++)
            if (each->groups[g].buffer_bytes == 0)
                return BAD_NODE(
                    each->source, why,
                    "%s has its thresholds in percent of the queue's buffer; expected queue_buffer",
                    each->driver->name);
    TRY(fleet_open(all, listed, why));
    const status code = fleet_read(all, why);
    for (const fleet_switch *one = all->switches; one < all->switches + all->count; one++)
        if (*one->problem.text || *one->link.remark.text)
            terminal_say("%s: %s", one->listed->name,
                         *one->problem.text ? one->problem.text : one->link.remark.text);
    TRY(code);
    return output_write(output, HEADER, write_table, all, why);
}

static status pull(const arguments *given, message *why)
{
    inventory listed;
    fleet all = {.cancel = terminal_interrupted(), .thread_count = (int)given->number[OPTION_PARALLEL]};
    status code = chosen_inventory(given, &listed, why);
    if (code == STATUS_OK)
        code =
            pull_fleet(&all, &listed, is_given(given, OPTION_OUTPUT) ? given->text[OPTION_OUTPUT] : "-", why);
    fleet_release(&all);
    inventory_release(&listed);
    return code;
}

const command pull_command = {
    .name = "pull",
    .summary = "read today's ECN thresholds from switches",
    .description =
        "Reads every switch of the inventory, and changes nothing. It writes a table of their thresholds, which\n"
        "'rocetune init' and a scenario's settings.from take.",
    .options = TAKES(INVENTORY) | TAKES(ONLY) | TAKES(PARALLEL) | TAKES(OUTPUT),
    .run = pull,
};
