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
    const double bytes = payload_bytes(driver, operation, leg, route);
    return bytes + ceil(bytes / network->payload_bytes) * network->header_bytes;
}

/* Adds so many of the operation to the result's bytes. */
void postings_count(sim_driver *driver, const sim_operation *operation, double times)
{
    const sim_setup *setup = &driver->setup;
    sim_result *result = driver->traffic.result;
    if (times == 0)
        return;
    const double messages = times * operation->pattern->step_count;
    FOR_EACH_ROUTE (setup, operation->pattern, leg, r) {
        const double wire_bytes = messages * postings_wire_bytes(driver, operation, leg, r);
        result->payload_bytes += messages * payload_bytes(driver, operation, leg, r);
        result->wire_bytes += wire_bytes;
        driver->loads[r].wire_bytes += wire_bytes;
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
    if (clock->legs_sending > 0)
        driver->traffic.result->sending_ps[connection] +=
            (double)(driver->dilation * (driver->now_ps - sim_later(clock->from_ps, driver->timing_from_ps)));
    *clock = (connection_clock){clock->legs_sending + change, driver->now_ps};
}

static void try_step(sim_driver *driver, int slot, int leg_index)
{
    posting *posted = &driver->postings.items[slot];
    const sim_pattern *pattern = posted->operation.pattern;
    leg_progress *progress = &posted->legs[leg_index];
    if (progress->messages_out > 0 || progress->steps_done == posted->step_count ||
        progress->steps_fed < progress->steps_done || posted->is_dropped ||
        (posted->stands_in_for && !streams_allow_step(driver, posted->stands_in_for)))
        return;

    const sim_leg *leg = &pattern->legs[leg_index];
    const sim_connection *connection = &driver->setup.connections[leg->connection];
    posted->legs_sending++;
    progress->started_ps = driver->now_ps;
    time_connection(driver, leg->connection, 1);
    const int64_t tag = (int64_t)slot << 32 | leg_index;
    if (posted->stands_in_for && posted->stands_in_for->is_lone[leg_index]) {
        progress->messages_out = 1;
        sim_agenda_add(&driver->traffic.agenda, driver->traffic.memory,
                       driver->now_ps + lone_legs_step_ps(driver, &posted->operation, leg),
                       TRAFFIC_MESSAGE_DONE, tag);
        return;
    }
    progress->messages_out = connection->route_count;
    for (int r = connection->first_route; r < connection->first_route + connection->route_count; r++) {
        if (posted->stands_in_for)
            carry_fast_forwarded(driver, r, progress->steps_done <= posted->front + 1);
        const double wire_bytes = postings_wire_bytes(driver, &posted->operation, leg, r);
        if (driver->setup.routes[r].choice_count > 0)
            balancer_send(driver, r, wire_bytes, posted->operation.urgency, tag);
        else
            postings_transmit(driver, r, wire_bytes, tag);
    }
}

/* A free slot with room for the legs, or -1. */
static int take_slot(sim_driver *driver, int leg_count)
{
    arena *memory = driver->traffic.memory;
    if (!driver->first_free) {
        if (!LIST_PUSH(memory, &driver->postings, (posting){0}))
            return -1;
        driver->first_free = driver->postings.count;
    }
    const int slot = driver->first_free - 1;
    posting *posted = &driver->postings.items[slot];
    if (posted->leg_capacity < leg_count) {
        leg_progress *legs = ARENA_NEW(memory, leg_progress, leg_count);
        if (!legs)
            return -1;
        posted->legs = legs;
        posted->leg_capacity = leg_count;
    }
    driver->first_free = posted->next_free;
    return slot;
}

static void free_slot(sim_driver *driver, int slot)
{
    driver->postings.items[slot].next_free = driver->first_free;
    driver->first_free = slot + 1;
}

void postings_resume(sim_driver *driver, int slot)
{
    for (int leg = 0; leg < driver->postings.items[slot].operation.pattern->leg_count; leg++)
        try_step(driver, slot, leg);
}

/* Returns its slot, or -1 when memory runs out. */
int postings_add(sim_driver *driver, posting added)
{
    const sim_pattern *pattern = added.operation.pattern;
    const int slot = take_slot(driver, pattern->leg_count);
    if (slot < 0)
        return slot;
    posting *posted = &driver->postings.items[slot];
    added.legs = posted->legs;
    added.leg_capacity = posted->leg_capacity;
    added.earliest_end_ps = sim_now_ps(driver) + added.operation.least_ps;
    added.step_count = added.step_count ? added.step_count : pattern->step_count;
    added.legs_at_front = pattern->leg_count;
    *posted = added;
    for (int leg = 0; leg < pattern->leg_count; leg++)
        posted->legs[leg] = (leg_progress){.steps_fed = pattern->step_count};
    for (int leg = 0; leg < pattern->leg_count; leg++)
        if (pattern->legs[leg].feeds != SIM_NO_LEG)
            posted->legs[pattern->legs[leg].feeds].steps_fed = 0;
    if (!added.stands_in_for && driver->plain_count++ == 0)
        clocks_dilate(driver, 1);
    postings_resume(driver, slot);
    return slot;
}

/* Its messages still drain. */
void postings_drop(sim_driver *driver, int slot)
{
    driver->postings.items[slot].is_dropped = true;
    if (driver->postings.items[slot].legs_sending == 0)
        free_slot(driver, slot);
}

static void move_front(sim_driver *driver, int slot)
{
    posting *posted = &driver->postings.items[slot];
    const sim_pattern *pattern = posted->operation.pattern;
    const bool was_last = ++posted->front == posted->step_count;
    for (int leg = 0; !was_last && leg < pattern->leg_count; leg++)
        posted->legs_at_front += posted->legs[leg].steps_done == posted->front;
    if (was_last)
        free_slot(driver, slot);
    if (posted->stands_in_for) {
        streams_hear_front(driver, posted->stands_in_for, posted->operation.bytes / pattern->step_count,
                           was_last);
    } else if (was_last) {
        sim_set_alarm(driver, sim_later(sim_now_ps(driver), posted->earliest_end_ps), posted->tag);
        if (posted->is_sample_of)
            repeats_hear_sample(driver, posted->is_sample_of);
        if (--driver->plain_count == 0)
            streams_review_dilation(driver);
    }
}

void postings_end_message(sim_driver *driver, int64_t message_tag)
{
    const int slot = (int)(message_tag >> 32), leg = (int)(message_tag & INT32_MAX);
    posting *posted = &driver->postings.items[slot];
    leg_progress *progress = &posted->legs[leg];
    if (--progress->messages_out > 0)
        return;
    progress->is_delayed = !progress->is_delayed && posted->operation.step_delay_ps > 0;
    if (progress->is_delayed) {
        progress->messages_out = 1;
        sim_agenda_add(&driver->traffic.agenda, driver->traffic.memory,
                       driver->now_ps + posted->operation.step_delay_ps, TRAFFIC_MESSAGE_DONE, message_tag);
        return;
    }
    time_connection(driver, posted->operation.pattern->legs[leg].connection, -1);
    if (--posted->legs_sending == 0 && posted->is_dropped)
        free_slot(driver, slot);
    if (posted->is_dropped)
        return;

    const double duration_ps = (double)(driver->now_ps - progress->started_ps);
    driver->traffic.result->transfer_count += driver->dilation;
    driver->traffic.result->transfer_ps += driver->dilation * duration_ps;
    if (posted->is_sample_of)
        posted->is_sample_of->transfer_ps += duration_ps;
    const bool moves_front = progress->steps_done++ == posted->front && --posted->legs_at_front == 0;
    const int fed = posted->operation.pattern->legs[leg].feeds;
    try_step(driver, slot, leg);
    if (fed != SIM_NO_LEG) {
        posted->legs[fed].steps_fed++;
        try_step(driver, slot, fed);
    }
    if (moves_front)
        move_front(driver, slot);
}
