/* The fluid engine's set-up and main loop; state.h describes the method. */
#include "simcore/fluid/state.h"

#include "common/units.h"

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

static const fluid_kernel *best_kernel(const sim_setup *setup)
{
#ifdef FLUID_HAS_AVX2_KERNEL
    if (!setup->no_avx2 && __builtin_cpu_supports("avx2"))
        return &fluid_kernel_avx2;
#endif
    (void)setup;
    return &fluid_kernel_portable;
}

/* NICs first, then ports that go up by rising tier, then those that go across or down by falling tier. */
static int port_rank(const sim_network *network, const sim_port *port)
{
    const int tier = network->nodes[port->node].tier, peer_tier = network->nodes[port->peer].tier;
    if (tier == 0 || peer_tier > tier)
        return tier;
    return network->top_tier + 2 * (network->top_tier - tier) + (peer_tier < tier);
}

static bool make_ports(fluid_engine *engine, arena *memory)
{
    const sim_network *network = engine->network;
    engine->rank_count = 3 * network->top_tier + 1;
    engine->ports = ARENA_NEW(memory, fluid_port, network->port_count);
    engine->accounts = ARENA_NEW(memory, pfc_account, network->port_count);
    engine->switches = ARENA_NEW(memory, fluid_switch, network->node_count);
    engine->watched = ARENA_NEW(memory, index_list, engine->rank_count);
    engine->backlogged = new_index_list(memory, network->port_count);
    engine->slack = new_index_list(memory, network->port_count);
    engine->feeding = new_index_list(memory, network->port_count);
    engine->near = new_index_list(memory, network->port_count);
    engine->earlier_near = new_index_list(memory, network->port_count);
    if (memory->exhausted)
        return false;

    for (int p = 0; p < network->port_count; p++) {
        fluid_port *port = &engine->ports[p];
        port->free_rate = network->ports[p].bytes_per_ps;
        port->allowed_rate = INFINITY;
        port->speed_bps = network->ports[p].speed_bps;
        port->rank = (short)port_rank(network, &network->ports[p]);
        port->watch_index = -1;
        port->buffer = &engine->switches[network->ports[p].node];
        port->counters = &engine->traffic->result->ports[p];
        port->sent_step = -1;
        engine->watched[port->rank].count++;
    }
    for (int rank = 0; rank < engine->rank_count; rank++)
        engine->watched[rank] = new_index_list(memory, engine->watched[rank].count);
    return !memory->exhausted;
}

static void allow_for_segments(fluid_engine *engine, const sim_route *route)
{
    int segments = 1;
    for (int hop = 1; hop < route->hop_count; hop++)
        segments += engine->ports[route->ports[hop]].rank <= engine->ports[route->ports[hop - 1]].rank;
    if (segments > engine->segment_count)
        engine->segment_count = segments;
    for (int c = 0; c < route->choice_count; c++)
        allow_for_segments(engine, &route->choices[c]);
}

static bool make_flows(fluid_engine *engine, arena *memory)
{
    const sim_setup *setup = engine->traffic->setup;
    size_t hop_total = 0;
    engine->short_step_ps = engine->base_step_ps = (sim_ps)clamped(
        STEP_BYTES / sim_from_bps(engine->network->host_speed_bps), LEAST_BASE_STEP_PS, MOST_BASE_STEP_PS);
    engine->segment_count = 1;
    for (int f = 0; f < setup->route_count; f++) {
        const traffic_pair *pair = &engine->traffic->pairs[f];
        allow_for_segments(engine, &setup->routes[f]);
        engine->short_step_ps = sim_earlier(engine->short_step_ps, traffic_round_trip_ps(pair));
        hop_total += (size_t)pair->route->hop_count;
    }
    engine->short_step_ps = sim_later(engine->short_step_ps, (sim_ps)LEAST_SHORT_STEP_PS);

    const double longest_ps = fluid_longest_step_for_pfc_ps(engine->network);
    engine->least_base_step_ps = engine->base_step_ps =
        (sim_ps)clamped(longest_ps, (double)engine->short_step_ps, (double)engine->base_step_ps);
    engine->most_base_step_ps =
        setup->plain_steps ? 0 : (sim_ps)lesser(longest_ps / CROWDED_PFC_MARGIN, MOST_CROWDED_STEP_PS);

    engine->packet_ps = sim_packet_bytes(engine->network) / sim_from_bps(engine->network->host_speed_bps);
    engine->sparse_rate = sim_packet_bytes(engine->network) / SPARSE_GAP_PS;
    engine->least_packet_rate = sim_packet_bytes(engine->network) / (double)engine->short_step_ps;
    engine->lane_capacity = (setup->route_count / BLOCK_LANES + 1) * BLOCK_LANES;
    engine->flows = ARENA_NEW(memory, fluid_flow, setup->route_count);
    engine->blocks = ARENA_NEW(memory, lane_block, engine->lane_capacity / BLOCK_LANES);
    engine->lane_flows = ARENA_NEW(memory, int, engine->lane_capacity);
    engine->cells = ARENA_NEW(memory, parcel, (size_t)engine->segment_count * (size_t)engine->lane_capacity);
    engine->due = new_index_list(memory, engine->lane_capacity);
    engine->attention = new_index_list(memory, engine->lane_capacity);
    int *entries = ARENA_NEW(memory, int, hop_total);
    if (memory->exhausted)
        return false;
    for (int f = 0; f < setup->route_count; f++) {
        engine->flows[f].entries = entries;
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
    *engine = (fluid_engine){.traffic = traffic,
                             .network = traffic->setup->network,
                             .kernel = best_kernel(traffic->setup),
                             .random = random_open(traffic->setup->seed, RANDOM_PURPOSE + (uint64_t)now_ps),
                             .now_ps = now_ps,
                             .ending_step_ps = INFINITY,
                             .progress_ps = now_ps};
    if (!make_ports(engine, memory) || !make_flows(engine, memory))
        return NULL;
    traffic->queue_wait_ps = fluid_queue_wait_ps;
    traffic->engine = engine;
    fluid_prepare_pfc(engine);
    for (int f = 0; f < traffic->setup->route_count && !memory->exhausted; f++)
        if (traffic->pairs[f].messages.first)
            fluid_flow_join(engine, f, now_ps);
    for (int i = 0; i < backlogs->count && !memory->exhausted; i++)
        fluid_load_backlog(engine, &backlogs->items[i]);
    return engine;
}

static void start(void *state, int pair, sim_ps now_ps)
{
    fluid_catch_up(state, now_ps);
    fluid_flow_start(state, pair, now_ps);
}

static void pass_segments_on(fluid_engine *engine)
{
    for (int segment = engine->segment_count - 1; segment > 0; segment--) {
        parcel *cells = engine->cells + (size_t)segment * (size_t)engine->lane_capacity;
        memcpy(cells, cells - engine->lane_capacity, (size_t)engine->lane_count * sizeof *cells);
    }
}

/* It doubles or halves, with some slack between the two so that it does not flap. */
static void follow_crowding(fluid_engine *engine)
{
    const double turns_ps = CROWDED_TURNS * engine->packet_ps * engine->lane_count;
    const double step_ps = (double)engine->base_step_ps * engine->busy_nic_count;
    if (turns_ps > 2 * step_ps && 2 * engine->base_step_ps <= engine->most_base_step_ps)
        engine->base_step_ps *= 2;
    else if (turns_ps <= 0.75 * step_ps && engine->base_step_ps > engine->least_base_step_ps)
        engine->base_step_ps /= 2;
    else
        return;
    fluid_set_look_ahead(engine);
}

static void step(fluid_engine *engine, sim_ps length_ps)
{
    engine->earlier_step_from_ps = engine->step_from_ps;
    engine->step_from_ps = engine->now_ps;
    engine->now_ps += length_ps;
    engine->step_ps = (double)length_ps;
    engine->per_step_ps = 1 / engine->step_ps;
    engine->step_number++;
    engine->is_calm = true;
    engine->queue_may_surge = false;

    pass_segments_on(engine);
    engine->kernel->pace(engine);
    fluid_run_due_senders(engine);
    engine->kernel->offer(engine);
    fluid_serve_ports(engine);
    engine->kernel->collect(engine);
    engine->traffic->delivered_bytes += engine->step_delivered_bytes;
    engine->traffic->result->work_count += engine->lane_count;

    if (engine->now_ps >= engine->booked_ps + STEPS_PER_BOOKING * engine->base_step_ps) {
        engine->booked_ps = engine->now_ps;
        fluid_rebook_lanes(engine);
    }
    for (int i = 0; i < engine->attention.count; i++) {
        if (i + FETCH_AHEAD < engine->attention.count)
            fluid_prefetch_flow(engine, engine->attention.items[i + FETCH_AHEAD]);
        fluid_flow_attend(engine, engine->attention.items[i]);
    }
    follow_crowding(engine);
    fluid_apply_pfc(engine);
    for (int i = 0; i < engine->slack.count; i++) {
        engine->is_calm = false; /* a queue ran dry, so the step's rates are not the next one's */
        fluid_review_port(engine, engine->slack.items[i]);
    }
    if (engine->step_delivered_bytes > 0 || engine->near.count == 0)
        engine->progress_ps = engine->now_ps;
}

/* Among many long messages the order of a few short ones hardly matters. So those get as many flow steps as
 * they would alone, and no more. */
static sim_ps shortest_step_ps(const fluid_engine *engine)
{
    const sim_ps most_ps =
        engine->queue_may_surge || engine->traffic->setup->plain_steps
            ? engine->short_step_ps
            : sim_earlier(ENDING_ROUND_TRIPS * engine->short_step_ps, engine->base_step_ps);
    if (engine->short_count == 0)
        return most_ps;
    const double thinning = (double)engine->lane_count / engine->short_count;
    return (sim_ps)lesser(thinning * engine->ending_step_ps, (double)most_ps);
}

/* Every start and coasting event that has been heard of falls within the next step. */
static sim_ps least_step_ps(const fluid_engine *engine)
{
    const bool is_short =
        engine->ending_step_ps < INFINITY || engine->queue_may_surge || engine->traffic->setup->plain_steps;
    return sim_later(is_short ? shortest_step_ps(engine) : engine->base_step_ps,
                     engine->latest_ps - engine->now_ps);
}

/* A longer step follows settled flows as well. PFC looks ahead by base steps, so it must be far off. */
static sim_ps settled_step_ps(const fluid_engine *engine, sim_ps room_ps)
{
    const bool is_settled =
        engine->now_ps - engine->lanes_changed_ps > STEPS_TO_SETTLE * engine->base_step_ps;
    const sim_ps least_ps = least_step_ps(engine);
    if (!is_settled || least_ps < engine->base_step_ps || engine->is_pressed || engine->segment_count > 1)
        return least_ps;
    return sim_later(least_ps, sim_earlier(room_ps, SETTLED_STEP_FACTOR * engine->base_step_ps));
}

/* After a step in which nothing changed, the next may run until something is due to. */
static sim_ps next_step_ps(fluid_engine *engine, sim_ps room_ps)
{
    const sim_setup *setup = engine->traffic->setup;
    const sim_ps least_ps = settled_step_ps(engine, room_ps);
    const bool window_feels_queues = setup->has_windows && engine->backlogged.count > 0;
    if (!engine->is_calm || engine->is_pressed || setup->plain_steps || window_feels_queues ||
        engine->segment_count > 1)
        return least_ps;
    const double calm_ps = lesser(engine->kernel->calm_ps(engine), fluid_ports_calm_ps(engine));
    if (calm_ps == INFINITY)
        return least_ps;
    return sim_later(least_ps, sim_earlier(room_ps, (sim_ps)lesser(calm_ps, 0x1p60) - 1));
}

static status advance(void *state, sim_ps *stopped_ps, message *why)
{
    fluid_engine *engine = state;
    sim_traffic *traffic = engine->traffic;
    while (traffic->delivered_bytes < traffic->stop_bytes) {
        TRY(traffic_check(traffic, why));
        const sim_ps agenda_ps = sim_agenda_next_ps(&traffic->agenda);
        const sim_ps coasting_ps = sim_agenda_next_ps(&engine->coasting);
        const sim_ps until_ps = sim_earlier(agenda_ps, coasting_ps);
        if (fluid_is_stepping(engine) && engine->now_ps + least_step_ps(engine) <= until_ps) {
            step(engine, next_step_ps(engine, until_ps - engine->now_ps));
        } else if (coasting_ps <= agenda_ps && coasting_ps != SIM_NEVER) {
            fluid_run_coasting_event(engine);
        } else {
            return STATUS_OK;
        }
        traffic_pass_time(traffic, sim_later(engine->now_ps, engine->latest_ps));
        if (engine->near.count > 0 &&
            engine->now_ps - engine->progress_ps > STEPS_TO_DEADLOCK * engine->base_step_ps)
            return traffic_deadlock(traffic, engine->near.items[0], engine->progress_ps, why);
    }
    *stopped_ps = sim_later(engine->now_ps, engine->latest_ps);
    return STATUS_OK;
}

static double sent_bytes(const void *state, int pair, sim_ps now_ps)
{
    const fluid_engine *engine = state;
    const fluid_flow *flow = &engine->flows[pair];
    const traffic_pair *own = &engine->traffic->pairs[pair];
    if (flow->mode == FLOW_STEPPED)
        return LANE(engine, flow->lane, LANE_SENT);
    const double coasted_bytes =
        flow->mode == FLOW_COASTING ? flow->pace * (double)(now_ps - flow->since_ps) : 0;
    return lesser(own->sender.sent_bytes + coasted_bytes, own->posted_bytes);
}

static void save(void *state, sim_ps now_ps, sim_backlogs *backlogs)
{
    fluid_engine *engine = state;
    if (fluid_is_stepping(engine) && engine->now_ps < now_ps)
        step(engine, now_ps - engine->now_ps);
    engine->now_ps = now_ps;
    for (int f = 0; f < engine->traffic->setup->route_count; f++)
        if (engine->flows[f].mode != FLOW_IDLE)
            fluid_flow_save(engine, f, backlogs);
}

const sim_engine sim_fluid_engine = {"fluid", load, start, advance, sent_bytes, save};
