#include "simcore/operations/postings.h"

#include "common/units.h"

struct transfer_progress {
    int steps_begun;
    int steps_ended; /* with all before them */
    int feeders[2];  /* or SIM_NO_TRANSFER */
    bool has_alarm;  /* for next_step_ps */
    sim_ps next_step_ps;
};

struct step_progress {
    int events_left;
    bool is_awaited; /* by a later step */
    bool has_ended;
    sim_ps started_ps;
};

struct connection_clock {
    int steps_sending;
    sim_ps from_ps;
};

void postings_open(postings *self, sim_transport *transport, balancer *paths)
{
    const sim_setup *setup = transport->traffic.setup;
    *self = (postings){transport, &transport->traffic, setup, paths,
                       .connections =
                           ARENA_NEW(transport->traffic.memory, connection_clock, setup->connection_count)};
}

void postings_await_foreground(postings *self, int tenant, int64_t tag)
{
    self->awaited_tags[tenant] = tag;
    self->awaiting |= 1U << (unsigned)tenant;
}

static void add_foreground(postings *self)
{
    self->foreground_count++;
    for (; self->awaiting; self->awaiting &= self->awaiting - 1) {
        const int tenant = __builtin_ctz(self->awaiting);
        transport_tell_workload(self->transport, self->transport->now_ps, self->awaited_tags[tenant],
                                cause_of(0, tenant));
    }
}

static void time_connection(postings *self, int connection, int change)
{
    connection_clock *clock = &self->connections[connection];
    if (clock->steps_sending > 0)
        self->traffic->result->sending_ps[connection] +=
            (double)(self->transport->now_ps - sim_later(clock->from_ps, self->transport->measuring_from_ps));
    *clock = (connection_clock){clock->steps_sending + change, self->transport->now_ps};
}

/* Returns how many events will tell of its end: one, unless the balancer takes each message by itself. */
static int send_step(postings *self, const sim_operation *operation, const sim_transfer *transfer,
                     int64_t tag)
{
    const sim_connection *connection = &self->setup->connections[transfer->connection];
    const bool can_move = self->setup->routes[connection->first_route].choice_count > 0;
    const int completion = can_move ? 0 : traffic_expect(self->traffic, connection->route_count, tag);
    time_connection(self, transfer->connection, 1);
    for (int r = connection->first_route; r < connection->first_route + connection->route_count; r++) {
        traffic_pair *pair = &self->traffic->pairs[r];
        const double wire_bytes = loads_wire_bytes(self->setup, operation, transfer, r);
        if (operation->is_ambient)
            traffic_renew(self->traffic, pair);
        traffic_set_window(pair, operation->window_bytes);
        if (can_move)
            balancer_send(self->paths, r, wire_bytes, operation->urgency, tag);
        else
            transport_send(self->transport, r, wire_bytes, completion);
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
static void start_steps(postings *self, int slot, int transfer_index)
{
    posting *posted = &self->slots.items[slot];
    const sim_pattern *pattern = posted->operation.pattern;
    while (transfer_index != SIM_NO_TRANSFER && may_start_step(posted, transfer_index)) {
        const sim_transfer *transfer = &pattern->transfers[transfer_index];
        transfer_progress *own = &posted->transfers[transfer_index];
        const int depth = 1 + pattern->lead, place = transfer_index * depth + own->steps_begun % depth;
        const int64_t tag = (int64_t)slot << 32 | place;
        posted->pending++;
        own->has_alarm = own->next_step_ps > self->transport->now_ps;
        if (own->has_alarm) {
            transport_plan(self->transport, own->next_step_ps, EVENT_STEP_DUE, tag);
            return;
        }
        const bool is_awaited = own->steps_begun++ + depth < posted->step_count;
        const int event_count = send_step(self, &posted->operation, transfer, tag);
        posted->steps[place] = (step_progress){event_count, is_awaited, false, self->transport->now_ps};
        own->next_step_ps = self->transport->now_ps - self->traffic->late_ps + posted->operation.step_gap_ps;
        for (int which = 0; pattern->is_tree && which < 2; which++)
            start_steps(self, slot, own->feeders[which]);
    }
}

/* A free slot with room for so many steps, and so for their transfers, or -1. */
static int take_slot(postings *self, int capacity)
{
    arena *memory = self->traffic->memory;
    if (!self->first_free) {
        if (!LIST_PUSH(memory, &self->slots, (posting){0}))
            return -1;
        self->first_free = self->slots.count;
    }
    const int slot = self->first_free - 1;
    posting *posted = &self->slots.items[slot];
    if (!posted->transfers || posted->capacity < capacity) {
        transfer_progress *transfers = ARENA_NEW(memory, transfer_progress, capacity);
        step_progress *steps = ARENA_NEW(memory, step_progress, capacity);
        if (!transfers || !steps)
            return -1;
        posted->transfers = transfers;
        posted->steps = steps;
        posted->capacity = capacity;
    }
    self->first_free = posted->next_free;
    if (self->count++ == 0)
        self->busy_from_ps = self->transport->now_ps;
    return slot;
}

static void free_slot(postings *self, int slot)
{
    self->foreground_count -= !self->slots.items[slot].operation.is_ambient;
    self->slots.items[slot].next_free = self->first_free;
    self->first_free = slot + 1;
    if (--self->count == 0)
        self->busy_ps += self->transport->now_ps - self->busy_from_ps;
}

int postings_add(postings *self, posting added)
{
    const sim_pattern *pattern = added.operation.pattern;
    const int slot = take_slot(self, pattern->transfer_count * (1 + pattern->lead));
    if (slot < 0)
        return slot;
    posting *posted = &self->slots.items[slot];
    added.transfers = posted->transfers;
    added.steps = posted->steps;
    added.capacity = posted->capacity;
    added.steps_left = (int64_t)pattern->transfer_count * added.step_count;
    *posted = added;
    if (!added.operation.is_ambient)
        add_foreground(self);
    for (int transfer = 0; transfer < pattern->transfer_count; transfer++)
        posted->transfers[transfer] = (transfer_progress){.feeders = {SIM_NO_TRANSFER, SIM_NO_TRANSFER}};
    for (int transfer = 0; transfer < pattern->transfer_count; transfer++)
        for (int which = 0, fed;
             which < 2 && (fed = fed_transfer(pattern, transfer, which)) != SIM_NO_TRANSFER; which++)
            posted->transfers[fed].feeders[posted->transfers[fed].feeders[0] != SIM_NO_TRANSFER] = transfer;
    for (int transfer = 0; transfer < pattern->transfer_count; transfer++)
        start_steps(self, slot, transfer);
    return slot;
}

void postings_drop(postings *self, int slot)
{
    self->slots.items[slot].is_dropped = true;
    if (self->slots.items[slot].pending == 0)
        free_slot(self, slot);
}

/* Returns how much longer the step takes, now that its messages have ended. */
static sim_ps end_messages(postings *self, posting *posted, const sim_transfer *transfer,
                           const step_progress *step)
{
    const double duration_ps = (double)(self->transport->now_ps - step->started_ps);
    time_connection(self, transfer->connection, -1);
    if (posted->is_dropped)
        return 0;
    if (!posted->is_company)
        transport_count_transfers(self->transport, posted->cause, 1, duration_ps);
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

bool postings_hear(postings *self, int event_kind, int64_t tag, posting *ended)
{
    const int slot = (int)(tag >> 32), place = (int)(tag & INT32_MAX);
    posting *posted = &self->slots.items[slot];
    step_progress *step = &posted->steps[place];
    if (event_kind == TRAFFIC_MESSAGE_DONE && --step->events_left > 0)
        return false;
    const int transfer_index = place / (1 + posted->operation.pattern->lead);
    const sim_transfer *transfer = &posted->operation.pattern->transfers[transfer_index];
    const sim_ps delay_ps =
        event_kind == TRAFFIC_MESSAGE_DONE ? end_messages(self, posted, transfer, step) : 0;
    if (delay_ps > 0) {
        transport_plan(self->transport, self->transport->now_ps - self->traffic->late_ps + delay_ps,
                       EVENT_STEP_ENDED, tag);
        return false;
    }
    if (--posted->pending == 0 && posted->is_dropped)
        free_slot(self, slot);
    if (posted->is_dropped)
        return false;

    if (event_kind == EVENT_STEP_DUE)
        posted->transfers[transfer_index].has_alarm = false;
    else
        end_step(posted, transfer_index, step);
    start_steps(self, slot, transfer_index);
    for (int which = 0; which < 2; which++)
        start_steps(self, slot, fed_transfer(posted->operation.pattern, transfer_index, which));
    if (posted->steps_left > 0)
        return false;
    *ended = *posted;
    free_slot(self, slot);
    return true;
}
