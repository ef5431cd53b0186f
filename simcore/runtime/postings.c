/* Operations on the fabric: each transfer's steps become messages on its queue pairs. */
#include "simcore/runtime/state.h"

#include "common/units.h"

#include <math.h>

static double payload_bytes(const sim_runtime *runtime, const sim_operation *operation,
                            const sim_transfer *transfer, int route)
{
    return greater(round(operation->bytes * transfer->share * runtime->setup.routes[route].share), 1);
}

double postings_wire_bytes(const sim_runtime *runtime, const sim_operation *operation,
                           const sim_transfer *transfer, int route)
{
    const sim_network *network = runtime->setup.network;
    const double bytes =
        round(payload_bytes(runtime, operation, transfer, route) * (1 + operation->flag_share));
    return bytes + ceil(bytes / network->payload_bytes) * network->header_bytes;
}

/* Only a transfer that would on the slowest link there can be is looked at. */
static bool outlasts_clock(const sim_runtime *runtime, const sim_route *route, double wire_bytes)
{
    const double left_ps = (double)(CLOCK_LIMIT_PS - runtime->now_ps), least_bytes_per_ps = sim_from_bps(1e3);
    for (int hop = 0; hop < route->hop_count && wire_bytes > left_ps * least_bytes_per_ps; hop++)
        if (wire_bytes > left_ps * runtime->setup.network->ports[route->ports[hop]].bytes_per_ps)
            return true;
    return false;
}

/* Adds the operation to the result's bytes, whether or not it is simulated. */
void postings_count(sim_runtime *runtime, const sim_operation *operation)
{
    sim_result *result = runtime->traffic.result;
    const double messages = sim_step_count(operation);
    const int tenant = cause_tenant(runtime->cause);
    FOR_EACH_ROUTE (&runtime->setup, operation->pattern, transfer, r) {
        const double wire_bytes = messages * postings_wire_bytes(runtime, operation, transfer, r);
        const double bytes = messages * payload_bytes(runtime, operation, transfer, r);
        result->payload_bytes += bytes;
        runtime->tenants[tenant].so_far.payload_bytes += bytes;
        runtime->loads[r].tenants = 1U << tenant;
        result->wire_bytes += wire_bytes;
        runtime->loads[r].wire_bytes += wire_bytes;
        runtime->outlasts_clock |= outlasts_clock(runtime, &runtime->setup.routes[r], wire_bytes);
    }
}

void postings_transmit(sim_runtime *runtime, int pair, double wire_bytes, int completion)
{
    traffic_post(&runtime->traffic, &runtime->traffic.pairs[pair], (int64_t)wire_bytes, completion);
    if (!runtime->traffic.memory->exhausted)
        runtime->engine->start(runtime->engine_state, pair, runtime->now_ps);
}

static void time_connection(sim_runtime *runtime, int connection, int change)
{
    connection_clock *clock = &runtime->connections[connection];
    if (clock->steps_sending > 0)
        runtime->traffic.result->sending_ps[connection] +=
            (double)(runtime->now_ps - sim_later(clock->from_ps, runtime->measuring_from_ps));
    *clock = (connection_clock){clock->steps_sending + change, runtime->now_ps};
}

/* Returns how many events will tell of its end: one, unless the balancer takes each message by itself. */
static int send_step(sim_runtime *runtime, const sim_operation *operation, const sim_transfer *transfer,
                     int64_t tag)
{
    const sim_connection *connection = &runtime->setup.connections[transfer->connection];
    const bool can_move = runtime->setup.routes[connection->first_route].choice_count > 0;
    const int completion = can_move ? -1 : traffic_expect(&runtime->traffic, connection->route_count, tag);
    time_connection(runtime, transfer->connection, 1);
    for (int r = connection->first_route; r < connection->first_route + connection->route_count; r++) {
        traffic_pair *pair = &runtime->traffic.pairs[r];
        const double wire_bytes = postings_wire_bytes(runtime, operation, transfer, r);
        if (operation->is_ambient)
            traffic_renew(&runtime->traffic, pair);
        traffic_set_window(pair, operation->window_bytes);
        if (can_move)
            balancer_send(runtime, r, wire_bytes, operation->urgency, tag);
        else
            postings_transmit(runtime, r, wire_bytes, completion);
    }
    return can_move ? connection->route_count : 1;
}

static int fed_transfer(const sim_pattern *pattern, int transfer_index, int which)
{
    const sim_transfer *transfer = &pattern->transfers[transfer_index];
    return which == 0 ? transfer->feeds : pattern->is_tree ? transfer->also_feeds : SIM_NO_TRANSFER;
}

static bool may_start_step(const posting *posted, int transfer_index)
{
    const sim_pattern *pattern = posted->operation.pattern;
    const transfer_progress *own = &posted->transfers[transfer_index];
    const int earlier = own->steps_begun - 1 - pattern->lead;
    const int fed_step = pattern->is_tree && !posted->is_continued ? own->steps_begun : earlier;
    for (int which = 0; which < 2; which++) {
        const int feeder = own->feeders[which], fed = fed_transfer(pattern, transfer_index, which);
        if ((feeder != SIM_NO_TRANSFER && posted->transfers[feeder].steps_ended <= fed_step) ||
            (pattern->is_tree && fed != SIM_NO_TRANSFER && posted->transfers[fed].steps_begun <= earlier))
            return false;
    }
    return !own->has_alarm && own->steps_begun < posted->step_count && own->steps_ended > earlier;
}

/* A step's tag is its posting's slot, and its place among the posting's steps. */
static void start_steps(sim_runtime *runtime, int slot, int transfer_index)
{
    posting *posted = &runtime->postings.items[slot];
    const sim_pattern *pattern = posted->operation.pattern;
    while (transfer_index != SIM_NO_TRANSFER && may_start_step(posted, transfer_index)) {
        const sim_transfer *transfer = &pattern->transfers[transfer_index];
        transfer_progress *own = &posted->transfers[transfer_index];
        const int depth = 1 + pattern->lead, place = transfer_index * depth + own->steps_begun % depth;
        const int64_t tag = (int64_t)slot << 32 | place;
        posted->pending++;
        own->has_alarm = own->next_step_ps > runtime->now_ps;
        if (own->has_alarm) {
            sim_agenda_add(&runtime->traffic.agenda, runtime->traffic.memory, own->next_step_ps,
                           EVENT_STEP_DUE, tag);
            return;
        }
        const bool is_awaited = own->steps_begun++ + depth < posted->step_count;
        const int event_count = send_step(runtime, &posted->operation, transfer, tag);
        posted->steps[place] = (step_progress){event_count, is_awaited, false, runtime->now_ps};
        own->next_step_ps = runtime->now_ps - runtime->traffic.late_ps + posted->operation.step_gap_ps;
        for (int which = 0; pattern->is_tree && which < 2; which++)
            start_steps(runtime, slot, own->feeders[which]);
    }
}

/* A free slot with room for so many steps, and so for their transfers, or -1. */
static int take_slot(sim_runtime *runtime, int capacity)
{
    arena *memory = runtime->traffic.memory;
    if (!runtime->first_free) {
        if (!LIST_PUSH(memory, &runtime->postings, (posting){0}))
            return -1;
        runtime->first_free = runtime->postings.count;
    }
    const int slot = runtime->first_free - 1;
    posting *posted = &runtime->postings.items[slot];
    if (!posted->transfers || posted->capacity < capacity) {
        transfer_progress *transfers = ARENA_NEW(memory, transfer_progress, capacity);
        step_progress *steps = ARENA_NEW(memory, step_progress, capacity);
        if (!transfers || !steps)
            return -1;
        posted->transfers = transfers;
        posted->steps = steps;
        posted->capacity = capacity;
    }
    runtime->first_free = posted->next_free;
    if (runtime->posting_count++ == 0)
        runtime->busy_from_ps = runtime->now_ps;
    return slot;
}

static void free_slot(sim_runtime *runtime, int slot)
{
    tenants_note_foreground(runtime, -!runtime->postings.items[slot].operation.is_ambient);
    runtime->postings.items[slot].next_free = runtime->first_free;
    runtime->first_free = slot + 1;
    if (--runtime->posting_count == 0)
        runtime->busy_ps += runtime->now_ps - runtime->busy_from_ps;
}

int postings_add(sim_runtime *runtime, posting added)
{
    const sim_pattern *pattern = added.operation.pattern;
    const int slot = take_slot(runtime, pattern->transfer_count * (1 + pattern->lead));
    if (slot < 0)
        return slot;
    posting *posted = &runtime->postings.items[slot];
    added.transfers = posted->transfers;
    added.steps = posted->steps;
    added.capacity = posted->capacity;
    added.steps_left = (int64_t)pattern->transfer_count * added.step_count;
    *posted = added;
    tenants_note_foreground(runtime, !added.operation.is_ambient);
    for (int transfer = 0; transfer < pattern->transfer_count; transfer++)
        posted->transfers[transfer] = (transfer_progress){.feeders = {SIM_NO_TRANSFER, SIM_NO_TRANSFER}};
    for (int transfer = 0; transfer < pattern->transfer_count; transfer++)
        for (int which = 0, fed;
             which < 2 && (fed = fed_transfer(pattern, transfer, which)) != SIM_NO_TRANSFER; which++)
            posted->transfers[fed].feeders[posted->transfers[fed].feeders[0] != SIM_NO_TRANSFER] = transfer;
    for (int transfer = 0; transfer < pattern->transfer_count; transfer++)
        start_steps(runtime, slot, transfer);
    return slot;
}

/* Its messages still drain. */
void postings_drop(sim_runtime *runtime, int slot)
{
    runtime->postings.items[slot].is_dropped = true;
    if (runtime->postings.items[slot].pending == 0)
        free_slot(runtime, slot);
}

/* Returns how much longer the step takes, now that its messages have ended. */
static sim_ps end_messages(sim_runtime *runtime, posting *posted, const sim_transfer *transfer,
                           const step_progress *step)
{
    const double duration_ps = (double)(runtime->now_ps - step->started_ps);
    time_connection(runtime, transfer->connection, -1);
    if (posted->is_dropped)
        return 0;
    if (!posted->is_company)
        runtime_count_transfers(runtime, posted->cause, 1, duration_ps);
    posted->transfer_ps += duration_ps;
    return posted->operation.step_delay_ps + (step->is_awaited ? posted->operation.relay_ps : 0);
}

/* A step may end before an earlier one, and then counts only once that has. */
static void end_step(posting *posted, int transfer_index, step_progress *step)
{
    const int depth = 1 + posted->operation.pattern->lead;
    transfer_progress *own = &posted->transfers[transfer_index];
    step->has_ended = true;
    posted->steps_left--;
    while (own->steps_ended < own->steps_begun &&
           posted->steps[transfer_index * depth + own->steps_ended % depth].has_ended)
        own->steps_ended++;
}

bool postings_hear(sim_runtime *runtime, int event_kind, int64_t tag, posting *ended)
{
    const int slot = (int)(tag >> 32), place = (int)(tag & INT32_MAX);
    posting *posted = &runtime->postings.items[slot];
    step_progress *step = &posted->steps[place];
    if (event_kind == TRAFFIC_MESSAGE_DONE && --step->events_left > 0)
        return false;
    const int transfer_index = place / (1 + posted->operation.pattern->lead);
    const sim_transfer *transfer = &posted->operation.pattern->transfers[transfer_index];
    const sim_ps delay_ps =
        event_kind == TRAFFIC_MESSAGE_DONE ? end_messages(runtime, posted, transfer, step) : 0;
    if (delay_ps > 0) {
        sim_agenda_add(&runtime->traffic.agenda, runtime->traffic.memory,
                       runtime->now_ps - runtime->traffic.late_ps + delay_ps, EVENT_STEP_ENDED, tag);
        return false;
    }
    if (--posted->pending == 0 && posted->is_dropped)
        free_slot(runtime, slot);
    if (posted->is_dropped)
        return false;

    if (event_kind == EVENT_STEP_DUE)
        posted->transfers[transfer_index].has_alarm = false;
    else
        end_step(posted, transfer_index, step);
    start_steps(runtime, slot, transfer_index);
    for (int which = 0; which < 2; which++)
        start_steps(runtime, slot, fed_transfer(posted->operation.pattern, transfer_index, which));
    if (posted->steps_left > 0)
        return false;
    *ended = *posted;
    free_slot(runtime, slot);
    return true;
}
