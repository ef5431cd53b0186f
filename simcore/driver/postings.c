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

/* Adds the operation to the result's bytes, whether or not it is simulated. */
void postings_count(sim_driver *driver, const sim_operation *operation)
{
    sim_result *result = driver->traffic.result;
    const double messages = operation->pattern->step_count;
    FOR_EACH_ROUTE (&driver->setup, operation->pattern, leg, r) {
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
            (double)(driver->now_ps - sim_later(clock->from_ps, driver->measuring_from_ps));
    *clock = (connection_clock){clock->legs_sending + change, driver->now_ps};
}

static void try_step(sim_driver *driver, int slot, int leg_index)
{
    posting *posted = &driver->postings.items[slot];
    const sim_pattern *pattern = posted->operation.pattern;
    leg_progress *progress = &posted->legs[leg_index];
    if (progress->messages_out > 0 || progress->steps_done == posted->step_count ||
        progress->steps_fed < progress->steps_done)
        return;

    const sim_leg *leg = &pattern->legs[leg_index];
    const sim_connection *connection = &driver->setup.connections[leg->connection];
    posted->legs_sending++;
    progress->started_ps = driver->now_ps;
    time_connection(driver, leg->connection, 1);
    const int64_t tag = (int64_t)slot << 32 | leg_index;
    progress->messages_out = connection->route_count;
    for (int r = connection->first_route; r < connection->first_route + connection->route_count; r++) {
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
    if (driver->posting_count++ == 0)
        driver->busy_from_ps = driver->now_ps;
    return slot;
}

static void free_slot(sim_driver *driver, int slot)
{
    driver->postings.items[slot].next_free = driver->first_free;
    driver->first_free = slot + 1;
    if (--driver->posting_count == 0)
        driver->busy_ps += driver->now_ps - driver->busy_from_ps;
}

int postings_add(sim_driver *driver, posting added)
{
    const sim_pattern *pattern = added.operation.pattern;
    const int slot = take_slot(driver, pattern->leg_count);
    if (slot < 0)
        return slot;
    posting *posted = &driver->postings.items[slot];
    added.legs = posted->legs;
    added.leg_capacity = posted->leg_capacity;
    added.legs_left = pattern->leg_count;
    *posted = added;
    for (int leg = 0; leg < pattern->leg_count; leg++)
        posted->legs[leg] = (leg_progress){.steps_fed = pattern->step_count};
    for (int leg = 0; leg < pattern->leg_count; leg++)
        if (pattern->legs[leg].feeds != SIM_NO_LEG)
            posted->legs[pattern->legs[leg].feeds].steps_fed = 0;
    for (int leg = 0; leg < pattern->leg_count; leg++)
        try_step(driver, slot, leg);
    return slot;
}

/* Its messages still drain. */
void postings_drop(sim_driver *driver, int slot)
{
    driver->postings.items[slot].is_dropped = true;
    if (driver->postings.items[slot].legs_sending == 0)
        free_slot(driver, slot);
}

bool postings_end_message(sim_driver *driver, int64_t message_tag, posting *ended)
{
    const int slot = (int)(message_tag >> 32), leg = (int)(message_tag & INT32_MAX);
    posting *posted = &driver->postings.items[slot];
    leg_progress *progress = &posted->legs[leg];
    if (--progress->messages_out > 0)
        return false;
    progress->is_delayed = !progress->is_delayed && posted->operation.step_delay_ps > 0;
    if (progress->is_delayed) {
        progress->messages_out = 1;
        sim_agenda_add(&driver->traffic.agenda, driver->traffic.memory,
                       driver->now_ps + posted->operation.step_delay_ps, TRAFFIC_MESSAGE_DONE, message_tag);
        return false;
    }
    time_connection(driver, posted->operation.pattern->legs[leg].connection, -1);
    if (--posted->legs_sending == 0 && posted->is_dropped)
        free_slot(driver, slot);
    if (posted->is_dropped)
        return false;

    const double duration_ps = (double)(driver->now_ps - progress->started_ps);
    driver->traffic.result->transfer_count += !posted->is_company;
    driver->traffic.result->transfer_ps += posted->is_company ? 0 : duration_ps;
    posted->transfer_ps += duration_ps;
    posted->legs_left -= ++progress->steps_done == posted->step_count;
    const int fed = posted->operation.pattern->legs[leg].feeds;
    try_step(driver, slot, leg);
    if (fed != SIM_NO_LEG) {
        posted->legs[fed].steps_fed++;
        try_step(driver, slot, fed);
    }
    if (posted->legs_left > 0)
        return false;
    *ended = *posted;
    free_slot(driver, slot);
    return true;
}
