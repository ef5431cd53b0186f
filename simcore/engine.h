/* What an engine does for the runtime: it moves the bytes posted to queue pairs, and puts each message's
 * completion on the agenda. It lives in the traffic's arena, which also tells when memory ran out. */
#pragma once

#include "simcore/traffic.h"

/* Bytes of one queue pair that wait at one port of its route. */
typedef struct {
    int pair, hop;
    double bytes;
} sim_backlog;

/* With the traffic itself, all that an engine needs to go on from where another stopped. For each pair the
 * backlogs add up to what was sent and not delivered. */
typedef LIST_OF(sim_backlog) sim_backlogs;

struct sim_engine {
    const char *name;

    /* An engine that goes on from `now_ps`, with the bytes that the traffic has posted and these queued. */
    void *(*load)(sim_traffic *traffic, sim_ps now_ps, const sim_backlogs *backlogs);

    /* More bytes were posted to the pair. */
    void (*start)(void *engine, int pair, sim_ps now_ps);

    /* Runs until the agenda's first event is due, there is nothing left to move, or the traffic's stop_bytes
     * is reached. In the last case it sets `stopped_ps` to the time. */
    status (*advance)(void *engine, sim_ps *stopped_ps, message *why);

    /* The pair's running total, for observers. */
    double (*sent_bytes)(const void *engine, int pair, sim_ps now_ps);

    /* Brings the traffic up to the time where `advance` stopped, and lists the queues. It ends the engine. */
    void (*save)(void *engine, sim_ps now_ps, sim_backlogs *backlogs);
};
