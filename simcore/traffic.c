#include "simcore/traffic.h"

#include "common/units.h"

#include <math.h>

/* Some milliseconds of either engine. */
static const double BYTES_PER_TELLING = 256e6;

void traffic_reroute(const sim_traffic *traffic, traffic_pair *pair, const sim_route *path)
{
    const sim_network *network = traffic->setup->network;
    pair->route = path;
    pair->forward_ps = pair->return_ps = 0;
    for (int hop = 0; hop < path->hop_count; hop++) {
        const sim_port *port = &network->ports[path->ports[hop]];
        const double store_and_forward_ps = hop > 0 ? sim_packet_bytes(network) / port->bytes_per_ps : 0;
        pair->forward_ps += port->delay_ps + (sim_ps)(store_and_forward_ps + 0.5);
        pair->return_ps += port->delay_ps + (sim_ps)(SIM_ACK_BYTES / port->bytes_per_ps + 0.5);
    }
}

static traffic_pair new_pair(const sim_traffic *traffic, const sim_route *route)
{
    const double share = route->strand_count > 0 ? route->strand_share : 1;
    const sim_port *ports = traffic->setup->network->ports;
    traffic_pair pair = {.sender = dcqcn_new_strand(ports[route->ports[0]].bytes_per_ps, share),
                         .rules = traffic->setup->rules[ports[route->ports[0]].node],
                         .receiver_rules =
                             traffic->setup->rules[ports[route->ports[route->hop_count - 1]].peer],
                         .window_bytes = INFINITY,
                         .last_cnp_ps = -SIM_NEVER / 2};
    traffic_reroute(traffic, &pair, route->choice_count > 0 ? route->choices : route);
    return pair;
}

void traffic_open(sim_traffic *traffic)
{
    const sim_setup *setup = traffic->setup;
    arena *memory = traffic->memory;
    traffic->pairs = ARENA_NEW(memory, traffic_pair, setup->route_count);
    if (!traffic->pairs || !LIST_PUSH(memory, &traffic->notes, (traffic_note){.position = SIM_NEVER}))
        return;
    for (int r = 0; r < setup->route_count; r++)
        traffic->pairs[r] = new_pair(traffic, &setup->routes[r]);
}

static bool append_note(sim_traffic *traffic, traffic_pair *pair, traffic_chain *chain, int64_t position,
                        int completion)
{
    int note = pair->free_note;
    if (note)
        pair->free_note = traffic->notes.items[note].next;
    else if (LIST_RESERVE(traffic->memory, &traffic->notes))
        note = traffic->notes.count++;
    else
        return false;

    traffic->notes.items[note] = (traffic_note){.position = position, .completion = completion};
    traffic->notes.items[chain->first ? chain->last : 0].next = note; /* note 0's link is never followed */
    chain->first = chain->first ? chain->first : note;
    chain->last = note;
    return true;
}

static traffic_note take_note(sim_traffic *traffic, traffic_pair *pair, traffic_chain *chain)
{
    const traffic_note note = traffic->notes.items[chain->first];
    traffic->notes.items[chain->first].next = pair->free_note;
    pair->free_note = chain->first;
    chain->first = note.next;
    return note;
}

void traffic_renew(sim_traffic *traffic, traffic_pair *pair)
{
    const dcqcn_sender old = pair->sender;
    if (pair->messages.first || !(old.is_limited || pair->cnps.first))
        return;
    while (pair->cnps.first)
        (void)take_note(traffic, pair, &pair->cnps);
    pair->sender =
        dcqcn_new_strand(traffic->setup->network->ports[pair->route->ports[0]].bytes_per_ps, old.share);
    pair->sender.sent_bytes = old.sent_bytes;
    pair->is_renewed = true;
}

void traffic_set_window(traffic_pair *pair, double window_bytes)
{
    const double share = pair->route->strand_count > 0 ? pair->route->strand_share : 1;
    pair->window_bytes = window_bytes > 0 ? window_bytes * share : INFINITY;
}

int traffic_expect(sim_traffic *traffic, int message_count, int64_t tag)
{
    int index = traffic->free_completion - 1;
    if (index >= 0)
        traffic->free_completion = traffic->completions.items[index].left;
    else if (LIST_RESERVE(traffic->memory, &traffic->completions))
        index = traffic->completions.count++;
    else
        return -1;
    traffic->completions.items[index] = (traffic_completion){tag, 0, (int)traffic->late_ps, message_count};
    return index;
}

/* A message is late only from when its queue pair could have begun it. */
void traffic_post(sim_traffic *traffic, traffic_pair *pair, int64_t wire_bytes, int completion, sim_ps now_ps)
{
    if (completion < 0)
        return;
    traffic_completion *all = &traffic->completions.items[completion];
    const sim_ps idle_ps = pair->messages.first ? 0 : sim_later(now_ps - pair->sent_until_ps, 0);
    all->late_ps = (int)sim_earlier(all->late_ps, idle_ps);
    if (append_note(traffic, pair, &pair->messages, (int64_t)pair->posted_bytes + wire_bytes, completion))
        pair->posted_bytes += (double)wire_bytes;
}

void traffic_complete_message(sim_traffic *traffic, traffic_pair *pair, sim_ps known_ps)
{
    const traffic_note done = take_note(traffic, pair, &pair->messages);
    traffic_completion *all = &traffic->completions.items[done.completion];
    const sim_ps reorder_ps = pair->route->strand_count > 0 ? traffic->setup->balancing.reorder_ps : 0;
    pair->completed_bytes = (double)done.position;
    pair->sent_until_ps = known_ps - traffic_round_trip_ps(pair) - all->late_ps;
    all->known_ps = sim_later(all->known_ps, known_ps + reorder_ps);
    if (--all->left > 0)
        return;
    sim_agenda_add(&traffic->agenda, traffic->memory, all->known_ps - all->late_ps, TRAFFIC_MESSAGE_DONE,
                   all->tag);
    all->left = traffic->free_completion;
    traffic->free_completion = 1 + done.completion;
}

/* A CNP goes back over the pair's own links, and finds their queues as they are when it is sent. */
static sim_ps cnp_delay_ps(const sim_traffic *traffic, const sim_route *route, sim_ps now_ps)
{
    const sim_feedback *feedback = &traffic->setup->feedback;
    double wait_ps = 0;
    for (int hop = 0; feedback->waits_in_queues && hop + 1 < route->hop_count; hop++)
        wait_ps += traffic->queue_wait_ps(traffic->engine, sim_reverse(route->ports[hop]), now_ps);
    return feedback->delay_ps + (sim_ps)wait_ps;
}

/* It overtakes no earlier one. */
static void send_cnp(sim_traffic *traffic, traffic_pair *pair, sim_ps sent_ps, sim_ps delay_ps)
{
    const sim_ps earliest_ps =
        pair->cnps.first ? traffic->notes.items[pair->cnps.last].position : pair->sender_ps;
    pair->last_cnp_ps = sent_ps;
    (void)append_note(traffic, pair, &pair->cnps,
                      sim_later(sent_ps + pair->return_ps + delay_ps, earliest_ps), 0);
}

void traffic_see_mark(sim_traffic *traffic, traffic_pair *pair, sim_ps at_ps, double mark_count,
                      double cnp_count)
{
    const sim_route *route = pair->route;
    double *at_receiver = traffic->result->ports[route->ports[route->hop_count - 1]].signals;
    at_receiver[SIM_MARKED_ARRIVALS] += mark_count;
    /* The fluid engine tells of a step's marks strand by strand, and so out of order. */
    if (route->strand_count > 0) {
        pair = &traffic->pairs[pair->route->first_strand];
        at_ps = pair->last_mark_ps = sim_later(at_ps, pair->last_mark_ps);
    }
    const sim_ps sent_ps = dcqcn_answer_mark_ps(pair->receiver_rules, pair->last_cnp_ps, at_ps);
    if (sent_ps == SIM_NEVER)
        return;
    at_receiver[SIM_CNPS_SENT] += cnp_count;
    traffic->result->ports[route->ports[0]].signals[SIM_CNPS_HANDLED] += cnp_count;
    const sim_ps delay_ps = cnp_delay_ps(traffic, route, at_ps);
    for (int strand = 0; strand == 0 || strand < route->strand_count; strand++)
        send_cnp(traffic, &pair[strand], sent_ps, delay_ps);
}

double traffic_run_sender(sim_traffic *traffic, traffic_pair *pair, sim_ps from_ps, sim_ps until_ps)
{
    const dcqcn_rules *rules = pair->rules;
    dcqcn_sender *sender = &pair->sender;
    const double first_rate = sender->rate;
    double gained_bytes = 0; /* over what the first rate would allow */
    for (;;) {
        const sim_ps timer_ps = dcqcn_next_timer_ps(sender),
                     cnp_ps = traffic->notes.items[pair->cnps.first].position;
        const sim_ps due_ps = sim_earlier(timer_ps, cnp_ps);
        if (due_ps > until_ps)
            break;
        const double rate = sender->rate;
        if (timer_ps <= cnp_ps)
            dcqcn_fire_timer(sender, rules);
        else
            dcqcn_hear_cnp(sender, rules, take_note(traffic, pair, &pair->cnps).position);
        gained_bytes += (sender->rate - rate) * (double)(until_ps - due_ps);
        pair->sender_ps = due_ps;
        if (from_ps == until_ps && until_ps - due_ps > DCQCN_SETTLING_INCREASES * rules->increase_period_ps &&
            !pair->cnps.first)
            dcqcn_leap(sender, rules, until_ps); /* it was idle, so the rates on the way do not matter */
    }
    return greater(first_rate * (double)(until_ps - from_ps) + gained_bytes, 0);
}

void traffic_hold_still(sim_traffic *traffic, traffic_pair *pair, sim_ps time_ps)
{
    dcqcn_hold_still(&pair->sender, time_ps);
    for (int note = pair->cnps.first; note; note = traffic->notes.items[note].next)
        traffic->notes.items[note].position += time_ps;
    pair->last_cnp_ps += time_ps;
    pair->last_mark_ps += time_ps;
    pair->sender_ps += time_ps;
}

status traffic_check(sim_traffic *traffic, message *why)
{
    const sim_listener *listener = &traffic->setup->listener;
    const double done_bytes = traffic->delivered_bytes + traffic->projected_bytes;
    if (listener->hear && done_bytes > traffic->told_bytes + BYTES_PER_TELLING) {
        traffic->told_bytes = done_bytes;
        listener->hear(listener->context, done_bytes);
    }
    if (traffic->memory->exhausted)
        return OUT_OF_MEMORY(why);
    if (traffic->setup->cancel && atomic_load_explicit(traffic->setup->cancel, memory_order_relaxed))
        return FAIL(STATUS_INTERRUPTED, why, "interrupted");
    return STATUS_OK;
}

status traffic_deadlock(const sim_traffic *traffic, int port, sim_ps now_ps, message *why)
{
    const sim_network *network = traffic->setup->network;
    return FAIL(STATUS_STALLED, why,
                "PFC deadlock after %s: the link from %s to %s stays paused and nothing moves, because "
                "the paths make switches wait for each other's buffers in a cycle",
                units_rounded((double)now_ps / PS_PER_S, UNIT_TIME).text, sim_port_name(network, port).text,
                sim_port_name(network, sim_reverse(port)).text);
}
