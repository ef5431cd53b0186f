/* A finished study's advice, as exports and pushes need it. */
#pragma once

#include "tuner/result/places.h"
#include "tuner/study/study.h"

typedef struct {
    const scenario *model;
    int64_t study_id;        /* or 0 without a study */
    int trial;               /* or THE_ADVICE, TODAY or MEASURED */
    settings values, before; /* to set, and those that they replace */
    bool is_change, is_confirmed;
    double gain;      /* that was simulated, for all steps together */
    message caution;  /* about a trial that was chosen, or "" */
    message remedies; /* those that were applied, where that is known; or "" */

    /* A chosen trial has no steps, and nor has the advice of an earlier release. */
    int step_count;
    place_id places[MAX_STEPS];
    settings stages[1 + MAX_STEPS]; /* today's, and after each step */
    double step_gains[MAX_STEPS];   /* each over the step before; NaN if it is not known */
    int step;                       /* that it was narrowed to, from 1; or 0 */
    bool is_undoing;
} recommendation;

enum { THE_ADVICE = -1, TODAY = -2, MEASURED = -3 /* the best of the latest `tune --run` */ };

/* An unfinished study has no advice, and a trial must have been confirmed. */
status recommendation_read(study *subject, int trial, recommendation *advised, message *why);

recommendation recommendation_of_today(const scenario *model);

typedef struct {
    place_id where; /* or PLACE_COUNT for any */
    int step;       /* 0 for the first in that place that is not done; for any place, for all steps */
    int done;
    bool is_undoing;
    bool takes_nics_too; /* beside that place */
} step_choice;

status recommendation_narrow(recommendation *advised, step_choice chosen, message *why);

/* Gives settings that have no steps one for each place that they change. */
void recommendation_stage(recommendation *advised);

/* What was simulated between two stages, or NaN. */
double recommendation_gain(const recommendation *advised, int from, int to);

/* "step 1 (the job) and step 2 (the NICs)": those of `first` to `last` that exist; or "". */
message recommendation_name_steps(const recommendation *advised, int first, int last);

/* Those that must come before the chosen one, and are not done. */
static inline message recommendation_missing_steps(const recommendation *advised, int done)
{
    return recommendation_name_steps(advised, done + 1, advised->is_undoing ? 0 : advised->step - 1);
}

/* The class of ports that a tier and a speed pick out; either may be 0. With neither, it is the leaves' ports
 * at the hosts' speed; with a tier alone, its slowest; with a speed alone, the lowest tier that has it. */
status recommendation_ports(const recommendation *advised, int tier, double speed_bps, port_class *ports,
                            message *why);

/* "100Gbps leaf ports". */
setting_text port_class_text(port_class ports);

/* The marking of these ports. It is refused unless switches can hold it exactly. */
status recommendation_marking(const recommendation *advised, port_class ports, dcqcn_marking *marking,
                              message *why);

/* Ports of this tier (or of any, for 0) that are advised another marking than `ports`; or NULL. */
const port_class *recommendation_other_ports(const recommendation *advised, int tier, port_class ports);

static inline bool recommendation_changes(const recommendation *advised, place_id where)
{
    return settings_differ_in(&advised->values, &advised->before, where);
}

bool recommendation_changes_marking(const recommendation *advised, port_class ports);

/* Of any ports. */
bool recommendation_changes_ecn(const recommendation *advised);

static inline bool recommendation_changes_setting(const recommendation *advised, setting_id id,
                                                  const char *job_name)
{
    return settings_for_job(&advised->values, id, job_name) !=
           settings_for_job(&advised->before, id, job_name);
}

/* "routing: spray and dynamic_th: -1": what changes on switches beside ECN, but for the settings of this
 * mask. */
message recommendation_by_hand(const recommendation *advised, unsigned written);
