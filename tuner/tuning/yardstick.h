/* The current settings on one stage's seeds, and other settings held against them. */
#pragma once

#include "tuner/tuning/stage.h"

typedef struct {
    char name[32];
    int trial;       /* or -1 for a baseline */
    bool is_allowed; /* to be advised */
    sample taken;
    comparison versus_current;
    search_score first_step; /* with today's switches, if screening has tried that */
} entrant;

typedef struct {
    stage_context *owner;
    assay how;
    assay guarding[GUARD_KIND_COUNT]; /* without seeds for guards that this stage leaves out */
    entrant current;
    arena *memory; /* for the entrants' runs */
} yardstick;

/* It fails if the current settings stall. */
status yardstick_open(stage_context *self, const assay *how, const char *activity, yardstick *against,
                      message *why);

/* Simulates the scenario's own jobs under each entrant's settings. */
status yardstick_measure(const yardstick *against, entrant *field, int count, message *why);

/* Simulates the guards too, and takes them into each one's comparison. */
status yardstick_guard(const yardstick *against, entrant *field, int count, message *why);

/* The runs behind that: the current settings' into samples[0], and each entrant's after it. */
status yardstick_sample_guards(const yardstick *against, guard_kind kind, const entrant *field, int count,
                               sample *samples, arena *memory, message *why);
