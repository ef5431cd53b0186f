/* The ports' half of a step: NICs share their link, switch ports queue in order and mark. */
#include "simcore/fluid/state.h"

#include "common/units.h"

#include <math.h>

/* Rounding alone never starts a queue. */
static const double ROUNDING_BYTES = 0.25;

/* A trickle into a long queue shares a slab, so a paused port's ring stays short. */
enum { MERGE_FROM_SLABS = 16, MERGE_UNDER_STEP_PARTS = 4 };

enum { LONGEST_QUEUED_STEPS = 8, MARKING_BAND_PARTS = 16 };

static double capacity_bytes(const fluid_engine *engine, const fluid_port *port)
{
    return port->free_rate * (double)(engine->now_ps - sim_later(engine->step_from_ps, port->busy_from_ps));
}

/* PFC toggles faster than a step, so a pause is the share of the step that a port is held back. While it is
 * open the port moves `open_bytes` in a whole step. Returns what it may send of `wanted_bytes`. */
static double obey_pause(fluid_engine *engine, int port_number, double wanted_bytes, double open_bytes)
{
    const double allowed_bytes = engine->ports[port_number].allowed_rate * engine->step_ps;
    if (allowed_bytes > wanted_bytes)
        return wanted_bytes;
    const double open_share = allowed_bytes > 0 ? allowed_bytes / open_bytes : 0;
    engine->traffic->result->ports[port_number].paused_ps += (1 - open_share) * engine->step_ps;
    return allowed_bytes;
}

static double arriving_bytes(const fluid_port *port)
{
    double bytes = 0;
    for (int s = 0; s < port->seats.count; s++)
        bytes += (*port->seats.items[s].cell)[BYTES];
    return bytes;
}

/* ---- NICs ---- */

/* Round robin is max-min fair: the most that any queue pair gets when together they want over `capacity`. */
static double fair_share_bytes(const fluid_port *port, double capacity)
{
    double share = capacity / port->seats.count;
    for (int earlier_count = port->seats.count;;) {
        double modest_bytes = 0;
        int greedy_count = 0;
        for (int s = 0; s < port->seats.count; s++) {
            const double bytes = (*port->seats.items[s].cell)[BYTES];
            greedy_count += bytes > share;
            modest_bytes += bytes * (bytes <= share);
        }
        if (greedy_count >= earlier_count || greedy_count == 0)
            return share;
        share = (capacity - modest_bytes) / greedy_count;
        earlier_count = greedy_count;
    }
}

static double serve_nic(fluid_engine *engine, int port_number)
{
    const fluid_port *port = &engine->ports[port_number];
    const double wanted = arriving_bytes(port), capacity = capacity_bytes(engine, port);
    const double unpaused = lesser(wanted, capacity);
    const double sent = obey_pause(engine, port_number, unpaused, unpaused);
    if (sent + ROUNDING_BYTES >= wanted && sent == unpaused)
        return wanted;

    const double share = wanted > capacity ? fair_share_bytes(port, capacity) : INFINITY;
    const double open_share = sent < unpaused ? sent / unpaused : 1;
    for (int s = 0; s < port->seats.count; s++) {
        parcel *cell = port->seats.items[s].cell;
        const double bytes = on_grid(lesser((*cell)[BYTES], share) * open_share);
        *cell = (parcel){bytes, 0};
        LANE(engine, cell - engine->cells, LANE_STEP_SENT) = bytes;
    }
    return sent;
}

/* ---- Switch ports ---- */

/* The integral of the marking probability from an empty queue to `queue_bytes`. */
static double marking_integral(const dcqcn_marking *marking, double queue_bytes)
{
    const double ramp_end = clamped(queue_bytes, marking->kmin_bytes, marking->kmax_bytes);
    return dcqcn_mark_probability(marking, ramp_end) * (ramp_end - marking->kmin_bytes) / 2 +
           greater(queue_bytes - marking->kmax_bytes, 0);
}

/* The mean marking probability while the queue moves evenly between two lengths. */
static double mean_probability(const dcqcn_marking *marking, double from_bytes, double to_bytes)
{
    const double low = lesser(from_bytes, to_bytes), high = greater(from_bytes, to_bytes);
    if (high <= marking->kmin_bytes)
        return 0;
    if (low > marking->kmax_bytes || (low >= marking->kmin_bytes && high <= marking->kmax_bytes) ||
        high - low < 1)
        return dcqcn_mark_probability(marking, (low + high) / 2);
    return (marking_integral(marking, high) - marking_integral(marking, low)) / (high - low);
}

/* A zeroed slab at the tail, or the tail itself if it may be shared. -1 when memory runs out. */
static int tail_slab(fluid_engine *engine, fluid_port *port, bool may_share)
{
    slab_ring *slabs = &port->slabs;
    if (may_share)
        return slab_index(slabs, slabs->count - 1);
    if (slabs->count == slabs->capacity && !slabs_grow(slabs, engine->traffic->memory, port->seats.count))
        return -1;
    const int tail = slab_index(slabs, slabs->count++);
    slabs->bytes[tail] = 0;
    return tail;
}

/* Moves the cells' parcels to the back of the queue. */
static void enqueue(fluid_engine *engine, fluid_port *port, double arrived_bytes)
{
    slab_ring *slabs = &port->slabs;
    const bool shares =
        slabs->count >= MERGE_FROM_SLABS &&
        (slabs->bytes[slab_index(slabs, slabs->count - 1)] + arrived_bytes) * MERGE_UNDER_STEP_PARTS <
            port->free_rate * engine->step_ps;
    const int tail = tail_slab(engine, port, shares);
    if (tail < 0)
        return;
    parcel *parcels = slab_parcels(slabs, tail);
    fluid_seat *seats = port->seats.items;
    for (int s = 0, count = port->seats.count; s < count; s++) {
        const parcel arrived = *seats[s].cell;
        parcels[s] = shares ? parcels[s] + arrived : arrived;
        seats[s].held_bytes += arrived[BYTES];
        *seats[s].cell = (parcel){0};
    }
    slabs->bytes[tail] += arrived_bytes;
}

/* Adds `share` of the oldest slab to the cells, marking what is not yet marked. Returns the bytes. */
static double dequeue_slab(fluid_port *port, double share, double probability)
{
    slab_ring *slabs = &port->slabs;
    parcel *parcels = slab_parcels(slabs, slabs->head);
    fluid_seat *seats = port->seats.items;
    const parcel rounder = {GRID_ROUNDER, 0}, kept = {1, 1 - probability}, newly_marked = {0, probability};
    double bytes = 0;
    for (int s = 0, count = port->seats.count; s < count; s++) {
        const parcel taken = (parcels[s] * share + rounder) - rounder;
        parcels[s] -= taken;
        seats[s].held_bytes -= taken[BYTES];
        *seats[s].cell += taken * kept + newly_marked * taken[BYTES];
        bytes += taken[BYTES];
    }
    slabs->bytes[slabs->head] -= bytes;
    if (slabs->bytes[slabs->head] == 0) {
        slabs->head = slab_index(slabs, 1);
        slabs->count--;
    }
    return bytes;
}

static double dequeue(fluid_port *port, double budget_bytes, double probability)
{
    double bytes = 0;
    while (port->slabs.count > 0 && budget_bytes - bytes > 0) {
        const double slab_bytes = port->slabs.bytes[port->slabs.head], left = budget_bytes - bytes;
        if (slab_bytes > left + ROUNDING_BYTES)
            return bytes + dequeue_slab(port, left / slab_bytes, probability);
        bytes += dequeue_slab(port, 1, probability);
    }
    return bytes;
}

static void change_queue(fluid_engine *engine, int port_number, double change_bytes)
{
    sim_port_counters *counters = &engine->traffic->result->ports[port_number];
    fluid_port *port = &engine->ports[port_number];
    port->queue_bytes += change_bytes;
    engine->switches[engine->network->ports[port_number].node].queued_bytes += change_bytes;
    counters->peak_queue_bytes = greater(counters->peak_queue_bytes, port->queue_bytes);
}

static double serve_switch_port(fluid_engine *engine, int port_number)
{
    fluid_port *port = &engine->ports[port_number];
    const double arrived = arriving_bytes(port), capacity = capacity_bytes(engine, port);
    const double queued = port->queue_bytes, present = queued + arrived;
    const double budget = obey_pause(engine, port_number, lesser(present, capacity), capacity);
    if (queued == 0 && arrived <= budget + ROUNDING_BYTES)
        return arrived;

    if (arrived > 0)
        enqueue(engine, port, arrived);
    const dcqcn_marking *marking = &engine->traffic->setup->marking[port_number];
    const double sent = dequeue(port, budget, mean_probability(marking, queued, present - budget));
    change_queue(engine, port_number, arrived - sent);
    port->queue_growth_rate = (arrived - sent) / engine->step_ps;
    engine->traffic->result->ports[port_number].queue_byte_ps +=
        (queued + port->queue_bytes) / 2 * engine->step_ps;
    if (port->slabs.count > 0)
        index_push(&engine->backlogged, port_number);
    else
        index_push(&engine->slack, port_number);
    return sent;
}

void fluid_serve_ports(fluid_engine *engine)
{
    const double per_ps = 1 / engine->step_ps;
    engine->backlogged.count = engine->slack.count = 0;
    for (int rank = 0; rank < engine->rank_count; rank++) {
        const index_list *watched = &engine->watched[rank];
        for (int i = 0; i < watched->count; i++) {
            const int port = watched->items[i];
            const double sent_bytes = rank == 0 ? serve_nic(engine, port) : serve_switch_port(engine, port);
            engine->ports[port].sent_rate = sent_bytes * per_ps;
            engine->ports[port].sent_step = engine->step_number;
        }
    }
}

/* Bytes of unknown order go into one well-mixed slab. */
void fluid_load_backlog(fluid_engine *engine, const sim_backlog *backlog)
{
    const int port_number = engine->traffic->pairs[backlog->pair].route->ports[backlog->hop];
    fluid_port *port = &engine->ports[port_number];
    const bool is_first = port->slabs.count == 0;
    const int tail = tail_slab(engine, port, !is_first);
    if (tail < 0)
        return;
    parcel *parcels = slab_parcels(&port->slabs, tail);
    for (int s = 0; is_first && s < port->seats.count; s++)
        parcels[s] = (parcel){0};

    const int seat = engine->flows[backlog->pair].seats[backlog->hop];
    parcels[seat] += (parcel){backlog->bytes, 0};
    port->seats.items[seat].held_bytes += backlog->bytes;
    port->slabs.bytes[tail] += backlog->bytes;
    change_queue(engine, port_number, backlog->bytes);
    fluid_review_port(engine, port_number);
}

/* How far a queue may move, the way it is going, before its marking or its service changes in kind. */
static double calm_distance_bytes(const fluid_engine *engine, int port_number)
{
    const fluid_port *port = &engine->ports[port_number];
    const dcqcn_marking *marking = &engine->traffic->setup->marking[port_number];
    const double queue = port->queue_bytes;
    const double band_part = (marking->kmax_bytes - marking->kmin_bytes) / MARKING_BAND_PARTS;
    if (port->queue_growth_rate < 0)
        return queue <= marking->kmin_bytes  ? queue
               : queue > marking->kmax_bytes ? queue - marking->kmax_bytes
                                             : lesser(queue, band_part);

    const fluid_switch *buffer = &engine->switches[engine->network->ports[port_number].node];
    const double to_marking = queue < marking->kmin_bytes   ? marking->kmin_bytes - queue
                              : queue > marking->kmax_bytes ? INFINITY
                                                            : lesser(marking->kmax_bytes - queue, band_part);
    return lesser(to_marking, (buffer->pressure_bytes - buffer->queued_bytes) / 2);
}

double fluid_ports_calm_ps(const fluid_engine *engine)
{
    if (engine->backlogged.count == 0)
        return INFINITY;
    /* The mix of flows that leaves a queue drifts unseen, so even a steady queue bounds the step. */
    double calm_ps = (double)(LONGEST_QUEUED_STEPS * engine->base_step_ps);
    for (int i = 0; i < engine->backlogged.count; i++) {
        const int port = engine->backlogged.items[i];
        const double speed = fabs(engine->ports[port].queue_growth_rate);
        if (speed > 0)
            calm_ps = lesser(calm_ps, calm_distance_bytes(engine, port) / speed);
    }
    return calm_ps;
}
