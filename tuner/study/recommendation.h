/* A finished study's advice, as exports and pushes need it. */
#pragma once

#include "tuner/study/study.h"

typedef struct {
    const scenario *model;
    int64_t study_id;
    int trial;              /* or THE_ADVICE */
    settings values, today; /* the latter as the study had them */
    bool is_change, is_confirmed;
    message caution;  /* about a trial that was chosen, or "" */
    message remedies; /* those that were applied, where that is known; or "" */
} recommendation;

enum { THE_ADVICE = -1 };

/* An unfinished study is bad input, and so is a trial that has not been confirmed. */
status recommendation_read(study *subject, int trial, recommendation *advised, message *why);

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

bool recommendation_changes(const recommendation *advised, setting_group group);

static inline bool recommendation_changes_setting(const recommendation *advised, setting_id id,
                                                  const char *job_name)
{
    return settings_for_job(&advised->values, id, job_name) !=
           settings_for_job(&advised->today, id, job_name);
}

/* "routing: spray and dynamic_th: -1": what changes on switches beside ECN, but for the settings of this
 * mask. */
message recommendation_by_hand(const recommendation *advised, unsigned written);
