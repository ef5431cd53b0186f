/* Moves queue pairs between their paths. A queue pair moves only when all that it has sent is acknowledged,
 * so its packets are never reordered and no engine holds any of its bytes.
 *
 *   - *Flowlets.* After a silence the next message takes a path at random.
 *   - *Tensor-aware.* Switches count, for each port, the bytes of the pieces under way by their urgency. The
 *     sender's leaf gives a piece the path whose fullest port would clear it first. */
#include "simcore/runtime/state.h"

#include "common/random.h"
#include "common/units.h"

#include <string.h>

enum { RANDOM_PURPOSE = 0xBA1A };

/* So much is a byte of a more urgent piece made to count, so that others leave it the emptier path. */
static const double URGENT_WEIGHT = 2;

typedef struct {
    double bytes[SIM_URGENCIES];
} port_load;

/* A message on a queue pair that can move. Item 0 is unused, so that 0 ends a chain. */
typedef struct {
    int64_t tag;
    double bytes;
    int pair, urgency, next;
} piece;

typedef struct {
    int under_way;
    int first_held, last_held; /* pieces that wait for those under way, in order to move */
    sim_ps silent_from_ps;
    port_load own;
} mover;

/* A change of load that only the leaf that made it knows of yet. */
typedef struct {
    const sim_route *path;
    double bytes;
    int urgency;
    sim_ps reported_ps;
} report;

typedef struct {
    LIST_OF(report) unreported; /* oldest first */
} leaf_view;

struct balancer {
    LIST_OF(piece) pieces;
    int free_piece;
    mover *movers;       /* [route_count] */
    port_load *reported; /* [port_count] */
    leaf_view *leaves;   /* [node_count] */
    sim_agenda arrivals; /* the pieces of this instant, by urgency */
    random_stream random;
};

balancer *balancer_open(const sim_setup *setup, arena *memory)
{
    balancer *self = ARENA_NEW(memory, balancer, 1);
    if (!self || !LIST_PUSH(memory, &self->pieces, (piece){0}))
        return NULL;
    self->movers = ARENA_NEW(memory, mover, setup->route_count);
    self->reported = ARENA_NEW(memory, port_load, setup->network->port_count);
    self->leaves = ARENA_NEW(memory, leaf_view, setup->network->node_count);
    self->random = random_open(setup->seed, RANDOM_PURPOSE);
    return self;
}

/* ---- What switches know ---- */

static int leaf_of(const sim_runtime *runtime, const sim_route *path)
{
    return runtime->setup.network->ports[path->ports[0]].peer;
}

/* The links at the two hosts are on every path. */
static void add_load(balancer *self, const sim_route *path, int urgency, double bytes)
{
    for (int hop = 1; hop + 1 < path->hop_count; hop++)
        self->reported[path->ports[hop]].bytes[urgency] += bytes;
}

static void announce(sim_runtime *runtime, const piece *changed, double sign)
{
    const sim_route *path = runtime->traffic.pairs[changed->pair].route;
    const report news = {path, sign * changed->bytes, changed->urgency,
                         runtime->now_ps + runtime->setup.balancing.report_delay_ps};
    const int leaf = leaf_of(runtime, path);
    runtime->balancer->movers[changed->pair].own.bytes[changed->urgency] += news.bytes;
    if (LIST_PUSH(runtime->traffic.memory, &runtime->balancer->leaves[leaf].unreported, news))
        sim_agenda_add(&runtime->traffic.agenda, runtime->traffic.memory, news.reported_ps,
                       EVENT_LOAD_REPORTED, leaf);
}

void balancer_hear_report(sim_runtime *runtime, int leaf)
{
    leaf_view *view = &runtime->balancer->leaves[leaf];
    report *reports = view->unreported.items;
    add_load(runtime->balancer, reports->path, reports->urgency, reports->bytes);
    memmove(reports, reports + 1, (size_t)--view->unreported.count * sizeof *reports);
}

/* Turns the reported loads into what the pair's leaf knows of all other pairs, or with -1 back again. */
static void look_from_leaf(sim_runtime *runtime, int pair, double sign)
{
    balancer *self = runtime->balancer;
    const sim_route *path = runtime->traffic.pairs[pair].route;
    const leaf_view *view = &self->leaves[leaf_of(runtime, path)];
    for (const report *each = view->unreported.items; each < LIST_END(&view->unreported); each++)
        add_load(self, each->path, each->urgency, sign * each->bytes);
    for (int urgency = 0; urgency < SIM_URGENCIES; urgency++)
        add_load(self, path, urgency, -sign * self->movers[pair].own.bytes[urgency]);
}

static double clearing_ps(const sim_runtime *runtime, const sim_route *path, const piece *added)
{
    double longest_ps = 0;
    for (int hop = 1; hop + 1 < path->hop_count; hop++) {
        const port_load *load = &runtime->balancer->reported[path->ports[hop]];
        double bytes = added->bytes;
        for (int urgency = 0; urgency < SIM_URGENCIES; urgency++)
            bytes += load->bytes[urgency] * (urgency < added->urgency ? URGENT_WEIGHT : 1);
        longest_ps =
            greater(longest_ps, bytes / runtime->setup.network->ports[path->ports[hop]].bytes_per_ps);
    }
    return longest_ps;
}

/* A pair with pieces under way would have to wait for them, so it moves only to gain more than a round trip.
 * The search starts at random, so that leaves that know the same do not all choose the same. */
static const sim_route *least_loaded_path(sim_runtime *runtime, const piece *added)
{
    const sim_route *home = &runtime->setup.routes[added->pair];
    const traffic_pair *pair = &runtime->traffic.pairs[added->pair];
    const sim_route *best = pair->route;
    look_from_leaf(runtime, added->pair, 1);
    double best_ps =
        clearing_ps(runtime, best, added) -
        (runtime->balancer->movers[added->pair].under_way > 0 ? (double)traffic_round_trip_ps(pair) : 0);
    for (int i = 0, first = random_below(&runtime->balancer->random, home->choice_count);
         i < home->choice_count; i++) {
        const sim_route *path = &home->choices[(first + i) % home->choice_count];
        const double path_ps = clearing_ps(runtime, path, added);
        if (path_ps < best_ps) {
            best = path;
            best_ps = path_ps;
        }
    }
    look_from_leaf(runtime, added->pair, -1);
    return best;
}

static const sim_route *flowlet_path(sim_runtime *runtime, const piece *added)
{
    const sim_route *home = &runtime->setup.routes[added->pair];
    const mover *own = &runtime->balancer->movers[added->pair];
    const bool was_silent = own->under_way == 0 &&
                            runtime->now_ps - own->silent_from_ps >= runtime->setup.balancing.flowlet_gap_ps;
    return was_silent ? &home->choices[random_below(&runtime->balancer->random, home->choice_count)]
                      : runtime->traffic.pairs[added->pair].route;
}

/* ---- Pieces ---- */

static bool is_tensor_aware(const sim_runtime *runtime)
{
    return runtime->setup.balancing.policy == SIM_TENSOR_AWARE;
}

static void hold(balancer *self, mover *own, int number)
{
    self->pieces.items[number].next = 0;
    *(own->first_held ? &self->pieces.items[own->last_held].next : &own->first_held) = number;
    own->last_held = number;
}

static void place(sim_runtime *runtime, int number)
{
    balancer *self = runtime->balancer;
    const piece *placed = &self->pieces.items[number];
    mover *own = &self->movers[placed->pair];
    traffic_pair *pair = &runtime->traffic.pairs[placed->pair];
    const sim_route *path =
        own->first_held ? NULL
                        : (is_tensor_aware(runtime) ? least_loaded_path : flowlet_path)(runtime, placed);
    if (!path || (path != pair->route && own->under_way > 0)) {
        hold(self, own, number);
        return;
    }
    if (path != pair->route)
        traffic_reroute(&runtime->traffic, pair, path);
    own->under_way++;
    if (is_tensor_aware(runtime))
        announce(runtime, placed, 1);
    loads_note_path(runtime, placed->pair, placed->bytes);
    postings_transmit(runtime, placed->pair, placed->bytes,
                      traffic_expect(&runtime->traffic, 1, ~(int64_t)number));
}

void balancer_send(sim_runtime *runtime, int pair, double wire_bytes, int urgency, int64_t tag)
{
    balancer *self = runtime->balancer;
    arena *memory = runtime->traffic.memory;
    if (!self->free_piece && !LIST_PUSH(memory, &self->pieces, (piece){0}))
        return;
    const int number = self->free_piece ? self->free_piece : self->pieces.count - 1;
    self->free_piece = self->pieces.items[number].next;
    self->pieces.items[number] = (piece){tag, wire_bytes, pair, urgency, 0};
    if (self->arrivals.heap.count == 0)
        sim_agenda_add(&runtime->traffic.agenda, memory, runtime->now_ps, EVENT_PLACE_PIECES, 0);
    sim_agenda_add(&self->arrivals, memory, is_tensor_aware(runtime) ? urgency : 0, 0, number);
}

void balancer_place_arrivals(sim_runtime *runtime)
{
    while (runtime->balancer->arrivals.heap.count > 0 && !runtime->traffic.memory->exhausted)
        place(runtime, (int)sim_agenda_take(&runtime->balancer->arrivals).subject);
}

int64_t balancer_end_message(sim_runtime *runtime, int64_t tag)
{
    if (tag >= 0)
        return tag;
    balancer *self = runtime->balancer;
    const piece ended = self->pieces.items[~tag];
    mover *own = &self->movers[ended.pair];
    self->pieces.items[~tag].next = self->free_piece;
    self->free_piece = (int)~tag;
    if (is_tensor_aware(runtime))
        announce(runtime, &ended, -1);
    if (--own->under_way > 0)
        return ended.tag;

    own->silent_from_ps = runtime->now_ps - traffic_round_trip_ps(&runtime->traffic.pairs[ended.pair]);
    int number = own->first_held;
    own->first_held = 0;
    for (int next; number && !runtime->traffic.memory->exhausted; number = next) {
        next = self->pieces.items[number].next;
        place(runtime, number);
    }
    return ended.tag;
}

void balancer_hold_still(sim_runtime *runtime, const sim_pattern *pattern, sim_ps time_ps)
{
    if (runtime->balancer)
        FOR_EACH_ROUTE (&runtime->setup, pattern, transfer, r)
            runtime->balancer->movers[r].silent_from_ps += time_ps;
}
