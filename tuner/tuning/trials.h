/* A study's trials in memory: their settings as points of the search space, and what is believed of them. */
#pragma once

#include "tuner/tuning/plan.h"
#include "tuner/tuning/toll.h"

enum { MOST_WARM_TRIALS = 8 };

/* The trials after trial 0 that are carried over from earlier studies. */
typedef struct {
    int count;
    double points[MOST_WARM_TRIALS][SEARCH_MAX_DIMENSIONS];
    int64_t sources[MOST_WARM_TRIALS]; /* those studies */
} warm_trials;

typedef struct {
    const scenario *model;
    search_space space;
    int count;
    double *values;            /* [count][dimensions] of the varied settings */
    double *points;            /* [count][dimensions] the same in the unit cube */
    search_score *fluid;       /* [count] as simulated */
    search_score *believed;    /* [count] what the packet engine would probably say */
    search_score *first_steps; /* [count] each with today's switches; the objective is NaN if untried */
    bool *keeps_limits;        /* [count] on the fluid engine, whatever the guards say */
    unsigned *broken_guards;   /* [count] a bit for each */
    guard_toll toll;
    warm_trials warm;

    /* The trials that were checked on packets, and by how much that differed. */
    int checked_count;
    int checked[CHECKPOINT_COUNT * MAX_CHECKED];
    search_score surprises[CHECKPOINT_COUNT * MAX_CHECKED];
} trial_set;

status trials_open(const scenario *model, int capacity, arena *memory, trial_set *trials, message *why);

settings trials_settings_at(const trial_set *trials, const double *point);
settings trials_settings_of(const trial_set *trials, int number);
void trials_locate(const trial_set *trials, const settings *values, double *point);
void trials_place(trial_set *trials, int number, const settings *values);

static inline double *trials_point(const trial_set *trials, int number)
{
    return trials->points + (size_t)number * (size_t)trials->space.dimensions;
}

/* Notes what the fluid engine made of a trial, guards and all. */
void trials_note(trial_set *trials, int number, const comparison *result, search_score first_step);

/* Notes what the packet engine made of a trial. */
void trials_note_check(trial_set *trials, int number, search_score on_packets);

/* Sets what is believed of the trials from `first` on: their scores, plus a regression of the surprises. */
status trials_believe(trial_set *trials, int first, message *why);

/* By what is believed, among those that keep the limits; or else 0. */
int trials_fastest(const trial_set *trials);

/* Settings that gain and are a little over a limit may yet be made safe, so they go before those that gain
 * nothing. A gain is needed unless today's settings break a limit. */
search_score score_for_picking(search_score score, bool needs_gain);

/* Picks up to `wanted` promising trials that are unlike each other, some with room to spare under the limits.
 * Trial 0 is never one. Returns how many. */
int trials_pick(const trial_set *trials, bool unchecked_only, int wanted, int *numbers);
