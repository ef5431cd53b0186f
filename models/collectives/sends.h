/* Collectives that consist of sends. With PXN a send first crosses NVLink to the NIC that is on its
 * receiver's rail, so the senders of one server share a connection to each receiver. */
#pragma once

#include "models/collectives/collective.h"

/* How tokens go to the ranks that hold their experts. */
typedef struct {
    const double *loads; /* [size] each member's share of every buffer, or NULL for an even one */
    int copies;       /* 0, or the buffer holds each token so many times, and it goes once to each server */
    int most_servers; /* that those copies may go to, or 0 */
} token_routing;

/* The way back uses the same connections. */
status collective_all_to_all(const job_site *site, rank_groups groups, token_routing routing,
                             collective *there, collective *back, message *why);

status collective_send_to_next(const job_site *site, const located_groups *groups, collective *built,
                               message *why);

/* Each of the ranks sends its buffer to the one `distance` further on, in communicators of so many. */
status collective_shift(const job_site *site, int first, int count, int distance, int ranks,
                        collective *shift, message *why);
