/* What one run's counters say for each cause of delay: whether it is worth a simulation, and where it is. */
#pragma once

#include "models/evaluation/evaluate.h"
#include "models/evaluation/relief.h"

enum { NAMED_LINKS = 8 };

typedef struct {
    bool is_suspect;
    int link_count, all_link_count; /* those that are named, the worst first; and how many there are */
    link_ends links[NAMED_LINKS];
    int worst_port; /* or -1 */
    double ratio; /* of oversubscription; or the worst slow link's due speed over its own, 0 if it is down */
} evidence;

typedef struct {
    const scenario *model;
    const job *work;
    evaluation outcome;
    const sim_port_counters *counters; /* [port_count] */
} observed_run;

status evidence_gather(const observed_run *run, evidence found[CAUSE_COUNT], message *why);

static inline double busy_ps(const sim_network *network, const sim_port_counters *counters, int port)
{
    return counters[port].wire_bytes / network->ports[port].bytes_per_ps;
}

/* The indices of up to `most` values, falling, that are above 0 and at least this share of the largest.
 * Returns how many. */
int pick_largest(const double *values, int count, int most, double least_share, int *order);
