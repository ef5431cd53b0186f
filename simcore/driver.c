/* The driver owns the clock. It expands operations into messages on queue pairs, lets the engine move them,
 * and tells the workload what is done. */
#include "simcore/driver.h"

#include "common/units.h"
#include "simcore/engine.h"

#include <math.h>
#include <string.h>

enum { EVENT_TELL_WORKLOAD = TRAFFIC_MESSAGE_DONE + 1 };

static const sim_ps CLOCK_LIMIT_PS = (sim_ps)1 << 62;

typedef struct {
    int steps_done;
    int steps_fed;    /* steps that its feeder has ended */
    int messages_out; /* of the step under way; 0 between steps */
    sim_ps started_ps;
} leg_progress;

/* An operation under way. */
typedef struct {
    sim_operation operation;
    int64_t tag;
    sim_ps earliest_end_ps;
    int legs_left;
    int next_free; /* 1 + a slot, while this one is free */
    int leg_capacity;
    leg_progress *legs;
} posting;

struct sim_driver {
    sim_traffic traffic;
    const sim_engine *engine;
    void *engine_state;

    sim_ps now_ps, measuring_from_ps;
    bool is_finished;
    LIST_OF(posting) postings;
    int first_free; /* 1 + a slot, or 0 */

    const sim_phases *phases;
    int phase; /* -1 before the first */
    double phase_from_bytes, congestion_so_far;
    double posted_bytes, warm_up_bytes, packet_bytes;
};

static const sim_engine *const engines[] = {&sim_fluid_engine, &sim_packet_engine};

const char *sim_engine_name(const sim_engine *engine)
{
    return engine->name;
}

const sim_engine *sim_engine_named(const char *name)
{
    for (int i = 0; i < COUNT_OF(engines); i++)
        if (strcmp(engines[i]->name, name) == 0)
            return engines[i];
    return NULL;
}

sim_ps sim_now_ps(const sim_driver *driver)
{
    return driver->now_ps;
}

void sim_set_alarm(sim_driver *driver, sim_ps at_ps, int64_t tag)
{
    sim_agenda_add(&driver->traffic.agenda, driver->traffic.memory, at_ps, EVENT_TELL_WORKLOAD, tag);
}

void sim_begin_measuring(sim_driver *driver)
{
    sim_result *result = driver->traffic.result;
    memset(result->ports, 0, (size_t)driver->traffic.setup->network->port_count * sizeof *result->ports);
    *result = (sim_result){.ports = result->ports, .work_count = result->work_count};
    driver->measuring_from_ps = driver->now_ps;
    driver->warm_up_bytes = driver->posted_bytes;
    driver->congestion_so_far = 0;
}

void sim_finish(sim_driver *driver)
{
    driver->is_finished = true;
}

/* ---- Operations ---- */

/* Counts messages of one size, and returns that size on the wire. */
static double count_messages(sim_driver *driver, int count, double payload_bytes)
{
    const sim_network *network = driver->traffic.setup->network;
    const double wire_bytes =
        payload_bytes + ceil(payload_bytes / network->payload_bytes) * network->header_bytes;
    driver->traffic.result->payload_bytes += count * payload_bytes;
    driver->posted_bytes += count * wire_bytes;
    return wire_bytes;
}

static double message_payload_bytes(const sim_operation *operation, const sim_leg *leg,
                                    const sim_route *route)
{
    return greater(round(operation->bytes * leg->share * route->share), 1);
}

static void try_step(sim_driver *driver, int slot, int leg_index)
{
    const posting *posted = &driver->postings.items[slot];
    const sim_pattern *pattern = posted->operation.pattern;
    leg_progress *progress = &posted->legs[leg_index];
    if (progress->messages_out > 0 || progress->steps_done == pattern->step_count ||
        progress->steps_fed < progress->steps_done)
        return;

    const sim_leg *leg = &pattern->legs[leg_index];
    const sim_connection *connection = &driver->traffic.setup->connections[leg->connection];
    progress->messages_out = connection->route_count;
    progress->started_ps = driver->now_ps;
    for (int r = connection->first_route; r < connection->first_route + connection->route_count; r++) {
        traffic_pair *pair = &driver->traffic.pairs[r];
        const double wire_bytes =
            count_messages(driver, 1, message_payload_bytes(&posted->operation, leg, pair->route));
        traffic_post(&driver->traffic, pair, (int64_t)wire_bytes, (int64_t)slot << 32 | leg_index);
        if (driver->traffic.memory->exhausted)
            return;
        driver->engine->start(driver->engine_state, r, driver->now_ps);
    }
}

static void post_instantly(sim_driver *driver, const sim_operation *operation, int64_t tag)
{
    const sim_setup *setup = driver->traffic.setup;
    const sim_pattern *pattern = operation->pattern;
    for (const sim_leg *leg = pattern->legs; leg < pattern->legs + pattern->leg_count; leg++) {
        const sim_connection *connection = &setup->connections[leg->connection];
        for (int r = connection->first_route; r < connection->first_route + connection->route_count; r++)
            (void)count_messages(driver, pattern->step_count,
                                 message_payload_bytes(operation, leg, &setup->routes[r]));
    }
    sim_set_alarm(driver, driver->now_ps + operation->least_ps, tag);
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

void sim_post(sim_driver *driver, sim_operation operation, int64_t tag)
{
    const sim_pattern *pattern = operation.pattern;
    if (!driver->engine || pattern->leg_count == 0 || pattern->step_count == 0) {
        post_instantly(driver, &operation, tag);
        return;
    }
    const int slot = take_slot(driver, pattern->leg_count);
    if (slot < 0)
        return;
    posting *posted = &driver->postings.items[slot];
    posted->operation = operation;
    posted->tag = tag;
    posted->earliest_end_ps = driver->now_ps + operation.least_ps;
    posted->legs_left = pattern->leg_count;
    for (int leg = 0; leg < pattern->leg_count; leg++)
        posted->legs[leg] = (leg_progress){.steps_fed = pattern->step_count};
    for (int leg = 0; leg < pattern->leg_count; leg++)
        if (pattern->legs[leg].feeds != SIM_NO_LEG)
            posted->legs[pattern->legs[leg].feeds].steps_fed = 0;
    for (int leg = 0; leg < pattern->leg_count; leg++)
        try_step(driver, slot, leg);
}

static void end_message(sim_driver *driver, int64_t message_tag)
{
    const int slot = (int)(message_tag >> 32), leg = (int)(message_tag & INT32_MAX);
    posting *posted = &driver->postings.items[slot];
    const sim_pattern *pattern = posted->operation.pattern;
    leg_progress *progress = &posted->legs[leg];
    if (--progress->messages_out > 0)
        return;

    driver->traffic.result->transfer_count++;
    driver->traffic.result->transfer_ps += (double)(driver->now_ps - progress->started_ps);
    progress->steps_done++;
    try_step(driver, slot, leg);
    const int fed = pattern->legs[leg].feeds;
    if (fed != SIM_NO_LEG) {
        posted->legs[fed].steps_fed++;
        try_step(driver, slot, fed);
    }
    if (progress->steps_done == pattern->step_count && --posted->legs_left == 0) {
        sim_set_alarm(driver, sim_later(driver->now_ps, posted->earliest_end_ps), posted->tag);
        posted->next_free = driver->first_free;
        driver->first_free = slot + 1;
    }
}

/* ---- Phases ---- */

static void hand_over(sim_driver *driver, const sim_engine *next)
{
    sim_backlogs backlogs = {0};
    driver->engine->save(driver->engine_state, driver->now_ps, &backlogs);
    if (driver->traffic.memory->exhausted)
        return;
    driver->engine = next;
    driver->engine_state = next->load(&driver->traffic, driver->now_ps, &backlogs);
}

static void close_phase(sim_driver *driver)
{
    const sim_traffic *traffic = &driver->traffic;
    if (driver->engine == &sim_packet_engine)
        driver->packet_bytes += traffic->delivered_bytes - driver->phase_from_bytes;
    driver->phase_from_bytes = traffic->delivered_bytes;
    if (!driver->phases || driver->phase < 0)
        return;

    const sim_network *network = traffic->setup->network;
    double congestion = 0;
    for (int p = 0; p < network->port_count; p++) {
        const sim_port_counters *counters = &traffic->result->ports[p];
        congestion += counters->queue_byte_ps + counters->paused_ps * network->ports[p].headroom_bytes;
    }
    driver->phases->congestion[driver->phase] = congestion - driver->congestion_so_far;
    driver->congestion_so_far = congestion;
}

static void open_next_phase(sim_driver *driver)
{
    const sim_phases *phases = driver->phases;
    close_phase(driver);
    driver->phase++;
    driver->traffic.stop_bytes += driver->phase + 1 < phases->count ? phases->phase_bytes : INFINITY;
    const bool wants_packets = phases->on_packets && phases->on_packets[driver->phase];
    const sim_engine *wanted = wants_packets ? &sim_packet_engine : &sim_fluid_engine;
    if (wanted != driver->engine)
        hand_over(driver, wanted);
}

/* ---- The loop ---- */

static status take_turn(sim_driver *driver, void *workload_state, message *why)
{
    sim_traffic *traffic = &driver->traffic;
    TRY(traffic_check(traffic, why));
    sim_ps stopped_ps = SIM_NEVER;
    if (driver->engine)
        TRY(driver->engine->advance(driver->engine_state, &stopped_ps, why));
    if (stopped_ps != SIM_NEVER) {
        driver->now_ps = sim_later(driver->now_ps, stopped_ps);
        open_next_phase(driver);
        return STATUS_OK;
    }

    TRY(traffic_check(traffic, why));
    if (sim_agenda_next_ps(&traffic->agenda) == SIM_NEVER)
        return FAIL(STATUS_STALLED, why, "the workload waits for itself after %s: nothing is left to send",
                    units_rounded((double)driver->now_ps / PS_PER_S, UNIT_TIME).text);
    const sim_event event = sim_agenda_take(&traffic->agenda);
    if (event.at_ps > CLOCK_LIMIT_PS)
        return FAIL(STATUS_STALLED, why, "the workload has not ended after 53 simulated days");
    driver->now_ps = sim_later(driver->now_ps, event.at_ps);
    if (event.kind == TRAFFIC_MESSAGE_DONE)
        end_message(driver, event.subject);
    else
        traffic->setup->workload->hear(workload_state, event.subject);
    return STATUS_OK;
}

status sim_drive(const sim_setup *setup, const sim_phases *phases, sim_volume *volume, arena *memory,
                 sim_result *result, message *why)
{
    *result = (sim_result){.ports = ARENA_NEW(memory, sim_port_counters, setup->network->port_count)};
    sim_driver driver = {.engine = setup->engine, .phases = phases, .phase = -1};
    traffic_open(&driver.traffic, setup, memory, result);
    if (phases)
        driver.traffic.stop_bytes = volume->warm_up_bytes;
    if (driver.engine && !memory->exhausted)
        driver.engine_state = driver.engine->load(&driver.traffic, 0, &(sim_backlogs){0});
    void *workload_state =
        memory->exhausted ? NULL : setup->workload->begin(setup->workload_plan, &driver, memory);
    if (!workload_state)
        return OUT_OF_MEMORY(why);

    while (!driver.is_finished)
        TRY(take_turn(&driver, workload_state, why));

    close_phase(&driver);
    *volume = (sim_volume){driver.warm_up_bytes, driver.posted_bytes - driver.warm_up_bytes};
    result->span_ps = driver.now_ps - driver.measuring_from_ps;
    result->packet_share = volume->measured_bytes > 0
                               ? lesser(driver.packet_bytes / volume->measured_bytes, 1)
                               : setup->engine == &sim_packet_engine;
    return traffic_check(&driver.traffic, why);
}

status sim_run(const sim_setup *setup, arena *memory, sim_result *result, message *why)
{
    sim_volume volume;
    return sim_drive(setup, NULL, &volume, memory, result, why);
}
