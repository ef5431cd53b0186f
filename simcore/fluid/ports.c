/* The ports' half of a step: NICs share their link, switch ports queue in order and mark. */
#include "simcore/fluid/state.h"

#include "common/units.h"

#include <math.h>

/* Rounding alone never starts a queue. */
static const double ROUNDING_BYTES = 0.25;

/* A trickle into a long queue shares a slab, so a paused port's ring stays short. */
enum { MERGE_FROM_SLABS = 16, MERGE_UNDER_STEP_PARTS = 4 };

enum { LONGEST_QUEUED_STEPS = 8, MARKING_BAND_PARTS = 16 };

/* Pauses come and go, so one step's is taken to slow a whole queue by no more than this. */
enum { LONGEST_PAUSE_FACTOR = 8 };

/* Under 1 Gb/s a step moves so few bytes that their rounding adds up. */
static const double SLOW_BYTES_PER_PS = 1.25e-4;

static double line_bytes(const fluid_engine *engine, const fluid_port *port)
{
    return port->free_rate * (double)(engine->now_ps - sim_later(engine->step_from_ps, port->busy_from_ps));
}

static double capacity_bytes(const fluid_engine *engine, const fluid_port *port)
{
    const double bytes = line_bytes(engine, port);
    return port->free_rate < SLOW_BYTES_PER_PS ? greater(bytes - port->overdraft_bytes, 0) : bytes;
}

/* Frames are counted from the cycle of pause and resume. The buffer swings by what the port sends in its
 * link's round trip, plus the gap to the resume threshold and a packet. At rate r and open share s it fills
 * at r (1 - s) and drains at r s, so a cycle takes swing / (r s (1 - s)). */
static void count_pause(const fluid_engine *engine, fluid_port *port, double allowed_bytes, double open_bytes)
{
    const sim_port *link = &engine->network->ports[port - engine->ports];
    const double open_share = allowed_bytes > 0 ? allowed_bytes / open_bytes : 0;
    const double swing_bytes = open_bytes * engine->per_step_ps * 2 * (double)link->delay_ps +
                               SIM_RESUME_GAP_BYTES + sim_packet_bytes(engine->network);
    port->counters->paused_ps += (1 - open_share) * engine->step_ps;
    port->counters->signals[SIM_PAUSES_RECEIVED] += open_bytes * open_share * (1 - open_share) / swing_bytes;
}

/* PFC toggles faster than a step, so a pause is the share of the step that a port is held back. While it is
 * open the port moves `open_bytes` in a whole step. Returns what it may send of `wanted_bytes`. */
static inline double obey_pause(const fluid_engine *engine, fluid_port *port, double wanted_bytes,
                                double open_bytes)
{
    const double allowed_bytes = port->allowed_rate * engine->step_ps;
    if (allowed_bytes > wanted_bytes)
        return wanted_bytes;
    count_pause(engine, port, allowed_bytes, open_bytes);
    return allowed_bytes;
}

static double arriving_bytes(const fluid_port *port)
{
    double bytes = 0;
    for (int s = 0; s < port->entries.count; s++)
        bytes += (*port->entries.items[s].cell)[BYTES];
    return bytes;
}

/* ---- NICs ---- */

/* Round robin is max-min fair: the most that any queue pair gets when together they want over `capacity`. */
static double fair_share_bytes(const fluid_port *port, double capacity)
{
    double share = capacity / port->entries.count;
    for (int earlier_count = port->entries.count;;) {
        double modest_bytes = 0;
        int greedy_count = 0;
        for (int s = 0; s < port->entries.count; s++) {
            const double bytes = (*port->entries.items[s].cell)[BYTES];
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
    fluid_port *port = &engine->ports[port_number];
    const double wanted = arriving_bytes(port), capacity = capacity_bytes(engine, port);
    const double unpaused = lesser(wanted, capacity);
    const double sent = obey_pause(engine, port, unpaused, unpaused);
    if (sent + ROUNDING_BYTES >= wanted && sent == unpaused)
        return wanted;

    const double share = wanted > capacity ? fair_share_bytes(port, capacity) : INFINITY;
    const double open_share = sent < unpaused ? sent / unpaused : 1;
    for (int s = 0; s < port->entries.count; s++) {
        parcel *cell = port->entries.items[s].cell;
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

/* A new slab at the tail, with a total of zero and stale parcels. -1 when memory runs out. */
static int add_slab(fluid_engine *engine, fluid_port *port)
{
    slab_ring *slabs = &port->slabs;
    if (slabs->count == slabs->capacity && !slabs_grow(slabs, engine->traffic->memory, port->entries.count))
        return -1;
    const int tail = slab_index(slabs, slabs->count++);
    slabs->bytes[tail] = 0;
    return tail;
}

/* Folds the newest slab into the one before it if it is empty, or if both are trickles in a long queue. */
static void merge_trickle(fluid_port *port, double trickle_bytes)
{
    slab_ring *slabs = &port->slabs;
    const int tail = slab_index(slabs, slabs->count - 1), before = slab_index(slabs, slabs->count - 2);
    if (slabs->bytes[tail] > 0 &&
        (slabs->count < MERGE_FROM_SLABS || slabs->bytes[before] + slabs->bytes[tail] > trickle_bytes))
        return;
    for (int s = 0; slabs->bytes[tail] > 0 && s < port->entries.count; s++)
        slab_parcels(slabs, before)[s] += slab_parcels(slabs, tail)[s];
    slabs->bytes[before] += slabs->bytes[tail];
    slabs->count--;
}

/* In one pass over the entries, the cells' parcels become the newest slab, and the oldest `budget_bytes` take
 * their place: some whole slabs and a share of the next. What is not yet marked is, with the probability.
 * Returns the bytes that left, and those of them that were marked here. */
static parcel turn_queue(fluid_port *port, int tail, double budget_bytes, double probability)
{
    slab_ring *slabs = &port->slabs;
    int whole_count = 0;
    double whole_bytes = 0, part_bytes = 0;
    while (whole_count < slabs->count - 1 &&
           whole_bytes + slabs->bytes[slab_index(slabs, whole_count)] <= budget_bytes + ROUNDING_BYTES)
        whole_bytes += slabs->bytes[slab_index(slabs, whole_count++)];
    const int part = slab_index(slabs, whole_count);
    const double left_bytes = greater(budget_bytes - whole_bytes, 0);
    const double share =
        slabs->bytes[part] > left_bytes + ROUNDING_BYTES ? left_bytes / slabs->bytes[part] : 1;

    const parcel rounder = {GRID_ROUNDER, 0}, kept = {1, 1 - probability}, newly_marked = {0, probability};
    const slab_ring ring = *slabs;
    parcel *tail_parcels = slab_parcels(&ring, tail), *part_parcels = slab_parcels(&ring, part);
    flow_entry *entries = port->entries.items;
    parcel left = {0};
    for (int s = 0, count = port->entries.count; s < count; s++) {
        const parcel arrived = tail_parcels[s] = *entries[s].cell;
        parcel leaving = (part_parcels[s] * share + rounder) - rounder;
        part_parcels[s] -= leaving;
        part_bytes += leaving[BYTES];
        for (int age = 0; age < whole_count; age++)
            leaving += slab_parcels(&ring, slab_index(&ring, age))[s];
        entries[s].held_bytes += arrived[BYTES] - leaving[BYTES];
        left += leaving;
        *entries[s].cell = leaving * kept + newly_marked * leaving[BYTES];
    }
    slabs->bytes[part] -= part_bytes;
    whole_count += slabs->bytes[part] == 0;
    slabs->head = slab_index(slabs, whole_count);
    slabs->count -= whole_count;
    return (parcel){whole_bytes + part_bytes, probability * (left[BYTES] - left[MARKED])};
}

static void change_queue(fluid_port *port, double change_bytes)
{
    port->queue_bytes += change_bytes;
    port->buffer->queued_bytes += change_bytes;
    port->counters->peak_queue_bytes = greater(port->counters->peak_queue_bytes, port->queue_bytes);
}

static double serve_switch_port(fluid_engine *engine, int port_number)
{
    fluid_port *port = &engine->ports[port_number];
    const double arrived = arriving_bytes(port), capacity = capacity_bytes(engine, port);
    const double queued = port->queue_bytes, present = queued + arrived;
    const double budget = obey_pause(engine, port, lesser(present, capacity), capacity);
    if (queued == 0 && arrived <= budget + ROUNDING_BYTES)
        return arrived;

    const int tail = add_slab(engine, port);
    if (tail < 0)
        return 0;
    port->slabs.bytes[tail] = arrived;
    const dcqcn_marking *marking = &engine->traffic->setup->marking[port_number];
    const parcel left = turn_queue(port, tail, budget, mean_probability(marking, queued, present - budget));
    const double sent = left[BYTES];
    if (left[MARKED] > 0)
        port->counters->signals[SIM_MARKED_PACKETS] += left[MARKED] / sim_packet_bytes(engine->network);
    if (port->slabs.count > 1)
        merge_trickle(port, capacity / MERGE_UNDER_STEP_PARTS);
    change_queue(port, arrived - sent);
    port->queue_growth_rate = (arrived - sent) * engine->per_step_ps;
    fluid_expect_growth(engine, port, port->queue_growth_rate);
    port->counters->queue_byte_ps += (queued + port->queue_bytes) / 2 * engine->step_ps;
    if (port->slabs.count > 0)
        index_push(&engine->backlogged, port_number);
    else
        index_push(&engine->slack, port_number);
    return sent;
}

/* Once a port is served, its cells hold what it has sent. */
static void keep_overdraft(const fluid_engine *engine, fluid_port *port)
{
    port->overdraft_bytes =
        greater(port->overdraft_bytes + arriving_bytes(port) - line_bytes(engine, port), 0);
}

void fluid_serve_ports(fluid_engine *engine)
{
    engine->backlogged.count = engine->slack.count = 0;
    for (int rank = 0; rank < engine->rank_count; rank++) {
        const index_list *watched = &engine->watched[rank];
        for (int i = 0; i < watched->count; i++) {
            const int port = watched->items[i];
            if (i + 2 * FETCH_AHEAD < watched->count) {
                const flow_entry *entries = engine->ports[watched->items[i + FETCH_AHEAD]].entries.items;
                __builtin_prefetch(&engine->ports[watched->items[i + 2 * FETCH_AHEAD]]);
                __builtin_prefetch(entries);
                __builtin_prefetch(entries + 2);
                __builtin_prefetch(entries + 4);
            }
            const double sent_bytes = rank == 0 ? serve_nic(engine, port) : serve_switch_port(engine, port);
            engine->ports[port].sent_rate = sent_bytes * engine->per_step_ps;
            engine->ports[port].sent_step = engine->step_number;
            if (engine->ports[port].free_rate < SLOW_BYTES_PER_PS)
                keep_overdraft(engine, &engine->ports[port]);
        }
    }
}

/* Bytes of unknown order go into one well-mixed slab. */
void fluid_load_backlog(fluid_engine *engine, const sim_backlog *backlog)
{
    const int port_number = engine->traffic->pairs[backlog->pair].route->ports[backlog->hop];
    fluid_port *port = &engine->ports[port_number];
    const bool is_first = port->slabs.count == 0;
    const int tail = is_first ? add_slab(engine, port) : port->slabs.head;
    if (tail < 0)
        return;
    parcel *parcels = slab_parcels(&port->slabs, tail);
    for (int s = 0; is_first && s < port->entries.count; s++)
        parcels[s] = (parcel){0};

    const int entry = engine->flows[backlog->pair].entries[backlog->hop];
    parcels[entry] += (parcel){backlog->bytes, 0};
    port->entries.items[entry].held_bytes += backlog->bytes;
    port->slabs.bytes[tail] += backlog->bytes;
    change_queue(port, backlog->bytes);
    fluid_review_port(engine, port_number);
}

double fluid_queue_wait_ps(const void *engine, int port_number, sim_ps now_ps)
{
    (void)now_ps;
    const fluid_port *port = &((const fluid_engine *)engine)->ports[port_number];
    return port->queue_bytes /
           clamped(port->allowed_rate, port->free_rate / LONGEST_PAUSE_FACTOR, port->free_rate);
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

    const fluid_switch *buffer = port->buffer;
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
