/* The counters of an inventory's switches, as a file that diagnose takes. */
#include "tuner/cli/commands.h"

#include "tuner/cli/output_file.h"
#include "tuner/cli/stored.h"
#include "tuner/cli/terminal.h"
#include "tuner/diagnose/switch_counters.h"

#include <ctype.h>

#define HEADER "# Counters of switches, for rocetune diagnose\n"

typedef struct {
    const inventory *listed;
    switch_snapshot *taken;
} fleet_snapshot;

/* A prompt names each switch, since a heading would lose words such as "roce" from its name. */
static status write_snapshot(FILE *stream, const void *context, message *why)
{
    const fleet_snapshot *all = context;
    TRY(output_text(stream, HEADER, why));
    for (int i = 0; i < all->listed->count; i++) {
        if (!all->taken[i].text)
            continue;
        for (const char *c = all->listed->switches[i].name; *c; c++)
            (void)fputc(isalnum((unsigned char)*c) || *c == '.' || *c == '_' ? *c : '-', stream);
        (void)fprintf(stream, "#\n%s", all->taken[i].text);
    }
    return ferror(stream) ? FAIL(STATUS_FAILED, why, "cannot write the snapshot") : STATUS_OK;
}

/* The moment cannot be had again, so what some switches gave is kept although others failed. */
static status take(const fleet_snapshot *all, const arguments *given, message *why)
{
    const char *output = is_given(given, OPTION_OUTPUT) ? given->text[OPTION_OUTPUT] : "-";
    const int count = all->listed->count;
    int read_count = 0;
    TRY(output_check(output, HEADER, why));
    TRY(switch_counters_take(all->listed, (int)given->number[OPTION_PARALLEL], terminal_interrupted(),
                             all->taken, why));
    for (int i = 0; i < count; i++) {
        read_count += all->taken[i].text != NULL;
        if (*all->taken[i].problem.text)
            terminal_say("%s: %s", all->listed->switches[i].name, all->taken[i].problem.text);
    }
    if (read_count == 0)
        return FAIL(STATUS_FAILED, why, "no switch gave its counters");
    TRY(output_write(output, HEADER, write_snapshot, all, why));
    return read_count == count
               ? STATUS_OK
               : FAIL(STATUS_FAILED, why, "the snapshot has only %d of the %d switches", read_count, count);
}

static status run(const arguments *given, message *why)
{
    inventory listed;
    fleet_snapshot all = {&listed, NULL};
    status code = chosen_inventory(given, &listed, why);
    if (code == STATUS_OK) {
        all.taken = ARENA_NEW(&listed.memory, switch_snapshot, listed.count);
        code = all.taken ? take(&all, given, why) : OUT_OF_MEMORY(why);
    }
    for (int i = 0; all.taken && i < listed.count; i++)
        arena_release(&all.taken[i].memory);
    inventory_release(&listed);
    return code;
}

const command snapshot_command = {
    .name = "snapshot",
    .summary = "read the counters of switches, for diagnose",
    .description =
        "Reads the PFC, ECN and queue counters of every switch of the inventory, and changes nothing. Take one snapshot\n"
        "while a job runs and another a minute later, and give both to 'rocetune diagnose'.",
    .options = TAKES(INVENTORY) | TAKES(ONLY) | TAKES(PARALLEL) | TAKES(OUTPUT),
    .run = run,
};
