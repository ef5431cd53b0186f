/* What becomes of a communicator's senders while its operations are projected.
 *
 * Cuts and recovery mostly balance, so senders that stand still through a jump are as likely a state as any.
 * If those that the last window happened not to cut went on climbing, they would meet at rates that they
 * never reach together. They do climb in two cases: when the window ended with nobody being cut, and when it
 * left the slowest uncut, who after a deep cut can set the pace for hundreds of operations. That one lifts
 * the uncut senders that it reaches. */
#pragma once

#include "simcore/traffic.h"

/* Zeroed at the start. */
typedef struct {
    sim_ps entered_ps, left_ps; /* the latest window on the fabric */
    double step_ps_per_byte;    /* in the latest sample */
    sim_ps until_ps;            /* the end of the jump since */
    double bytes;               /* projected in it: operations' bytes times their steps */
} sender_history;

/* Before the pattern goes on the fabric: brings its senders across the jump, if there was one. */
void senders_cross_jump(sender_history *history, const sim_pattern *pattern, sim_traffic *traffic,
                        sim_ps now_ps);

/* The log of their mean target rate over the line rate. It shows a drift long before the operations' times
 * do. */
double senders_level(const sim_pattern *pattern, const sim_traffic *traffic);
