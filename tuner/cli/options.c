#include "tuner/cli/options.h"

#include "common/threads.h"
#include "models/collectives/collectives.h"
#include "models/parsing/names.h"
#include "models/readers/device_settings/port_survey.h"
#include "tuner/export/export.h"
#include "tuner/measuring/measured_search.h"
#include "tuner/measuring/verify.h"
#include "tuner/result/places.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* JSON readers hold whole numbers exactly up to here. */
#define LARGEST_SEED ((INT64_C(1) << 53) - 1)

typedef struct {
    const char *name;
    const char *value_name; /* NULL for a flag */
    const char *help;
    const char *default_text;
    int64_t low, high;          /* of a number; both 0 for anything else */
    const char *const *choices; /* NULL-ended, or NULL */
} option;

static const char *const engine_names[] = {"fluid", "packet", NULL};

static const char *const fabric_type_names[] = {"leaf-spine", "rail", NULL};

static const option options[OPTION_COUNT] = {
    [OPTION_DB] = {"--db", "FILE", "the trial database", .default_text = "rocetune.db"},
    [OPTION_STUDY] = {"--study", "N", "which of its studies (default: the newest)", .low = 1,
                      .high = INT32_MAX},
    [OPTION_PREDICTOR] = {"--predictor", "N", "which of its predictors (default: the newest)", .low = 1,
                          .high = INT32_MAX},
    [OPTION_TRIAL] = {"--trial", "N", "a trial, in place of the advice", .low = 0, .high = MAX_TRIALS},
    [OPTION_MEASURED] = {"--measured", .help = "the best that 'tune --run' measured, in place of the advice"},
    [OPTION_STEP] = {"--step", "N", "which step of the advice", .low = 1, .high = MAX_STEPS},
    [OPTION_DONE] = {"--done", "N", "steps 1 to N are done", .low = 0, .high = MAX_STEPS},
    [OPTION_UNDO] = {"--undo", .help = "take the step back"},
    [OPTION_TODAY] = {"--today", .help = "today's settings, in place of the advice"},
    [OPTION_SCENARIO] = {"--scenario", "FILE",
                         .help = "today's settings from this scenario, without a study"},
    [OPTION_MODELLED_SCENARIO] = {"--scenario", "FILE",
                                  .help = "simulate its job, and compare that with the counters"},
    [OPTION_SET] =
        {"--set", "NAME=VALUE",
         .help = "change a setting or a key such as fabric.spines, or apply preset=NAME; may be repeated"},
    [OPTION_ENGINE] = {"--engine", "NAME", "the simulator", "fluid", .choices = engine_names},
    [OPTION_TRIALS] = {"--trials", "N", "the total of trials", .low = 1, .high = MAX_TRIALS},
    [OPTION_SEARCH] = {"--search", "NAME", "the optimiser", "bayes", .choices = search_names},
    [OPTION_BATCH] = {"--batch", "N",
                      "trials proposed together, in place of tune.batch; it changes the trials", .low = 1,
                      .high = MAX_BATCH},
    [OPTION_SEED] = {"--seed", "S", "the seed of all that is random", "1", .low = 0, .high = LARGEST_SEED},
    [OPTION_SEEDS] = {"--seeds", "N", "report the mean of seeds S to S+N-1 (default: 1)", .low = 1,
                      .high = 100000},
    [OPTION_TOLERANCE] =
        {"--tolerance", "F",
         .help = "the error allowed in iteration time, as in 1% or 0.01; 0 simulates everything\n"
                 "                       (default: tune.tolerance, or 1%)"},
    [OPTION_NO_GUARDS] = {"--no-guards",
                          .help = "tune for the scenario alone, whatever that does to other traffic"},
    [OPTION_WARM_START] = {"--warm-start",
                           .help = "first try the best of the database's earlier studies of this fabric"},
    [OPTION_JOBS] = {"--jobs", "J", "threads (default: one for each core); results do not depend on it",
                     .low = 1, .high = 4096},
    [OPTION_FORMAT] = {"--format", "NAME", "what to write", .choices = export_format_names},
    [OPTION_TIER] = {"--tier", "NAME", "for switches: whose thresholds", .choices = switch_tier_names},
    [OPTION_SPEED] = {"--speed", "RATE",
                      .help = "for switches: the ports' speed (default: the hosts', or the tier's slowest)"},
    [OPTION_PROFILE] = {"--profile", "NAME", .help = "for switches: the profile or policy to change"},
    [OPTION_QUEUE] = {"--queue", "N", "for switches: the RoCE queue, if it is not 3", .low = 0, .high = 15},
    [OPTION_WORKLOAD] = {"--workload", "NAME", .help = "which one, if there are several"},
    [OPTION_TYPE] = {"--type", "NAME", "the fabric's wiring", .choices = fabric_type_names},
    [OPTION_SERVERS] = {"--servers", "N", "how many servers", .low = 1, .high = FABRIC_MAX_NODES},
    [OPTION_GPUS_PER_SERVER] = {"--gpus-per-server", "N", "GPUs in each, with a NIC for every one", .low = 1,
                                .high = 1024},
    [OPTION_LINK] = {"--link", "RATE", .help = "the speed of each NIC, as in 400Gbps"},
    [OPTION_LEAVES] = {"--leaves", "N", "how many leaf switches", .low = 1, .high = FABRIC_MAX_NODES},
    [OPTION_SPINES] = {"--spines", "N", "how many spine switches", .low = 0, .high = FABRIC_MAX_NODES},
    [OPTION_KEY] = {"--key", "KEY=VALUE",
                    .help = "any other key, as in workload.sequence=8192; may be repeated"},
    [OPTION_COLLECTIVE] = {"--collective", "NAME", "for logs that do not say", .choices = collective_names},
    [OPTION_GPUS] = {"--gpus", "N", "for logs that do not say: how many ran", .low = 2,
                     .high = FABRIC_MAX_NODES},
    [OPTION_HOLD_OUT] = {"--hold-out", .help = "fit every other size, and test on the rest"},
    [OPTION_DIALECT] = {"--dialect", "NAME", "of a workload that could be in several",
                        .choices = dialect_names},
    [OPTION_PORT] = {"--port", "NAME", .help = "for settings: whose to take, if a file's ports differ"},
    [OPTION_INVENTORY] = {"--inventory", "FILE", .help = "the list of switches and hosts"},
    [OPTION_RUN] = {"--run", "COMMAND",
                    .help = "the benchmark: a shell command, which is run for each measurement"},
    [OPTION_ROUNDS] = {"--rounds", "N", "runs under each of the two settings (default: 8)", .low = 1,
                       .high = MOST_ROUNDS},
    [OPTION_MEASURED_TRIALS] = {"--measured-trials", "N", "trials on the cluster, with --run (default: 12)",
                                .low = 1, .high = MOST_MEASURED_TRIALS},
    [OPTION_TIMEOUT] = {"--timeout", "TIME", "for one run of the benchmark", .default_text = "1800s"},
    [OPTION_CHECK] = {"--check", .help = "only read, and exit with 1 if a device has drifted"},
    [OPTION_APPLY] = {"--apply", .help = "make the changes; without it, only read"},
    [OPTION_ONLY] = {"--only", "NAMES", .help = "some of the switches or hosts, as in leaf01,spine*"},
    [OPTION_SOAK] = {"--soak", "TIME", .help = "how long to wait after the first device, as in 300s"},
    [OPTION_HEALTH] = {"--health", "COMMAND",
                       .help = "a shell command that must succeed during that wait and at its end"},
    [OPTION_ACCEPT_DRIFT] = {"--accept-drift",
                             .help = "go on although devices differ from what the study took to be current"},
    [OPTION_PARALLEL] = {"--parallel", "N", "switches at a time", "16", .low = 1, .high = 256},
    [OPTION_UNCONFIRMED] = {"--unconfirmed", .help = "push advice that was not confirmed on packets"},
    [OPTION_OVERRIDE_WARNINGS] = {"--override-warnings",
                                  .help =
                                      "answer yes when NVUE asks to go on despite a warning or a failure"},
    [OPTION_OVERWRITE] = {"--overwrite", .help = "restore even values that someone else has changed"},
    [OPTION_OUTPUT] = {"--output", "FILE", .help = "where to write it"},
    [OPTION_TRACE] = {"--trace", "FILE", .help = "write the first seed's timeline, for Perfetto"},
    [OPTION_HTML] = {"--html", "FILE", .help = "write a page for the change review"},
    [OPTION_PLOT] = {"--plot", "FILE", .help = "also draw the gains, as SVG"},
    [OPTION_JSON] = {"--json", .help = "print JSON"},
    [OPTION_CSV] = {"--csv", .help = "print CSV"},
    [OPTION_HELP] = {"--help", .help = "print this"},
};

static bool takes(const command *chosen, int id)
{
    return id == OPTION_HELP || (chosen->options >> id & 1);
}

static status find_option(const command *chosen, const char *word, size_t length, option_id *found,
                          message *why)
{
    const char *names[OPTION_COUNT + 1] = {0};
    char name[40];
    text_format(name, sizeof name, "%.*s", (int)lesser((double)length, sizeof name), word);
    for (int id = 0, count = 0; id < OPTION_COUNT; id++) {
        *found = (option_id)id;
        if (!takes(chosen, id))
            continue;
        if (strcmp(name, options[id].name) == 0 || (id == OPTION_HELP && strcmp(word, "-h") == 0))
            return STATUS_OK;
        names[count++] = options[id].name;
    }
    const char *nearest = names_nearest(names, name);
    if (nearest)
        return BAD_INPUT(why, "%s has no option '%s'; did you mean '%s'?", chosen->name, name, nearest);
    return BAD_INPUT(why, "%s has no option '%s'; see 'rocetune %s --help'", chosen->name, name,
                     chosen->name);
}

status options_quantity(const arguments *given, option_id id, unit_kind unit, interval range, double *value,
                        message *why)
{
    if (!is_given(given, id) ||
        units_parse_within(given->text[id], unit, range.low, range.high, value, why) == STATUS_OK)
        return STATUS_OK;
    message_prepend(why, "%s: ", options[id].name);
    return STATUS_BAD_INPUT;
}

static status take_value(option_id id, const char *text, arguments *given, message *why)
{
    const option *about = &options[id];
    given->text[id] = text;
    if (about->choices) {
        int index;
        TRY(names_choose(about->choices, text, about->name + 2, &index, why));
        given->text[id] = about->choices[index];
    } else if (about->high > 0) {
        char *end;
        errno = 0;
        given->number[id] = strtoll(text, &end, 10);
        if (errno != 0 || end == text || *end || given->number[id] < about->low ||
            given->number[id] > about->high)
            return BAD_INPUT(why, "%s: expected a whole number from %lld to %lld, found '%.80s'", about->name,
                             (long long)about->low, (long long)about->high, text);
    } else if (id == OPTION_TOLERANCE) {
        return options_quantity(given, id, UNIT_FRACTION, (interval){0, MAX_TOLERANCE}, &given->tolerance,
                                why);
    } else if ((id == OPTION_SET || id == OPTION_KEY) &&
               !LIST_PUSH(&given->memory, &given->assignments, text)) {
        return OUT_OF_MEMORY(why);
    }
    return STATUS_OK;
}

/* "--name value" or "--name=value". Moves `at` to the last word that it used. */
static status take_option(const command *chosen, char *const *words, int *at, arguments *given, message *why)
{
    const char *word = words[*at], *equals = strchrnul(word, '=');
    option_id id;
    TRY(find_option(chosen, word, (size_t)(equals - word), &id, why));
    const option *about = &options[id];
    if (!about->value_name)
        return *equals ? BAD_INPUT(why, "%s takes no value", about->name) : take_value(id, "", given, why);
    const char *text = *equals ? equals + 1 : words[++*at];
    if (!text || !*text || (!*equals && strncmp(text, "--", 2) == 0))
        return BAD_INPUT(why, "expected %s %s", about->name, about->value_name);
    return take_value(id, text, given, why);
}

static status take_operand(const command *chosen, const char *word, arguments *given, message *why)
{
    if (chosen->operand && !given->operand)
        given->operand = word;
    else if (!chosen->more_operands)
        return BAD_INPUT(why, "unexpected '%.80s'; see 'rocetune %s --help'", word, chosen->name);
    else if (!LIST_PUSH(&given->memory, &given->more_operands, word))
        return OUT_OF_MEMORY(why);
    return STATUS_OK;
}

static message usage_of(const command *chosen)
{
    message usage;
    message_set(&usage, "rocetune %s", chosen->name);
    if (chosen->operand)
        message_append(&usage, " %s", chosen->operand);
    if (chosen->more_operands)
        message_append(&usage, chosen->operand ? " %s..." : " [%s]...", chosen->more_operands);
    return usage;
}

status options_parse(const command *chosen, char *const *words, arguments *given, message *why)
{
    *given = (arguments){0};
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (takes(chosen, (int)id) && options[id].default_text)
            TRY(take_value(id, options[id].default_text, given, why));
    bool options_ended = false;
    for (int at = 0; words[at] && !is_given(given, OPTION_HELP); at++) {
        if (!options_ended && strcmp(words[at], "--") == 0)
            options_ended = true;
        else if (!options_ended && words[at][0] == '-' && words[at][1])
            TRY(take_option(chosen, words, &at, given, why));
        else
            TRY(take_operand(chosen, words[at], given, why));
    }
    const bool lacks_operand =
        chosen->operand && (!given->operand || (chosen->more_operands && given->more_operands.count == 0));
    if (lacks_operand && !is_given(given, OPTION_HELP))
        return BAD_INPUT(why, "expected '%s'; see 'rocetune %s --help'", usage_of(chosen).text, chosen->name);
    if (is_given(given, OPTION_JSON) && is_given(given, OPTION_CSV))
        return BAD_INPUT(why, "expected --json or --csv, not both");
    return STATUS_OK;
}

void options_print_help(const command *chosen)
{
    printf("Usage: %s [OPTION]...\n\n%s\n\n", usage_of(chosen).text, chosen->description);
    for (const option *each = options; each < options + OPTION_COUNT; each++) {
        if (!takes(chosen, (int)(each - options)))
            continue;
        char usage[40];
        text_format(usage, sizeof usage, "%s %s", each->name, each->value_name ? each->value_name : "");
        printf("  %-20s %s", usage, chosen->help[each - options] ? chosen->help[each - options] : each->help);
        for (int i = 0; each->choices && each->choices[i]; i++)
            printf("%s%s",
                   i == 0       ? ": "
                   : i % 8 == 6 ? ",\n                       "
                                : ", ",
                   each->choices[i]);
        if (each->default_text)
            printf(" (default: %s)", each->default_text);
        putchar('\n');
    }
}

file_hints options_hints(const arguments *given)
{
    return (file_hints){.speaks = is_given(given, OPTION_DIALECT)
                                      ? (dialect)(1 + names_find(dialect_names, given->text[OPTION_DIALECT]))
                                      : DIALECT_UNKNOWN,
                        .port = given->text[OPTION_PORT],
                        .has_queue = is_given(given, OPTION_QUEUE),
                        .queue = (int)given->number[OPTION_QUEUE]};
}

worker_pool options_threads(const arguments *given)
{
    return pool_of_threads(is_given(given, OPTION_JOBS) ? (int)given->number[OPTION_JOBS]
                                                        : threads_core_count());
}

worker_pool options_workers(const arguments *given)
{
    return given->ranks ? *given->ranks : options_threads(given);
}

int options_queue(const arguments *given)
{
    return is_given(given, OPTION_QUEUE) ? (int)given->number[OPTION_QUEUE] : DEFAULT_ROCE_QUEUE;
}
