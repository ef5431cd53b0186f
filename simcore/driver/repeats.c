/* Reuse. An operation of one step is simulated as a sample, and the next few of its pattern take as long and
 * do the same to the ports. Samples go on throughout the run, so they follow a drift and keep the spread. */
#include "simcore/driver/state.h"

#include "common/units.h"

#include <math.h>
#include <stdlib.h>

/* The first samples start from cold senders, so each stands for only so many times as much as the
 * one before. */
enum { REUSE_GROWTH = 3 };

/* A sample that differs from the last by more than this share shows senders that have yet to settle, and the
 * next comes much sooner. That happens only so often, or a job that never settles would skip nothing. */
static const double STEADY_SHARE = 0.1, SETBACK_DIVISOR = 16;
enum { MOST_SETBACKS = 5 };

static int compare_shares(const void *a, const void *b)
{
    return ((const port_share *)a)->port - ((const port_share *)b)->port;
}

static bool add_ports(arena *memory, const sim_route *route, repeat *own)
{
    for (int hop = 0; hop < route->hop_count; hop++)
        if (!LIST_PUSH(memory, &own->ports, (port_share){.port = route->ports[hop]}))
            return false;
    for (int c = 0; c < route->choice_count; c++)
        if (!add_ports(memory, &route->choices[c], own))
            return false;
    return true;
}

static bool list_ports(sim_driver *driver, repeat *own)
{
    const sim_setup *setup = &driver->setup;
    FOR_EACH_ROUTE (setup, own->sample.pattern, leg, r)
        if (!add_ports(driver->traffic.memory, &setup->routes[r], own))
            return false;
    port_share *ports = own->ports.items;
    int distinct = 0;
    if (ports)
        qsort(ports, (size_t)own->ports.count, sizeof *ports, compare_shares);
    for (int i = 0; ports && i < own->ports.count; i++)
        if (i == 0 || ports[i].port != ports[distinct - 1].port)
            ports[distinct++] = ports[i];
    own->ports.count = distinct;
    return true;
}

static repeat *repeat_for(sim_driver *driver, sim_operation operation)
{
    for (int i = 0; i < driver->repeats.count; i++)
        if (driver->repeats.items[i]->sample.pattern == operation.pattern &&
            driver->repeats.items[i]->sample.bytes == operation.bytes)
            return driver->repeats.items[i];
    repeat *added = ARENA_NEW(driver->traffic.memory, repeat, 1);
    if (!added || !LIST_PUSH(driver->traffic.memory, &driver->repeats, added))
        return NULL;
    added->sample = operation;
    return list_ports(driver, added) ? added : NULL;
}

static void count_reuses(sim_driver *driver, repeat *own)
{
    postings_count(driver, &own->sample, own->uncounted);
    for (int i = 0; own->uncounted > 0 && i < own->ports.count; i++)
        driver_add_share(driver, &own->ports.items[i], own->uncounted);
    driver->traffic.result->transfer_count += (double)own->uncounted * own->sample.pattern->leg_count;
    driver->traffic.result->transfer_ps += own->uncounted * own->transfer_ps;
    own->uncounted = 0;
}

/* Before a sample this leaves the counters' values in the shares, and after it their growth. */
static void read_ports(const sim_driver *driver, repeat *own, bool is_after)
{
    for (port_share *share = own->ports.items; share < LIST_END(&own->ports); share++) {
        const sim_port_counters *counters = &driver->traffic.result->ports[share->port];
        share->queue_byte_ps = greater(counters->queue_byte_ps - (is_after ? share->queue_byte_ps : 0), 0);
        share->paused_ps = greater(counters->paused_ps - (is_after ? share->paused_ps : 0), 0);
    }
}

static void take_sample(sim_driver *driver, repeat *own, sim_operation operation, int64_t tag)
{
    clocks_dilate(driver, 1);
    count_reuses(driver, own);
    carry_reused(driver, own);
    read_ports(driver, own, false);
    own->is_sampling = true;
    own->sample_from_ps = driver->now_ps;
    own->transfer_ps = 0;
    postings_count(driver, &operation, 1);
    (void)postings_add(driver, (posting){.operation = operation,
                                         .tag = tag,
                                         .is_sample_of = own}); /* the arena tells of a failure */
}

void repeats_hear_sample(sim_driver *driver, repeat *own)
{
    read_ports(driver, own, true);
    own->is_sampling = false;
    const double change = fabs((double)(driver->now_ps - own->sample_from_ps - own->duration_ps));
    if (driver->is_measuring && change > STEADY_SHARE * (double)own->duration_ps &&
        own->setbacks++ < MOST_SETBACKS)
        own->reuses_allowed =
            (int)lesser(own->reuses_allowed, driver->skip_factor / SETBACK_DIVISOR) / REUSE_GROWTH;
    own->duration_ps = driver->now_ps - own->sample_from_ps;
    own->reuses = 0;
    own->reuses_allowed =
        (int)lesser(REUSE_GROWTH * (own->reuses_allowed + 1.0) - 1, INT32_MAX / REUSE_GROWTH);
    carry_record_of(driver, own->sample.pattern)->sampled_until_ps = sim_now_ps(driver);
}

/* False if the operation has to be simulated in full. */
bool repeats_take(sim_driver *driver, sim_operation operation, int64_t tag)
{
    repeat *own = repeat_for(driver, operation);
    if (!own || own->is_sampling)
        return false;
    if (own->reuses >= own->reuses_allowed || own->reuses + 1 >= driver_skip_factor(driver)) {
        take_sample(driver, own, operation, tag);
        return true;
    }
    own->reuses++;
    own->uncounted++;
    carry_record_of(driver, operation.pattern)->reused_until_ps = sim_now_ps(driver) + own->duration_ps;
    sim_set_alarm(driver, sim_now_ps(driver) + sim_later(own->duration_ps, operation.least_ps), tag);
    return true;
}

void repeats_count(sim_driver *driver)
{
    for (int i = 0; i < driver->repeats.count; i++)
        count_reuses(driver, driver->repeats.items[i]);
}
