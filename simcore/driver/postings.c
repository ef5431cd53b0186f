/* Operations on the fabric: each leg's steps become messages on its queue pairs. */
#include "simcore/driver/state.h"

#include "common/units.h"

#include <math.h>

static double payload_bytes(const sim_driver *driver, const sim_operation *operation, const sim_leg *leg,
                            int route)
{
    return greater(round(operation->bytes * leg->share * driver->setup.routes[route].share), 1);
}

double postings_wire_bytes(const sim_driver *driver, const sim_operation *operation, const sim_leg *leg,
                           int route)
{
    const sim_network *network = driver->setup.network;
    const double bytes = round(payload_bytes(driver, operation, leg, route) * (1 + operation->flag_share));
    return bytes + ceil(bytes / network->payload_bytes) * network->header_bytes;
}

/* Only a transfer that would on the slowest link there can be is looked at. */
static bool outlasts_clock(const sim_driver *driver, const sim_route *route, double wire_bytes)
{
    const double left_ps = (double)(CLOCK_LIMIT_PS - driver->now_ps), least_bytes_per_ps = sim_from_bps(1e3);
    for (int hop = 0; hop < route->hop_count && wire_bytes > left_ps * least_bytes_per_ps; hop++)
        if (wire_bytes > left_ps * driver->setup.network->ports[route->ports[hop]].bytes_per_ps)
            return true;
    return false;
}

/* Adds the operation to the result's bytes, whether or not it is simulated. */
void postings_count(sim_driver *driver, const sim_operation *operation)
{
    sim_result *result = driver->traffic.result;
    const double messages = sim_step_count(operation);
    const int tenant = cause_tenant(driver->cause);
    FOR_EACH_ROUTE (&driver->setup, operation->pattern, leg, r) {
        const double wire_bytes = messages * postings_wire_bytes(driver, operation, leg, r);
        const double bytes = messages * payload_bytes(driver, operation, leg, r);
        result->payload_bytes += bytes;
        driver->tenants[tenant].so_far.payload_bytes += bytes;
        driver->loads[r].tenants = 1U << tenant;
        result->wire_bytes += wire_bytes;
        driver->loads[r].wire_bytes += wire_bytes;
        driver->outlasts_clock |= outlasts_clock(driver, &driver->setup.routes[r], wire_bytes);
    }
}

void postings_transmit(sim_driver *driver, int pair, double wire_bytes, int64_t tag)
{
    traffic_post(&driver->traffic, &driver->traffic.pairs[pair], (int64_t)wire_bytes, tag);
    if (!driver->traffic.memory->exhausted)
        driver->engine->start(driver->engine_state, pair, driver->now_ps);
}

static void time_connection(sim_driver *driver, int connection, int change)
{
    connection_clock *clock = &driver->connections[connection];
    if (clock->steps_sending > 0)
        driver->traffic.result->sending_ps[connection] +=
            (double)(driver->now_ps - sim_later(clock->from_ps, driver->measuring_from_ps));
    *clock = (connection_clock){clock->steps_sending + change, driver->now_ps};
}

static void send_step(sim_driver *driver, const sim_operation *operation, const sim_leg *leg, int64_t tag)
{
    const sim_connection *connection = &driver->setup.connections[leg->connection];
    time_connection(driver, leg->connection, 1);
    for (int r = connection->first_route; r < connection->first_route + connection->route_count; r++) {
        const double wire_bytes = postings_wire_bytes(driver, operation, leg, r);
        if (operation->is_ambient)
            traffic_renew(&driver->traffic, &driver->traffic.pairs[r]);
        traffic_set_window(&driver->traffic.pairs[r], operation->window_bytes);
        if (driver->setup.routes[r].choice_count > 0)
            balancer_send(driver, r, wire_bytes, operation->urgency, tag);
        else
            postings_transmit(driver, r, wire_bytes, tag);
    }
}

static int fed_leg(const sim_pattern *pattern, int leg_index, int which)
{
    const sim_leg *leg = &pattern->legs[leg_index];
    return which == 0 ? leg->feeds : pattern->is_tree ? leg->also_feeds : SIM_NO_LEG;
}

static bool may_start_step(const posting *posted, int leg_index)
{
    const sim_pattern *pattern = posted->operation.pattern;
    const leg_progress *own = &posted->legs[leg_index];
    const int earlier = own->steps_begun - 1 - pattern->lead;
    const int fed_step = pattern->is_tree && !posted->is_continued ? own->steps_begun : earlier;
    for (int which = 0; which < 2; which++) {
        const int feeder = own->feeders[which], fed = fed_leg(pattern, leg_index, which);
        if ((feeder != SIM_NO_LEG && posted->legs[feeder].steps_ended <= fed_step) ||
            (pattern->is_tree && fed != SIM_NO_LEG && posted->legs[fed].steps_begun <= earlier))
            return false;
    }
    return !own->has_alarm && own->steps_begun < posted->step_count && own->steps_ended > earlier;
}

/* A step's tag is its posting's slot, and its place among the posting's steps. */
static void start_steps(sim_driver *driver, int slot, int leg_index)
{
    posting *posted = &driver->postings.items[slot];
    const sim_pattern *pattern = posted->operation.pattern;
    while (leg_index != SIM_NO_LEG && may_start_step(posted, leg_index)) {
        const sim_leg *leg = &pattern->legs[leg_index];
        leg_progress *own = &posted->legs[leg_index];
        const int depth = 1 + pattern->lead, place = leg_index * depth + own->steps_begun % depth;
        const int64_t tag = (int64_t)slot << 32 | place;
        posted->pending++;
        own->has_alarm = own->next_step_ps > driver->now_ps;
        if (own->has_alarm) {
            sim_agenda_add(&driver->traffic.agenda, driver->traffic.memory, own->next_step_ps, EVENT_STEP_DUE,
                           tag);
            return;
        }
        const bool is_awaited = own->steps_begun++ + depth < posted->step_count;
        posted->steps[place] = (step_progress){driver->setup.connections[leg->connection].route_count,
                                               is_awaited, false, driver->now_ps};
        own->next_step_ps = driver->now_ps + posted->operation.step_gap_ps;
        send_step(driver, &posted->operation, leg, tag);
        for (int which = 0; pattern->is_tree && which < 2; which++)
            start_steps(driver, slot, own->feeders[which]);
    }
}

/* A free slot with room for so many steps, and so for their legs, or -1. */
static int take_slot(sim_driver *driver, int capacity)
{
    arena *memory = driver->traffic.memory;
    if (!driver->first_free) {
        if (!LIST_PUSH(memory, &driver->postings, (posting){0}))
            return -1;
        driver->first_free = driver->postings.count;
    }
    const int slot = driver->first_free - 1;
    posting *posted = &driver->postings.items[slot];
    if (!posted->legs || posted->capacity < capacity) {
        leg_progress *legs = ARENA_NEW(memory, leg_progress, capacity);
        step_progress *steps = ARENA_NEW(memory, step_progress, capacity);
        if (!legs || !steps)
            return -1;
        posted->legs = legs;
        posted->steps = steps;
        posted->capacity = capacity;
    }
    driver->first_free = posted->next_free;
    if (driver->posting_count++ == 0)
        driver->busy_from_ps = driver->now_ps;
    return slot;
}

static void free_slot(sim_driver *driver, int slot)
{
    tenants_note_foreground(driver, -!driver->postings.items[slot].operation.is_ambient);
    driver->postings.items[slot].next_free = driver->first_free;
    driver->first_free = slot + 1;
    if (--driver->posting_count == 0)
        driver->busy_ps += driver->now_ps - driver->busy_from_ps;
}

int postings_add(sim_driver *driver, posting added)
{
    const sim_pattern *pattern = added.operation.pattern;
    const int slot = take_slot(driver, pattern->leg_count * (1 + pattern->lead));
    if (slot < 0)
        return slot;
    posting *posted = &driver->postings.items[slot];
    added.legs = posted->legs;
    added.steps = posted->steps;
    added.capacity = posted->capacity;
    added.steps_left = (int64_t)pattern->leg_count * added.step_count;
    *posted = added;
    tenants_note_foreground(driver, !added.operation.is_ambient);
    for (int leg = 0; leg < pattern->leg_count; leg++)
        posted->legs[leg] = (leg_progress){.feeders = {SIM_NO_LEG, SIM_NO_LEG}};
    for (int leg = 0; leg < pattern->leg_count; leg++)
        for (int which = 0, fed; which < 2 && (fed = fed_leg(pattern, leg, which)) != SIM_NO_LEG; which++)
            posted->legs[fed].feeders[posted->legs[fed].feeders[0] != SIM_NO_LEG] = leg;
    for (int leg = 0; leg < pattern->leg_count; leg++)
        start_steps(driver, slot, leg);
    return slot;
}

/* Its messages still drain. */
void postings_drop(sim_driver *driver, int slot)
{
    driver->postings.items[slot].is_dropped = true;
    if (driver->postings.items[slot].pending == 0)
        free_slot(driver, slot);
}

/* Returns how much longer the step takes, now that its messages have ended. */
static sim_ps end_messages(sim_driver *driver, posting *posted, const sim_leg *leg, const step_progress *step)
{
    const double duration_ps = (double)(driver->now_ps - step->started_ps);
    time_connection(driver, leg->connection, -1);
    if (posted->is_dropped)
        return 0;
    if (!posted->is_company)
        driver_count_transfers(driver, posted->cause, 1, duration_ps);
    posted->transfer_ps += duration_ps;
    return posted->operation.step_delay_ps + (step->is_awaited ? posted->operation.relay_ps : 0);
}

/* A step may end before an earlier one, and then counts only once that has. */
static void end_step(posting *posted, int leg_index, step_progress *step)
{
    const int depth = 1 + posted->operation.pattern->lead;
    leg_progress *own = &posted->legs[leg_index];
    step->has_ended = true;
    posted->steps_left--;
    while (own->steps_ended < own->steps_begun &&
           posted->steps[leg_index * depth + own->steps_ended % depth].has_ended)
        own->steps_ended++;
}

bool postings_hear(sim_driver *driver, int event_kind, int64_t tag, posting *ended)
{
    const int slot = (int)(tag >> 32), place = (int)(tag & INT32_MAX);
    posting *posted = &driver->postings.items[slot];
    step_progress *step = &posted->steps[place];
    if (event_kind == TRAFFIC_MESSAGE_DONE && --step->messages_out > 0)
        return false;
    const int leg_index = place / (1 + posted->operation.pattern->lead);
    const sim_leg *leg = &posted->operation.pattern->legs[leg_index];
    const sim_ps delay_ps = event_kind == TRAFFIC_MESSAGE_DONE ? end_messages(driver, posted, leg, step) : 0;
    if (delay_ps > 0) {
        sim_agenda_add(&driver->traffic.agenda, driver->traffic.memory, driver->now_ps + delay_ps,
                       EVENT_STEP_ENDED, tag);
        return false;
    }
    if (--posted->pending == 0 && posted->is_dropped)
        free_slot(driver, slot);
    if (posted->is_dropped)
        return false;

    if (event_kind == EVENT_STEP_DUE)
        posted->legs[leg_index].has_alarm = false;
    else
        end_step(posted, leg_index, step);
    start_steps(driver, slot, leg_index);
    for (int which = 0; which < 2; which++)
        start_steps(driver, slot, fed_leg(posted->operation.pattern, leg_index, which));
    if (posted->steps_left > 0)
        return false;
    *ended = *posted;
    free_slot(driver, slot);
    return true;
}
