/* The command line: one table of options, which both parsing and help read. */
#pragma once

#include "models/readers/reading.h"
#include "tuner/runs/worker_pool.h"

#include <stdint.h>
#include <stdio.h>

typedef enum {
    OPTION_DB,
    OPTION_STUDY,
    OPTION_PREDICTOR,
    OPTION_TRIAL,
    OPTION_MEASURED,
    OPTION_STEP,
    OPTION_DONE,
    OPTION_UNDO,
    OPTION_TODAY,
    OPTION_SCENARIO,
    OPTION_MODELLED_SCENARIO,
    OPTION_SET,
    OPTION_ENGINE,
    OPTION_TRIALS,
    OPTION_SEARCH,
    OPTION_BATCH,
    OPTION_SEED,
    OPTION_SEEDS,
    OPTION_TOLERANCE,
    OPTION_NO_GUARDS,
    OPTION_WARM_START,
    OPTION_JOBS,
    OPTION_FORMAT,
    OPTION_TIER,
    OPTION_SPEED,
    OPTION_PROFILE,
    OPTION_QUEUE,
    OPTION_WORKLOAD,
    OPTION_TYPE,
    OPTION_SERVERS,
    OPTION_GPUS_PER_SERVER,
    OPTION_LINK,
    OPTION_LEAVES,
    OPTION_SPINES,
    OPTION_KEY,
    OPTION_COLLECTIVE,
    OPTION_GPUS,
    OPTION_HOLD_OUT,
    OPTION_DIALECT,
    OPTION_PORT,
    OPTION_INVENTORY,
    OPTION_RUN,
    OPTION_ROUNDS,
    OPTION_MEASURED_TRIALS,
    OPTION_TIMEOUT,
    OPTION_APPLY,
    OPTION_CHECK,
    OPTION_ONLY,
    OPTION_SOAK,
    OPTION_HEALTH,
    OPTION_ACCEPT_DRIFT,
    OPTION_PARALLEL,
    OPTION_UNCONFIRMED,
    OPTION_OVERRIDE_WARNINGS,
    OPTION_OVERWRITE,
    OPTION_OUTPUT,
    OPTION_TRACE,
    OPTION_HTML,
    OPTION_PLOT,
    OPTION_JSON,
    OPTION_CSV,
    OPTION_HELP,
    OPTION_COUNT
} option_id;

_Static_assert(OPTION_COUNT <= 64, "a command's options are the bits of one word");

#define TAKES(name) (UINT64_C(1) << OPTION_##name)

typedef struct {
    const char *operand;
    LIST_OF(const char *) more_operands;
    const char *text[OPTION_COUNT]; /* NULL if it is absent and has no default; "" for a flag that is given */
    int64_t number[OPTION_COUNT];   /* of numeric options; 0 likewise */
    double tolerance;
    LIST_OF(const char *) assignments; /* every --set, or every --key */
    const worker_pool *ranks;          /* under MPI; else NULL */
    arena memory;
} arguments;

typedef struct {
    const char *name;
    const char *operand;       /* its name in help, or NULL if there is none */
    const char *more_operands; /* likewise, of one or more that follow it; without it, of any number */
    const char *summary, *description;
    uint64_t options;
    const char *help[OPTION_COUNT]; /* of shared options whose meaning or default is its own */
    status (*run)(const arguments *given, message *why);
} command;

/* `words` follow the command's name and end with NULL. The caller releases given->memory. */
status options_parse(const command *chosen, char *const *words, arguments *given, message *why);

void options_print_help(const command *chosen);

static inline bool is_given(const arguments *given, option_id id)
{
    return given->text[id] != NULL;
}

/* Leaves the value as it is if the option is absent. */
status options_quantity(const arguments *given, option_id id, unit_kind unit, interval range, double *value,
                        message *why);

/* From --dialect, --port and --queue. */
file_hints options_hints(const arguments *given);

/* --jobs threads, or else one for each core. */
worker_pool options_threads(const arguments *given);

/* The MPI ranks, or else those threads. */
worker_pool options_workers(const arguments *given);

int options_queue(const arguments *given);
