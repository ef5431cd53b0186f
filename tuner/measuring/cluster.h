/* The real devices, borrowed for an experiment. They move by pushes, and go back by the journal.
 *
 * A push or a rollback here is never cancelled, since the shortest way to a known fleet is to let it end. */
#pragma once

#include "tuner/fleet/fleet.h"
#include "tuner/study/recommendation.h"

typedef struct {
    study *subject;
    const inventory *listed;
    int thread_count;
    bool overrides_warnings, accepts_drift;

    bool moves_switches, moves_nics; /* other devices are not contacted */
    bool is_borrowed, may_have_moved;
    int64_t last_kept_entry;
    warnings problems;  /* a line for each device that could not be read or changed */
    warnings unsettled; /* likewise, that the latest rollback failed on or left in doubt */
} cluster;

/* The caller has set the first group of fields, and zeroed the rest. */

/* Notes that the experiment may go from the one to the other, and refuses values that devices cannot hold. */
status cluster_plan(cluster *site, const settings *from, const settings *to, message *why);

/* First undoes what an experiment that was killed has left. */
status cluster_borrow(cluster *site, message *why);

/* If they do not hold these settings, `difference` says how; else it is "". */
status cluster_compare(cluster *site, const settings *values, message *difference, message *why);

/* From where they were found, which is stages[from], through each stage to stages[to]. */
status cluster_move(cluster *site, const settings *stages, int from, int to, message *why);

/* To where they were found. */
status cluster_restore(cluster *site, message *why);

/* Restores them and ends the loan. It passes on how the experiment ended, and adds to a failure's message
 * where that leaves the devices. */
status cluster_return(cluster *site, status ending, message *why);
