#include "simcore/fluid/ports.h"

#include "common/units.h"

#include <math.h>

/* Rounding alone never starts a queue. */
static const double ROUNDING_BYTES = 0.25;

/* A trickle into a long queue shares a slab, so a paused port's ring stays short. */
enum { MERGE_FROM_SLABS = 16, MERGE_UNDER_STEP_PARTS = 4 };

/* Fewer ports of a rank are not worth sharing among threads. */
enum { LEAST_SHARED_PORTS = 64 };

enum { LONGEST_QUEUED_STEPS = 8, MARKING_BAND_PARTS = 16 };

/* Pauses come and go, so one step's is taken to slow a whole queue by no more than this. */
enum { LONGEST_PAUSE_FACTOR = 8 };

/* Under 1 Gb/s a step moves so few bytes that their rounding adds up. */
static const double SLOW_BYTES_PER_PS = 1.25e-4;

/* NICs first, then ports that go up by rising tier, then those that go across or down by falling tier. */
static int port_rank(const sim_network *network, const sim_port *port)
{
    const int tier = network->nodes[port->node].tier, peer_tier = network->nodes[port->peer].tier;
    if (tier == 0 || peer_tier > tier)
        return tier;
    return network->top_tier + 2 * (network->top_tier - tier) + (peer_tier < tier);
}

bool ports_open(port_set *ports, sim_traffic *traffic, const step_clock *clock, lane_set *lanes)
{
    const sim_network *network = traffic->setup->network;
    arena *memory = traffic->memory;
    *ports =
        (port_set){traffic, network, clock, lanes, .queueing = ARENA_NEW(memory, int, network->port_count)};
    ports->rank_count = 3 * network->top_tier + 1;
    ports->all = ARENA_NEW(memory, fluid_port, network->port_count);
    ports->switches = ARENA_NEW(memory, fluid_switch, network->node_count);
    ports->watched = ARENA_NEW(memory, index_list, ports->rank_count);
    ports->backlogged = new_index_list(memory, network->port_count);
    ports->slack = new_index_list(memory, network->port_count);
    if (memory->exhausted)
        return false;

    for (int p = 0; p < network->port_count; p++) {
        fluid_port *port = &ports->all[p];
        port->free_rate = network->ports[p].bytes_per_ps;
        port->allowed_rate = INFINITY;
        port->speed_bps = network->ports[p].speed_bps;
        port->rank = (short)port_rank(network, &network->ports[p]);
        port->watch_index = -1;
        port->buffer = &ports->switches[network->ports[p].node];
        port->counters = &ports->traffic->result->ports[p];
        port->sent_step = -1;
        ports->watched[port->rank].count++;
    }
    for (int rank = 0; rank < ports->rank_count; rank++)
        ports->watched[rank] = new_index_list(memory, ports->watched[rank].count);
    return !memory->exhausted;
}

static double line_bytes(const port_set *ports, const fluid_port *port)
{
    return port->free_rate *
           (double)(ports->clock->now_ps - sim_later(ports->clock->from_ps, port->busy_from_ps));
}

static double capacity_bytes(const port_set *ports, const fluid_port *port)
{
    const double bytes = line_bytes(ports, port);
    return port->free_rate < SLOW_BYTES_PER_PS ? greater(bytes - port->overdraft_bytes, 0) : bytes;
}

/* Frames are counted from the cycle of pause and resume. The buffer swings by what the port sends in its
 * link's round trip, plus the gap to the resume threshold and a packet. At rate r and open share s it fills
 * at r (1 - s) and drains at r s, so a cycle takes swing / (r s (1 - s)). */
static void count_pause(const port_set *ports, fluid_port *port, double allowed_bytes, double open_bytes)
{
    const sim_port *link = &ports->network->ports[port - ports->all];
    const double open_share = allowed_bytes > 0 ? allowed_bytes / open_bytes : 0;
    const double swing_bytes = open_bytes * ports->clock->per_step_ps * 2 * (double)link->delay_ps +
                               SIM_RESUME_GAP_BYTES + sim_packet_bytes(ports->network);
    port->counters->paused_ps += (1 - open_share) * ports->clock->step_ps;
    port->counters->signals[SIM_PAUSES_RECEIVED] += open_bytes * open_share * (1 - open_share) / swing_bytes;
}

static double allowed_bytes(const port_set *ports, const fluid_port *port)
{
    return port->allowed_rate * ports->clock->step_ps;
}

/* PFC toggles faster than a step, so a pause is the share of the step that a port is held back. While it is
 * open the port moves `open_bytes` in a whole step. Returns what it may send of `wanted_bytes`. */
static inline double obey_pause(const port_set *ports, fluid_port *port, double wanted_bytes,
                                double open_bytes)
{
    const double bytes = allowed_bytes(ports, port);
    if (bytes > wanted_bytes)
        return wanted_bytes;
    count_pause(ports, port, bytes, open_bytes);
    return bytes;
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

static double serve_nic(const port_set *ports, int port_number)
{
    fluid_port *port = &ports->all[port_number];
    const double wanted = arriving_bytes(port), capacity = capacity_bytes(ports, port);
    const double unpaused = lesser(wanted, capacity);
    const double sent = obey_pause(ports, port, unpaused, unpaused);
    if (sent + ROUNDING_BYTES >= wanted && sent == unpaused)
        return wanted;

    const double share = wanted > capacity ? fair_share_bytes(port, capacity) : INFINITY;
    const double open_share = sent < unpaused ? sent / unpaused : 1;
    for (int s = 0; s < port->entries.count; s++) {
        parcel *cell = port->entries.items[s].cell;
        const double bytes = on_grid(lesser((*cell)[BYTES], share) * open_share);
        *cell = (parcel){bytes, 0};
        LANE(ports->lanes, cell - ports->lanes->cells, LANE_STEP_SENT) = bytes;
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

static bool has_room(const slab_ring *slabs)
{
    return slabs->count < slabs->capacity;
}

/* A new slab at the tail, with a total of zero and stale parcels. There must be room. */
static int add_slab(slab_ring *slabs)
{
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
    port->queue_change_bytes = change_bytes;
    port->queue_bytes += change_bytes;
    port->counters->peak_queue_bytes = greater(port->counters->peak_queue_bytes, port->queue_bytes);
}

typedef enum { PORT_HAS_NO_QUEUE, PORT_QUEUED, PORT_NEEDS_ROOM } port_outcome;

/* It touches nothing that another port of its rank does, so it allocates nothing either. If its ring is full
 * it changes nothing. */
static inline port_outcome serve_switch_port(const port_set *ports, int port_number, double *sent_bytes)
{
    fluid_port *port = &ports->all[port_number];
    const double arrived = arriving_bytes(port), capacity = capacity_bytes(ports, port);
    const double queued = port->queue_bytes, present = queued + arrived, wanted = lesser(present, capacity);
    const double budget = lesser(wanted, allowed_bytes(ports, port));
    const bool passes_all = queued == 0 && arrived <= budget + ROUNDING_BYTES;
    if (!passes_all && !has_room(&port->slabs))
        return PORT_NEEDS_ROOM;
    (void)obey_pause(ports, port, wanted, capacity);
    *sent_bytes = arrived;
    if (passes_all)
        return PORT_HAS_NO_QUEUE;

    const int tail = add_slab(&port->slabs);
    port->slabs.bytes[tail] = arrived;
    const dcqcn_marking *marking = &ports->traffic->setup->marking[port_number];
    const parcel left = turn_queue(port, tail, budget, mean_probability(marking, queued, present - budget));
    *sent_bytes = left[BYTES];
    if (left[MARKED] > 0)
        port->counters->signals[SIM_MARKED_PACKETS] += left[MARKED] / sim_packet_bytes(ports->network);
    if (port->slabs.count > 1)
        merge_trickle(port, capacity / MERGE_UNDER_STEP_PARTS);
    change_queue(port, arrived - left[BYTES]);
    port->counters->queue_byte_ps += (queued + port->queue_bytes) / 2 * ports->clock->step_ps;
    return PORT_QUEUED;
}

/* ---- A step ---- */

/* Once a port is served, its cells hold what it has sent. */
static void keep_overdraft(const port_set *ports, fluid_port *port)
{
    port->overdraft_bytes =
        greater(port->overdraft_bytes + arriving_bytes(port) - line_bytes(ports, port), 0);
}

static inline __attribute__((always_inline)) port_outcome serve_port(const port_set *ports, int port_number)
{
    fluid_port *port = &ports->all[port_number];
    double sent_bytes = port->rank == 0 ? serve_nic(ports, port_number) : 0;
    const port_outcome outcome =
        port->rank == 0 ? PORT_HAS_NO_QUEUE : serve_switch_port(ports, port_number, &sent_bytes);
    if (outcome == PORT_NEEDS_ROOM)
        return outcome;
    port->sent_rate = sent_bytes * ports->clock->per_step_ps;
    port->sent_step = ports->clock->number;
    if (port->free_rate < SLOW_BYTES_PER_PS)
        keep_overdraft(ports, port);
    return outcome;
}

/* Returns how many it has put in `queueing`: a port that queued, or the complement of one that needs room. */
static int serve_range(const port_set *ports, const int *watched, index_range range, int *queueing)
{
    int count = 0;
    for (int i = range.first; i < range.end; i++) {
        if (i + 2 * FETCH_AHEAD < range.end) {
            const flow_entry *entries = ports->all[watched[i + FETCH_AHEAD]].entries.items;
            __builtin_prefetch(&ports->all[watched[i + 2 * FETCH_AHEAD]]);
            __builtin_prefetch(entries);
            __builtin_prefetch(entries + 2);
            __builtin_prefetch(entries + 4);
        }
        const port_outcome outcome = serve_port(ports, watched[i]);
        if (outcome != PORT_HAS_NO_QUEUE)
            queueing[count++] = outcome == PORT_QUEUED ? watched[i] : ~watched[i];
    }
    return count;
}

/* Rare, and so kept out of the loop's code. */
__attribute__((noinline)) static void serve_port_again(const port_set *ports, int port_number)
{
    (void)serve_port(ports, port_number);
}

/* What serve_range has left undone, since ports share it. */
static void book_queues(port_set *ports, const int *queueing, int count)
{
    for (int i = 0; i < count; i++) {
        const int port_number = queueing[i] < 0 ? ~queueing[i] : queueing[i];
        fluid_port *port = &ports->all[port_number];
        if (queueing[i] < 0) {
            if (!slabs_grow(&port->slabs, ports->traffic->memory, port->entries.count))
                continue;
            serve_port_again(ports, port_number);
        }
        port->buffer->queued_bytes += port->queue_change_bytes;
        port->queue_growth_rate = port->queue_change_bytes * ports->clock->per_step_ps;
        ports_expect_growth(ports, port, port->queue_growth_rate);
        index_push(port->slabs.count > 0 ? &ports->backlogged : &ports->slack, port_number);
    }
}

typedef struct {
    const port_set *ports;
    const index_list *watched;
    int part_count;
    int queueing_counts[TEAM_MOST_THREADS];
} shared_rank;

__attribute__((flatten)) static void serve_part(void *context, int part)
{
    shared_rank *rank = context;
    const index_range range = range_of_part(rank->watched->count, 1, part, rank->part_count);
    rank->queueing_counts[part] =
        serve_range(rank->ports, rank->watched->items, range, rank->ports->queueing + range.first);
}

void ports_serve(port_set *ports)
{
    thread_team *team = ports->traffic->setup->team;
    ports->backlogged.count = ports->slack.count = 0;
    for (const index_list *watched = ports->watched; watched < ports->watched + ports->rank_count;
         watched++) {
        if (watched->count == 0)
            continue;
        if (!team || watched->count < LEAST_SHARED_PORTS) {
            book_queues(
                ports, ports->queueing,
                serve_range(ports, watched->items, (index_range){0, watched->count}, ports->queueing));
            continue;
        }
        shared_rank rank = {ports, watched, team_size(team), {0}};
        team_run(team, serve_part, &rank);
        for (int part = 0; part < rank.part_count; part++)
            book_queues(ports,
                        ports->queueing + range_of_part(watched->count, 1, part, rank.part_count).first,
                        rank.queueing_counts[part]);
    }
}

/* ---- Between steps ---- */

void ports_load_backlog(port_set *ports, int port_number, int entry, double bytes)
{
    fluid_port *port = &ports->all[port_number];
    const bool is_first = port->slabs.count == 0;
    if (is_first && !has_room(&port->slabs) &&
        !slabs_grow(&port->slabs, ports->traffic->memory, port->entries.count))
        return;
    const int tail = is_first ? add_slab(&port->slabs) : port->slabs.head;
    parcel *parcels = slab_parcels(&port->slabs, tail);
    for (int s = 0; is_first && s < port->entries.count; s++)
        parcels[s] = (parcel){0};

    parcels[entry] += (parcel){bytes, 0};
    port->entries.items[entry].held_bytes += bytes;
    port->slabs.bytes[tail] += bytes;
    port->buffer->queued_bytes += bytes;
    change_queue(port, bytes);
}

double ports_queue_wait_ps(const void *ports, int port_number, sim_ps now_ps)
{
    (void)now_ps;
    const fluid_port *port = &((const port_set *)ports)->all[port_number];
    return port->queue_bytes /
           clamped(port->allowed_rate, port->free_rate / LONGEST_PAUSE_FACTOR, port->free_rate);
}

/* How far a queue may move, the way it is going, before its marking or its service changes in kind. */
static double calm_distance_bytes(const port_set *ports, int port_number)
{
    const fluid_port *port = &ports->all[port_number];
    const dcqcn_marking *marking = &ports->traffic->setup->marking[port_number];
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

double ports_calm_ps(const port_set *ports)
{
    if (ports->backlogged.count == 0)
        return INFINITY;
    /* The mix of flows that leaves a queue drifts unseen, so even a steady queue bounds the step. */
    double calm_ps = (double)(LONGEST_QUEUED_STEPS * ports->clock->base_step_ps);
    for (int i = 0; i < ports->backlogged.count; i++) {
        const int port = ports->backlogged.items[i];
        const double speed = fabs(ports->all[port].queue_growth_rate);
        if (speed > 0)
            calm_ps = lesser(calm_ps, calm_distance_bytes(ports, port) / speed);
    }
    return calm_ps;
}
