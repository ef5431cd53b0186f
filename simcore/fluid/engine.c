/* The fluid engine's set-up and main loop; state.h describes the method. */
#include "simcore/fluid/engine.h"

#include "common/units.h"
#include "simcore/fluid/acknowledgements.h"
#include "simcore/fluid/entries.h"
#include "simcore/fluid/flows.h"
#include "simcore/fluid/kernel.h"
#include "simcore/fluid/pfc.h"
#include "simcore/fluid/receivers.h"
#include "simcore/fluid/stepped.h"

#include <math.h>
#include <string.h>

/* The base step is the time in which a host sends STEP_BYTES, within bounds: queues and thresholds are sizes.
 * It shrinks when a message is about to end, or a queue may surge. */
static const double STEP_BYTES = 200e3;
static const double LEAST_SHORT_STEP_PS = 2e6, LEAST_BASE_STEP_PS = 8e6, MOST_BASE_STEP_PS = 16e6;

/* A sender with longer gaps is followed packet by packet. */
static const double SPARSE_GAP_PS = 32e6;

/* Flows that have had the same company for so many base steps only swing about their shares. */
enum { STEPS_TO_SETTLE = 256, SETTLED_STEP_FACTOR = 2 };

/* A NIC with hundreds of flows gives each a packet so seldom that nothing can react within a base step. That
 * then grows to so many turns of the round robin, if PFC still has this many times the room that it needs. */
static const double CROWDED_TURNS = 2, CROWDED_PFC_MARGIN = 2, MOST_CROWDED_STEP_PS = 256e6;

enum { STEPS_PER_BOOKING = 32, STEPS_TO_DEADLOCK = 1000, RANDOM_PURPOSE = 0xF1D };

/* Fewer lanes are not worth sharing among threads. */
enum { LEAST_SHARED_LANES = 512 };

typedef struct {
    lane_part parts[TEAM_MOST_THREADS];
    int part_count;
    int *due, *attention; /* [lanes.capacity] for the parts' lists */
    const fluid_kernel *kernel;
    fluid_state state;
    fluid_pfc pfc;

    sim_ps least_base_step_ps, most_base_step_ps; /* it grows while NICs are crowded */
    double packet_ps;                             /* on a host's link */
    sim_ps booked_ps;
    sim_ps progress_ps; /* the latest step that delivered something, or had no port near a pause */
} fluid_engine;

static const fluid_kernel *best_kernel(const sim_setup *setup)
{
#ifdef FLUID_HAS_AVX2_KERNEL
    if (!setup->no_avx2 && __builtin_cpu_supports("avx2"))
        return &fluid_kernel_avx2;
#endif
    (void)setup;
    return &fluid_kernel_portable;
}

static void allow_for_segments(fluid_engine *engine, const sim_route *route)
{
    fluid_state *state = &engine->state;
    int segments = 1;
    for (int hop = 1; hop < route->hop_count; hop++)
        segments += state->ports.all[route->ports[hop]].rank <= state->ports.all[route->ports[hop - 1]].rank;
    if (segments > state->lanes.segment_count)
        state->lanes.segment_count = segments;
    for (int c = 0; c < route->choice_count; c++)
        allow_for_segments(engine, &route->choices[c]);
}

static bool make_flows(fluid_engine *engine, arena *memory)
{
    fluid_state *state = &engine->state;
    const sim_setup *setup = state->traffic->setup;
    size_t hop_total = 0;
    state->clock.short_step_ps = state->clock.base_step_ps = (sim_ps)clamped(
        STEP_BYTES / sim_from_bps(state->network->host_speed_bps), LEAST_BASE_STEP_PS, MOST_BASE_STEP_PS);
    state->lanes.segment_count = 1;
    for (int f = 0; f < setup->route_count; f++) {
        const traffic_pair *pair = &state->traffic->pairs[f];
        allow_for_segments(engine, &setup->routes[f]);
        state->clock.short_step_ps = sim_earlier(state->clock.short_step_ps, traffic_round_trip_ps(pair));
        hop_total += (size_t)setup->routes[f].hop_count;
    }
    state->clock.short_step_ps = sim_later(state->clock.short_step_ps, (sim_ps)LEAST_SHORT_STEP_PS);

    const double longest_ps = pfc_longest_step_ps(state->network);
    engine->least_base_step_ps = state->clock.base_step_ps =
        (sim_ps)clamped(longest_ps, (double)state->clock.short_step_ps, (double)state->clock.base_step_ps);
    engine->most_base_step_ps =
        setup->plain_steps ? 0 : (sim_ps)lesser(longest_ps / CROWDED_PFC_MARGIN, MOST_CROWDED_STEP_PS);

    engine->packet_ps = sim_packet_bytes(state->network) / sim_from_bps(state->network->host_speed_bps);
    state->sparse_rate = sim_packet_bytes(state->network) / SPARSE_GAP_PS;
    state->least_packet_rate = sim_packet_bytes(state->network) / (double)state->clock.short_step_ps;
    state->lanes.capacity = (setup->route_count / BLOCK_LANES + 1) * BLOCK_LANES;
    state->flows = ARENA_NEW(memory, fluid_flow, setup->route_count);
    state->lanes.blocks = ARENA_NEW(memory, lane_block, state->lanes.capacity / BLOCK_LANES);
    state->lanes.flows = ARENA_NEW(memory, int, state->lanes.capacity);
    state->lanes.cells =
        ARENA_NEW(memory, parcel, (size_t)state->lanes.segment_count * (size_t)state->lanes.capacity);
    engine->due = ARENA_NEW(memory, int, state->lanes.capacity);
    engine->attention = ARENA_NEW(memory, int, state->lanes.capacity);
    int *entries = ARENA_NEW(memory, int, hop_total);
    if (memory->exhausted)
        return false;
    for (int f = 0; f < setup->route_count; f++) {
        state->flows[f].entries = entries;
        entries += setup->routes[f].hop_count;
    }
    return true;
}

static void *load(sim_traffic *traffic, sim_ps now_ps, const sim_backlogs *backlogs)
{
    arena *memory = traffic->memory;
    fluid_engine *engine = ARENA_NEW(memory, fluid_engine, 1);
    if (!engine)
        return NULL;
    fluid_state *state = &engine->state;
    engine->kernel = best_kernel(traffic->setup);
    engine->progress_ps = now_ps;
    *state = (fluid_state){.traffic = traffic,
                           .network = traffic->setup->network,
                           .random = random_open(traffic->setup->seed, RANDOM_PURPOSE + (uint64_t)now_ps),
                           .clock.now_ps = now_ps,
                           .lanes.ending_step_ps = INFINITY};
    if (!ports_open(&state->ports, traffic, &state->clock, &state->lanes) || !make_flows(engine, memory) ||
        !pfc_open(&engine->pfc, &state->ports))
        return NULL;
    traffic->queue_wait_ps = ports_queue_wait_ps;
    traffic->engine = &state->ports;
    for (int f = 0; f < traffic->setup->route_count && !memory->exhausted; f++)
        if (traffic->pairs[f].messages.first)
            fluid_flow_join(state, f, now_ps);
    for (const sim_backlog *each = backlogs->items; each < LIST_END(backlogs) && !memory->exhausted; each++) {
        const int port = traffic->pairs[each->pair].route->ports[each->hop];
        ports_load_backlog(&state->ports, port, state->flows[each->pair].entries[each->hop], each->bytes);
        fluid_review_port(state, port);
    }
    return engine;
}

static void start(void *own, int pair, sim_ps now_ps)
{
    fluid_engine *engine = own;
    fluid_state *state = &engine->state;
    fluid_catch_up(state, now_ps);
    fluid_flow_start(state, pair, now_ps);
}

static void pass_segments_on(fluid_state *state)
{
    for (int segment = state->lanes.segment_count - 1; segment > 0; segment--) {
        parcel *cells = state->lanes.cells + (size_t)segment * (size_t)state->lanes.capacity;
        memcpy(cells, cells - state->lanes.capacity, (size_t)state->lanes.count * sizeof *cells);
    }
}

/* It doubles or halves, with some slack between the two so that it does not flap. */
static void follow_crowding(fluid_engine *engine)
{
    fluid_state *state = &engine->state;
    const double turns_ps = CROWDED_TURNS * engine->packet_ps * state->lanes.count;
    const double step_ps = (double)state->clock.base_step_ps * state->ports.busy_nic_count;
    if (turns_ps > 2 * step_ps && 2 * state->clock.base_step_ps <= engine->most_base_step_ps)
        state->clock.base_step_ps *= 2;
    else if (turns_ps <= 0.75 * step_ps && state->clock.base_step_ps > engine->least_base_step_ps)
        state->clock.base_step_ps /= 2;
    else
        return;
    pfc_set_look_ahead(&engine->pfc);
}

__attribute__((flatten)) static void send_part(void *own, int number)
{
    fluid_engine *engine = own;
    lane_part *part = &engine->parts[number];
    fluid_state *state = &engine->state;
    part->lanes = &state->lanes;
    part->clock = &state->clock;
    part->has_windows = state->traffic->setup->has_windows;
    part->range = range_of_part(state->lanes.count, BLOCK_LANES, number, engine->part_count);
    part->due.items = engine->due + part->range.first;
    part->attention.items = engine->attention + part->range.first;
    engine->kernel->pace(part);
    fluid_run_due_senders(state, &part->due);
    engine->kernel->offer(part);
}

static void receive_part(void *own, int number)
{
    fluid_engine *engine = own;
    engine->kernel->collect(&engine->parts[number]);
}

/* From the senders through the ports to the receivers. Returns the bytes that arrived. */
static double move_bytes(fluid_engine *engine)
{
    fluid_state *state = &engine->state;
    thread_team *team = state->lanes.count >= LEAST_SHARED_LANES ? state->traffic->setup->team : NULL;
    engine->part_count = team_size(team);
    pass_segments_on(state);
    team_run(team, send_part, engine);
    ports_serve(&state->ports);
    team_run(team, receive_part, engine);

    double delivered_bytes = 0;
    state->lanes.ending_step_ps = INFINITY;
    for (const lane_part *part = engine->parts; part < engine->parts + engine->part_count; part++) {
        delivered_bytes += part->delivered_bytes;
        state->lanes.ending_step_ps = lesser(state->lanes.ending_step_ps, part->ending_step_ps);
        state->is_calm &= part->due.count == 0;
    }
    return delivered_bytes;
}

static void attend(fluid_state *state, const index_list *flows)
{
    for (int i = 0; i < flows->count; i++) {
        if (i + FETCH_AHEAD < flows->count)
            fluid_prefetch_flow(state, flows->items[i + FETCH_AHEAD]);
        fluid_flow_attend(state, flows->items[i]);
    }
}

__attribute__((flatten)) static void step(fluid_engine *engine, sim_ps length_ps)
{
    fluid_state *state = &engine->state;
    state->clock.earlier_from_ps = state->clock.from_ps;
    state->clock.from_ps = state->clock.now_ps;
    state->clock.now_ps += length_ps;
    state->clock.step_ps = (double)length_ps;
    state->clock.per_step_ps = 1 / state->clock.step_ps;
    state->clock.number++;
    state->is_calm = true;
    state->ports.queue_may_surge = false;

    const double delivered_bytes = move_bytes(engine);
    state->traffic->delivered_bytes += delivered_bytes;
    state->traffic->result->work_count += state->lanes.count;
    if (state->clock.now_ps >= engine->booked_ps + STEPS_PER_BOOKING * state->clock.base_step_ps) {
        engine->booked_ps = state->clock.now_ps;
        fluid_rebook_lanes(state);
    }
    for (int part = 0; part < engine->part_count; part++)
        attend(state, &engine->parts[part].attention);
    follow_crowding(engine);
    pfc_apply(&engine->pfc);
    for (int i = 0; i < engine->pfc.changed.count; i++)
        fluid_review_port(state, engine->pfc.changed.items[i]);
    for (int i = 0; i < state->ports.slack.count; i++) {
        state->is_calm = false; /* a queue ran dry, so the step's rates are not the next one's */
        fluid_review_port(state, state->ports.slack.items[i]);
    }
    if (delivered_bytes > 0 || engine->pfc.near.count == 0)
        engine->progress_ps = state->clock.now_ps;
}

/* Among many long messages the order of a few short ones hardly matters. So those get as many flow steps as
 * they would alone, and no more. */
static sim_ps hurried_step_ps(const fluid_state *state)
{
    const sim_ps most_ps =
        state->ports.queue_may_surge || state->traffic->setup->plain_steps
            ? state->clock.short_step_ps
            : sim_earlier(ENDING_ROUND_TRIPS * state->clock.short_step_ps, state->clock.base_step_ps);
    if (state->short_count == 0)
        return most_ps;
    const double thinning = (double)state->lanes.count / state->short_count;
    return (sim_ps)lesser(thinning * state->lanes.ending_step_ps, (double)most_ps);
}

/* Every start and coasting event that has been heard of falls within the next step. */
static sim_ps least_step_ps(const fluid_state *state)
{
    const bool is_short = state->lanes.ending_step_ps < INFINITY || state->ports.queue_may_surge ||
                          state->traffic->setup->plain_steps;
    return sim_later(is_short ? hurried_step_ps(state) : state->clock.base_step_ps,
                     state->latest_ps - state->clock.now_ps);
}

/* A longer step follows settled flows as well. PFC looks ahead by base steps, so it must be far off. */
static sim_ps settled_step_ps(const fluid_engine *engine, sim_ps room_ps)
{
    const fluid_state *state = &engine->state;
    const bool is_settled =
        state->clock.now_ps - state->lanes_changed_ps > STEPS_TO_SETTLE * state->clock.base_step_ps;
    const sim_ps least_ps = least_step_ps(state);
    if (!is_settled || least_ps < state->clock.base_step_ps || engine->pfc.is_pressed ||
        state->lanes.segment_count > 1)
        return least_ps;
    return sim_later(least_ps, sim_earlier(room_ps, SETTLED_STEP_FACTOR * state->clock.base_step_ps));
}

/* After a step in which nothing changed, the next may run until something is due to. */
static sim_ps next_step_ps(fluid_engine *engine, sim_ps room_ps)
{
    fluid_state *state = &engine->state;
    const sim_setup *setup = state->traffic->setup;
    const sim_ps least_ps = settled_step_ps(engine, room_ps);
    const bool window_feels_queues = setup->has_windows && state->ports.backlogged.count > 0;
    if (!state->is_calm || engine->pfc.is_pressed || setup->plain_steps || window_feels_queues ||
        state->lanes.segment_count > 1)
        return least_ps;
    const double calm_ps =
        lesser(engine->kernel->calm_ps(&state->lanes, &state->clock), ports_calm_ps(&state->ports));
    if (calm_ps == INFINITY)
        return least_ps;
    return sim_later(least_ps, sim_earlier(room_ps, (sim_ps)lesser(calm_ps, 0x1p60) - 1));
}

static status advance(void *own, sim_ps *stopped_ps, message *why)
{
    fluid_engine *engine = own;
    fluid_state *state = &engine->state;
    sim_traffic *traffic = state->traffic;
    while (traffic->delivered_bytes < traffic->stop_bytes) {
        TRY(traffic_check(traffic, why));
        const sim_ps agenda_ps = sim_agenda_next_ps(&traffic->agenda);
        const sim_ps coasting_ps = sim_agenda_next_ps(&state->coasting);
        const sim_ps until_ps = sim_earlier(agenda_ps, coasting_ps);
        if (fluid_is_stepping(state) && state->clock.now_ps + least_step_ps(state) <= until_ps) {
            step(engine, next_step_ps(engine, until_ps - state->clock.now_ps));
        } else if (coasting_ps <= agenda_ps && coasting_ps != SIM_NEVER) {
            fluid_run_coasting_event(state);
        } else {
            return STATUS_OK;
        }
        traffic_pass_time(traffic, sim_later(state->clock.now_ps, state->latest_ps));
        if (engine->pfc.near.count > 0 &&
            state->clock.now_ps - engine->progress_ps > STEPS_TO_DEADLOCK * state->clock.base_step_ps)
            return traffic_deadlock(traffic, engine->pfc.near.items[0], engine->progress_ps, why);
    }
    *stopped_ps = sim_later(state->clock.now_ps, state->latest_ps);
    return STATUS_OK;
}

static double sent_bytes(const void *own, int pair, sim_ps now_ps)
{
    const fluid_engine *engine = own;
    const fluid_state *state = &engine->state;
    const fluid_flow *flow = &state->flows[pair];
    const traffic_pair *counted = &state->traffic->pairs[pair];
    if (flow->mode == FLOW_STEPPED)
        return LANE(&state->lanes, flow->lane, LANE_SENT);
    const double coasted_bytes =
        flow->mode == FLOW_COASTING ? flow->pace * (double)(now_ps - flow->since_ps) : 0;
    return lesser(counted->sender.sent_bytes + coasted_bytes, counted->posted_bytes);
}

static void save(void *own, sim_ps now_ps, sim_backlogs *backlogs)
{
    fluid_engine *engine = own;
    fluid_state *state = &engine->state;
    if (fluid_is_stepping(state) && state->clock.now_ps < now_ps)
        step(engine, now_ps - state->clock.now_ps);
    state->clock.now_ps = now_ps;
    for (int f = 0; f < state->traffic->setup->route_count; f++)
        if (state->flows[f].mode != FLOW_IDLE)
            fluid_flow_save(state, f, backlogs);
}

const sim_engine sim_fluid_engine = {"fluid", load, start, advance, sent_bytes, save};
