#include "simcore/operations/balancer.h"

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
    sim_transport *transport;
    sim_traffic *traffic;
    const sim_setup *setup;
    pair_load *loads;
    LIST_OF(piece) pieces;
    int free_piece;
    mover *movers;       /* [route_count] */
    port_load *reported; /* [port_count] */
    leaf_view *leaves;   /* [node_count] */
    sim_agenda arrivals; /* the pieces of this instant, by urgency */
    random_stream random;
};

balancer *balancer_open(sim_transport *transport, pair_load *loads)
{
    const sim_setup *setup = transport->traffic.setup;
    arena *memory = transport->traffic.memory;
    balancer *self = ARENA_NEW(memory, balancer, 1);
    if (!self || !LIST_PUSH(memory, &self->pieces, (piece){0}))
        return NULL;
    self->transport = transport;
    self->traffic = &transport->traffic;
    self->setup = setup;
    self->loads = loads;
    self->movers = ARENA_NEW(memory, mover, setup->route_count);
    self->reported = ARENA_NEW(memory, port_load, setup->network->port_count);
    self->leaves = ARENA_NEW(memory, leaf_view, setup->network->node_count);
    self->random = random_open(setup->seed, RANDOM_PURPOSE);
    return self;
}

/* ---- What switches know ---- */

static int leaf_of(const balancer *self, const sim_route *path)
{
    return self->setup->network->ports[path->ports[0]].peer;
}

/* The links at the two hosts are on every path. */
static void add_load(balancer *self, const sim_route *path, int urgency, double bytes)
{
    for (int hop = 1; hop + 1 < path->hop_count; hop++)
        self->reported[path->ports[hop]].bytes[urgency] += bytes;
}

static void announce(balancer *self, const piece *changed, double sign)
{
    const sim_route *path = self->traffic->pairs[changed->pair].route;
    const report news = {path, sign * changed->bytes, changed->urgency,
                         self->transport->now_ps + self->setup->balancing.report_delay_ps};
    const int leaf = leaf_of(self, path);
    self->movers[changed->pair].own.bytes[changed->urgency] += news.bytes;
    if (LIST_PUSH(self->traffic->memory, &self->leaves[leaf].unreported, news))
        transport_plan(self->transport, news.reported_ps, EVENT_LOAD_REPORTED, leaf);
}

void balancer_hear_report(balancer *self, int leaf)
{
    leaf_view *view = &self->leaves[leaf];
    report *reports = view->unreported.items;
    add_load(self, reports->path, reports->urgency, reports->bytes);
    memmove(reports, reports + 1, (size_t)--view->unreported.count * sizeof *reports);
}

/* Turns the reported loads into what the pair's leaf knows of all other pairs, or with -1 back again. */
static void look_from_leaf(balancer *self, int pair, double sign)
{
    const sim_route *path = self->traffic->pairs[pair].route;
    const leaf_view *view = &self->leaves[leaf_of(self, path)];
    for (const report *each = view->unreported.items; each < LIST_END(&view->unreported); each++)
        add_load(self, each->path, each->urgency, sign * each->bytes);
    for (int urgency = 0; urgency < SIM_URGENCIES; urgency++)
        add_load(self, path, urgency, -sign * self->movers[pair].own.bytes[urgency]);
}

static double clearing_ps(const balancer *self, const sim_route *path, const piece *added)
{
    double longest_ps = 0;
    for (int hop = 1; hop + 1 < path->hop_count; hop++) {
        const port_load *load = &self->reported[path->ports[hop]];
        double bytes = added->bytes;
        for (int urgency = 0; urgency < SIM_URGENCIES; urgency++)
            bytes += load->bytes[urgency] * (urgency < added->urgency ? URGENT_WEIGHT : 1);
        longest_ps = greater(longest_ps, bytes / self->setup->network->ports[path->ports[hop]].bytes_per_ps);
    }
    return longest_ps;
}

/* A pair with pieces under way would have to wait for them, so it moves only to gain more than a round trip.
 * The search starts at random, so that leaves that know the same do not all choose the same. */
static const sim_route *least_loaded_path(balancer *self, const piece *added)
{
    const sim_route *home = &self->setup->routes[added->pair];
    const traffic_pair *pair = &self->traffic->pairs[added->pair];
    const sim_route *best = pair->route;
    look_from_leaf(self, added->pair, 1);
    double best_ps = clearing_ps(self, best, added) -
                     (self->movers[added->pair].under_way > 0 ? (double)traffic_round_trip_ps(pair) : 0);
    for (int i = 0, first = random_below(&self->random, home->choice_count); i < home->choice_count; i++) {
        const sim_route *path = &home->choices[(first + i) % home->choice_count];
        const double path_ps = clearing_ps(self, path, added);
        if (path_ps < best_ps) {
            best = path;
            best_ps = path_ps;
        }
    }
    look_from_leaf(self, added->pair, -1);
    return best;
}

static const sim_route *flowlet_path(balancer *self, const piece *added)
{
    const sim_route *home = &self->setup->routes[added->pair];
    const mover *own = &self->movers[added->pair];
    const bool was_silent = own->under_way == 0 && self->transport->now_ps - own->silent_from_ps >=
                                                       self->setup->balancing.flowlet_gap_ps;
    return was_silent ? &home->choices[random_below(&self->random, home->choice_count)]
                      : self->traffic->pairs[added->pair].route;
}

/* ---- Pieces ---- */

static bool is_tensor_aware(const balancer *self)
{
    return self->setup->balancing.policy == SIM_TENSOR_AWARE;
}

static void hold(balancer *self, mover *own, int number)
{
    self->pieces.items[number].next = 0;
    *(own->first_held ? &self->pieces.items[own->last_held].next : &own->first_held) = number;
    own->last_held = number;
}

static void place(balancer *self, int number)
{
    const piece *placed = &self->pieces.items[number];
    mover *own = &self->movers[placed->pair];
    traffic_pair *pair = &self->traffic->pairs[placed->pair];
    const sim_route *path =
        own->first_held ? NULL : (is_tensor_aware(self) ? least_loaded_path : flowlet_path)(self, placed);
    if (!path || (path != pair->route && own->under_way > 0)) {
        hold(self, own, number);
        return;
    }
    if (path != pair->route)
        traffic_reroute(self->traffic, pair, path);
    own->under_way++;
    if (is_tensor_aware(self))
        announce(self, placed, 1);
    loads_note_path(self->loads, self->traffic, placed->pair, placed->bytes);
    transport_send(self->transport, placed->pair, placed->bytes,
                   traffic_expect(self->traffic, 1, ~(int64_t)number));
}

void balancer_send(balancer *self, int pair, double wire_bytes, int urgency, int64_t tag)
{
    arena *memory = self->traffic->memory;
    if (!self->free_piece && !LIST_PUSH(memory, &self->pieces, (piece){0}))
        return;
    const int number = self->free_piece ? self->free_piece : self->pieces.count - 1;
    self->free_piece = self->pieces.items[number].next;
    self->pieces.items[number] = (piece){tag, wire_bytes, pair, urgency, 0};
    if (self->arrivals.heap.count == 0)
        transport_plan(self->transport, self->transport->now_ps, EVENT_PLACE_PIECES, 0);
    sim_agenda_add(&self->arrivals, memory, is_tensor_aware(self) ? urgency : 0, 0, number);
}

void balancer_place_arrivals(balancer *self)
{
    while (self->arrivals.heap.count > 0 && !self->traffic->memory->exhausted)
        place(self, (int)sim_agenda_take(&self->arrivals).subject);
}

int64_t balancer_end_message(balancer *self, int64_t tag)
{
    if (tag >= 0)
        return tag;
    const piece ended = self->pieces.items[~tag];
    mover *own = &self->movers[ended.pair];
    self->pieces.items[~tag].next = self->free_piece;
    self->free_piece = (int)~tag;
    if (is_tensor_aware(self))
        announce(self, &ended, -1);
    if (--own->under_way > 0)
        return ended.tag;

    own->silent_from_ps = self->transport->now_ps - traffic_round_trip_ps(&self->traffic->pairs[ended.pair]);
    int number = own->first_held;
    own->first_held = 0;
    for (int next; number && !self->traffic->memory->exhausted; number = next) {
        next = self->pieces.items[number].next;
        place(self, number);
    }
    return ended.tag;
}

void balancer_hold_still(balancer *self, const sim_pattern *pattern, sim_ps time_ps)
{
    if (self)
        FOR_EACH_ROUTE (self->setup, pattern, transfer, r)
            self->movers[r].silent_from_ps += time_ps;
}
