/* The state that the runtime and both engines share: queue pairs, their messages and the CNPs on their way
 * back. Since it lives outside the engines, one can take over from the other in mid-run.
 *
 * A queue pair is a stream of wire bytes, headers included, and all its byte counts are running totals. */
#pragma once

#include "simcore/agenda.h"
#include "simcore/result.h"
#include "simcore/setup.h"

/* First-in, first-out chains of notes, from one pool. Note 0 ends every chain and lies at
 * SIM_NEVER, so a zeroed chain is empty and never due. */
typedef struct {
    int64_t position; /* a message's last byte, or a CNP's arrival time */
    int next;
    int completion; /* a message's */
} traffic_note;

/* Messages whose sender hears of them as one, when the last has ended. */
typedef struct {
    int64_t tag;
    sim_ps known_ps; /* of the latest so far */
    int late_ps;     /* by which they were posted late, and so end late */
    int left;        /* of the messages; or, while it is free, 1 + the next free one */
} traffic_completion;

typedef struct {
    int first, last;
} traffic_chain;

typedef struct {
    const sim_route *route;
    dcqcn_sender sender;
    const dcqcn_rules *rules, *receiver_rules;
    double posted_bytes, delivered_bytes;
    double completed_bytes; /* where the oldest message begins */
    double window_bytes;
    sim_ps forward_ps, return_ps; /* latency without queues: of a packet once sent, and of its answer */
    sim_ps last_cnp_ps;           /* when the receiver sent, or will send, its latest CNP */
    sim_ps last_mark_ps;          /* of a first strand: the latest that any strand has seen */
    sim_ps sender_ps;             /* the latest CNP or timer that the sender has acted on */
    sim_ps sent_until_ps;         /* when it had sent its latest complete message, had that begun on time */
    traffic_chain messages, cnps;
    int free_note;   /* it keeps those that it has used, so that senders can run on several threads */
    bool is_renewed; /* until the engine has forgotten its pacing */
} traffic_pair;

enum { TRAFFIC_MESSAGE_DONE }; /* the kind of event that engines put on the agenda, with the message's tag */

typedef struct {
    const sim_setup *setup;
    arena *memory;
    sim_result *result;
    sim_agenda agenda;
    traffic_pair *pairs; /* [route_count] */
    LIST_OF(traffic_note) notes;
    LIST_OF(traffic_completion) completions;
    int free_completion;    /* 1 + its index, or 0 */
    double delivered_bytes; /* by all pairs */
    double projected_bytes; /* that were left out */
    double told_bytes;      /* of both kinds, when the listener last heard */
    sim_ps late_ps;         /* by which what is posted now comes late, since a long step hid its cause */
    double stop_bytes;      /* engines hand back control when delivered_bytes reaches this */

    sim_ps observe_ps; /* when the observer next wants a look; SIM_NEVER if there is none */
    void (*observe)(void *observer, sim_ps now_ps);
    void *observer;

    /* How long what joins a switch port's queue now would wait there. The running engine sets both. */
    double (*queue_wait_ps)(const void *engine, int port, sim_ps now_ps);
    const void *engine;
} sim_traffic;

/* For each queue pair of each transfer of the pattern. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declared
#define FOR_EACH_ROUTE(setup, pattern, transfer, r)                                        \
    for (const sim_transfer *transfer = (pattern)->transfers;                              \
         (transfer) < (pattern)->transfers + (pattern)->transfer_count; (transfer)++)      \
        for (int r = (setup)->connections[(transfer)->connection].first_route,             \
                 r##_end = (r) + (setup)->connections[(transfer)->connection].route_count; \
             (r) < r##_end; (r)++)
// NOLINTEND(bugprone-macro-parentheses)

static inline void traffic_pass_time(const sim_traffic *traffic, sim_ps now_ps)
{
    if (now_ps >= traffic->observe_ps)
        traffic->observe(traffic->observer, now_ps);
}

static inline sim_ps traffic_round_trip_ps(const traffic_pair *pair)
{
    return pair->forward_ps + pair->return_ps;
}

/* Makes the queue pairs. When memory runs out, here and below, the arena says so. */
void traffic_open(sim_traffic *traffic);

/* All that the pair has sent must have been delivered. */
void traffic_reroute(const sim_traffic *traffic, traffic_pair *pair, const sim_route *path);

/* If it is idle, its sender starts afresh, as that of a new queue pair would. */
void traffic_renew(sim_traffic *traffic, traffic_pair *pair);

/* The whole queue pair's cap, or 0 for none. */
void traffic_set_window(traffic_pair *pair, double window_bytes);

/* The tag goes on the agenda once so many messages with the returned completion have ended. It is -1 if
 * memory ran out, and such messages are not posted. */
int traffic_expect(sim_traffic *traffic, int message_count, int64_t tag);
void traffic_post(sim_traffic *traffic, traffic_pair *pair, int64_t wire_bytes, int completion,
                  sim_ps now_ps);

/* The delivered_bytes at which the oldest message is complete. There must be one. */
static inline double traffic_message_end_bytes(const sim_traffic *traffic, const traffic_pair *pair)
{
    return (double)traffic->notes.items[pair->messages.first].position;
}

static inline bool traffic_message_arrived(const sim_traffic *traffic, const traffic_pair *pair)
{
    return pair->messages.first && pair->delivered_bytes >= traffic_message_end_bytes(traffic, pair);
}

/* Retires the oldest message; its sender learns of it at `known_ps`. */
void traffic_complete_message(sim_traffic *traffic, traffic_pair *pair, sim_ps known_ps);

/* The receiver sees a marked packet at `at_ps`. The CNP goes to all the strands of a sprayed pair. In the
 * ports' counters, the packet stands for `mark_count` and its CNP, if it gets one, for `cnp_count`. */
void traffic_see_mark(sim_traffic *traffic, traffic_pair *pair, sim_ps at_ps, double mark_count,
                      double cnp_count);

/* The next CNP or timer at the pair's sender, or SIM_NEVER. */
static inline sim_ps traffic_sender_due_ps(const sim_traffic *traffic, const traffic_pair *pair)
{
    return sim_earlier(traffic->notes.items[pair->cnps.first].position, dcqcn_next_timer_ps(&pair->sender));
}

/* Applies the CNPs and timers up to `until_ps`, and returns the bytes that the rate allowed since `from_ps`.
 * A change that was due before that, in a step that is past, is made up for. */
double traffic_run_sender(sim_traffic *traffic, traffic_pair *pair, sim_ps from_ps, sim_ps until_ps);

/* So much time passes an idle pair by: its sender's timers and the CNPs on their way are that much later. */
void traffic_hold_still(sim_traffic *traffic, traffic_pair *pair, sim_ps time_ps);

/* Checks the two things that end any loop: lack of memory, and the caller's wish. Keeps the listener
 * informed. */
status traffic_check(sim_traffic *traffic, message *why);

/* STATUS_STALLED, with a message that names a port of the cycle. */
status traffic_deadlock(const sim_traffic *traffic, int port, sim_ps now_ps, message *why);
