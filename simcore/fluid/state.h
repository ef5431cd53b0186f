/* The fluid engine's private state.
 *
 * Time advances in steps. In each, every flow offers a parcel of bytes, which crosses the ports of its route
 * in order and is changed in place by those that queue. Only two kinds of thing cost time:
 *   - a *watched* port: its feeders could outrun it, or it holds a queue, or PFC is about to act on it;
 *   - a *stepped* flow: one that crosses a watched port. It has a lane in the vector kernel.
 * Every other busy flow *coasts*: it moves in closed form from one rate change to the next. */
#pragma once

#include "common/random.h"
#include "simcore/engine.h"

/* Byte counts are multiples of 1/256, so that every sum is exact and no byte is ever lost. Adding this
 * number and taking it away again rounds to that grid. */
#define GRID_ROUNDER 0x1.8p44

static inline double on_grid(double bytes)
{
    return (bytes + GRID_ROUNDER) - GRID_ROUNDER;
}

typedef double parcel __attribute__((vector_size(2 * sizeof(double))));
enum { BYTES, MARKED }; /* a parcel's bytes, and how many of them carry an ECN mark */

/* ---- Flows ---- */

typedef enum { FLOW_IDLE, FLOW_COASTING, FLOW_STEPPED } flow_mode;

typedef struct {
    flow_mode mode;
    int lane;
    int watched_ports;
    bool is_short;      /* stepped, with a message that calls for steps under a round trip */
    bool is_sparse;     /* so slow that it sends packet by packet */
    int *entries;       /* [hop_count] its index among each port's entries */
    sim_ps since_ps;    /* coasting: its bytes are counted up to here; stepped: it sends from here on */
    sim_ps due_ps;      /* coasting: its next event */
    sim_ps paced_ps;    /* sparse: when its next packet may leave */
    double pace;        /* coasting: bytes per picosecond */
    double booked_rate; /* what the reverse ports reckon with, for acknowledgements */
} fluid_flow;

/* While a flow is stepped these hold its state; the first six are copies from its queue pair. */
typedef enum {
    LANE_RATE,
    LANE_DUE_PS, /* the sender's next CNP or timer */
    LANE_POSTED,
    LANE_MESSAGE_END,
    LANE_COUNTER_END,
    LANE_WINDOW,
    LANE_SENT,
    LANE_DELIVERED,
    LANE_CEILING, /* see fluid_ceiling_rate */
    LANE_ROUND_TRIP_PS,
    LANE_ENDING_STEP_PS, /* the step that the end of its oldest message calls for */
    LANE_BRIEF_UNTIL_PS, /* after this it has run so long that ending late by a step hardly counts */
    LANE_UNTIL_MARK,     /* marked bytes still to arrive before they make a marked packet */
    LANE_STEP_SENT,      /* bytes sent in the latest step */
    LANE_ARRIVAL_RATE,   /* at the receiver, in the latest step */
    LANE_EARLIER_RATE,   /* and in the one before */
    LANE_MARKED_RATE,
    LANE_EARLIER_MARKED_RATE,
    LANE_FIELD_COUNT
} lane_field;

enum { BLOCK_LANES = 4 };

/* A message's end is found when its step is over, so what waits for it may start late. The traffic makes up
 * for that, and with steps of up to so many round trips the delays along a chain do not add up. */
enum { ENDING_ROUND_TRIPS = 2 };

typedef struct {
    _Alignas(32) double field[LANE_FIELD_COUNT][BLOCK_LANES];
} lane_block;

#define LANE(engine, lane, name) \
    (engine)->blocks[(unsigned)(lane) / BLOCK_LANES].field[name][(unsigned)(lane) % BLOCK_LANES]

/* ---- Ports ---- */

/* One flow's place at one port. */
typedef struct {
    parcel *cell; /* where its parcel is, while it is stepped */
    double held_bytes;
    int feeder; /* the port before this one on its route, or -1 */
    int flow, hop;
} flow_entry;

/* A FIFO queue as a ring of slabs. A slab is one step's arrivals, a parcel for each entry. */
typedef struct {
    int width, capacity; /* powers of two */
    int head, count;
    parcel *parcels; /* [capacity][width] */
    double *bytes;   /* [capacity] each slab's total */
} slab_ring;

/* A switch's shared buffer. */
typedef struct {
    double size_bytes, queued_bytes;
    double pressure_bytes;             /* below this total, no ingress port can be near its threshold */
    double surge_rate;                 /* of a queue that would gain as much in one base step */
    double reserved_bytes, near_alpha; /* sums over its ingress ports, in the latest step */
    double growth_rate;                /* of all its queues, likewise */
} fluid_switch;

/* What PFC knows of the bytes that a port has sent into its peer's buffer. */
typedef struct {
    double held_bytes, earlier_bytes;
    double mixed_drain_rate; /* if the queues were well mixed */
    double gap_bytes;        /* left until the threshold */
    int64_t held_step;       /* the step in which held_bytes was counted */
    double alpha, look_ahead_bytes;
    fluid_switch *buffer; /* the peer's */
} pfc_account;

/* A large fabric's ports overflow the cache, so the fields lie in three lines, by what touches them. */
typedef struct {
    /* A step that finds no queue. */
    _Alignas(64) LIST_OF(flow_entry) entries;
    double queue_bytes;
    double free_rate;    /* the line rate less acknowledgements */
    double allowed_rate; /* by PFC; infinity when not paused */
    double sent_rate;    /* in step `sent_step` */
    int64_t sent_step;
    sim_ps busy_from_ps; /* when its first entry was taken */

    /* A flow that comes or goes. */
    double speed_bps;
    double feed_bps; /* the summed speed of its entries' distinct feeders */
    double booked_rate;
    fluid_switch *buffer; /* its own switch's */
    int watch_index;      /* in its rank's list, or -1 */
    short rank;           /* ports are visited by rising rank, which follows every up-then-down route */
    bool is_near;         /* its PFC account's gap could close before long */
    slab_ring slabs;

    /* A queue or a pause. */
    double queue_growth_rate;
    double overdraft_bytes; /* of a slow port: what rounding has let it send beyond its rate */
    sim_port_counters *counters;
} fluid_port;

/* ---- The engine ---- */

typedef struct {
    int *items, count; /* of a capacity fixed at the start */
} index_list;

typedef struct fluid_engine fluid_engine;

/* The vector half of a step, over all lanes. */
typedef struct {
    void (*pace)(
        fluid_engine *engine); /* a step's bytes at each rate; lists the lanes whose rate may change */
    void (*offer)(fluid_engine *engine);     /* senders fill their cells */
    void (*collect)(fluid_engine *engine);   /* receivers empty them; lists the flows that need attention */
    double (*calm_ps)(fluid_engine *engine); /* how long until any lane's rate could change */
} fluid_kernel;

extern const fluid_kernel fluid_kernel_portable, fluid_kernel_avx2;

struct fluid_engine {
    sim_traffic *traffic;
    const sim_network *network;
    const fluid_kernel *kernel;
    random_stream random;

    sim_ps now_ps;    /* the end of the latest step; the runtime may be up to a base step ahead */
    sim_ps latest_ps; /* the latest start or coasting event */
    sim_ps base_step_ps, short_step_ps;
    sim_ps least_base_step_ps, most_base_step_ps; /* it grows while NICs are crowded */
    double packet_ps;                             /* on a host's link */
    double sparse_rate;                           /* flows under it are sparse */
    double least_packet_rate; /* but not on a NIC so slow that a packet would outlast a short step */
    sim_ps step_from_ps, earlier_step_from_ps; /* where the latest step began, and the one before */
    double step_ps, per_step_ps;               /* the length of the latest step, and its inverse */
    int64_t step_number;
    sim_ps booked_ps;
    sim_ps lanes_changed_ps; /* when a flow last took a lane or left one */
    sim_ps progress_ps;      /* the latest step that delivered something, or had no port near a pause */
    double ending_step_ps;   /* the least that a message which is about to end calls for, or infinity */
    bool queue_may_surge;    /* in a base step it could go from empty to pausing, unseen by PFC */
    bool is_calm;            /* nothing has changed a rate since the latest step began */

    fluid_flow *flows; /* [route_count] */
    sim_agenda coasting;
    lane_block *blocks;
    int *lane_flows;
    int lane_count, lane_capacity, short_count, busy_nic_count;
    /* A route that does not follow the ranks is cut into segments that do, and takes a step for each. */
    parcel *cells; /* [segment_count][lane_capacity] */
    int segment_count;
    double step_delivered_bytes;
    index_list due;       /* lanes */
    index_list attention; /* flows */

    fluid_port *ports;      /* [port_count] */
    pfc_account *accounts;  /* [port_count] */
    fluid_switch *switches; /* [node_count] */
    index_list *watched;    /* [rank_count] */
    int rank_count, watched_count;
    index_list backlogged, slack; /* watched ports with a queue; with no more reason to be watched */
    index_list feeding, near;     /* ports with bytes in a pressed buffer; those near the threshold */
    index_list earlier_near;
    bool is_pressed;
};

static inline index_list new_index_list(arena *memory, int capacity)
{
    return (index_list){ARENA_NEW(memory, int, capacity), 0};
}

static inline void index_push(index_list *list, int index)
{
    list->items[list->count++] = index;
}

/* The port's queue may grow at this rate in the next step. */
static inline void fluid_expect_growth(fluid_engine *engine, const fluid_port *port, double rate)
{
    engine->queue_may_surge |= rate > port->buffer->surge_rate;
}

/* The kernel's test for a lane that needs attention, one lane at a time. */
static inline bool fluid_lane_is_eventful(const fluid_engine *engine, int lane)
{
    return LANE(engine, lane, LANE_UNTIL_MARK) < 0 ||
           LANE(engine, lane, LANE_DELIVERED) >= LANE(engine, lane, LANE_MESSAGE_END) ||
           LANE(engine, lane, LANE_SENT) >= LANE(engine, lane, LANE_COUNTER_END);
}

static inline bool fluid_is_stepping(const fluid_engine *engine)
{
    return engine->lane_count > 0 || engine->watched_count > 0;
}

/* The NIC's rate, less acknowledgements. One that is watched sees to that itself. */
static inline double fluid_ceiling_rate(const fluid_port *nic)
{
    return nic->watch_index < 0 ? nic->free_rate : INFINITY;
}

/* A large fabric's flows and ports overflow the cache, so those that come so much later in a list are called
 * for early. */
enum { FETCH_AHEAD = 3 };

static inline void fluid_prefetch_flow(const fluid_engine *engine, int flow)
{
    const char *pair = (const char *)&engine->traffic->pairs[flow];
    __builtin_prefetch(&engine->flows[flow]);
    for (size_t offset = 0; offset < sizeof(traffic_pair); offset += 64)
        __builtin_prefetch(pair + offset);
}

/* A sparse flow sends nothing between its packets. */
static inline double fluid_steady_rate(const fluid_engine *engine, int flow)
{
    return engine->flows[flow].is_sparse ? 0 : engine->traffic->pairs[flow].sender.rate;
}

/* The sender's next CNP, timer or sparse packet. */
static inline sim_ps fluid_sender_due_ps(const fluid_engine *engine, int flow_number)
{
    const fluid_flow *flow = &engine->flows[flow_number];
    const traffic_pair *pair = &engine->traffic->pairs[flow_number];
    const bool has_packet = flow->is_sparse && pair->sender.sent_bytes < pair->posted_bytes;
    return sim_earlier(traffic_sender_due_ps(engine->traffic, pair), has_packet ? flow->paced_ps : SIM_NEVER);
}

/* Something happens at `at_ps`. With nothing to step, the clock jumps there. */
static inline void fluid_catch_up(fluid_engine *engine, sim_ps at_ps)
{
    engine->latest_ps = sim_later(engine->latest_ps, at_ps);
    if (!fluid_is_stepping(engine))
        engine->now_ps = sim_later(engine->now_ps, at_ps);
}

/* flows.c */
void fluid_flow_start(fluid_engine *engine, int flow, sim_ps now_ps);
void fluid_flow_join(fluid_engine *engine, int flow, sim_ps now_ps);
void fluid_flow_leave(fluid_engine *engine, int flow);
void fluid_flow_save(fluid_engine *engine, int flow, sim_backlogs *backlogs);
void fluid_flow_count_watched(fluid_engine *engine, int flow, int change);
void fluid_run_coasting_event(fluid_engine *engine);
void fluid_coast_to(fluid_engine *engine, int flow_number, sim_ps until_ps);
void fluid_plan_coasting(fluid_engine *engine, int flow_number);

/* lanes.c */
void fluid_take_lane(fluid_engine *engine, int flow_number);
void fluid_leave_lane(fluid_engine *engine, int flow_number);
void fluid_copy_pair_to_lane(fluid_engine *engine, const traffic_pair *pair, int lane);
void fluid_copy_lane_to_pair(const fluid_engine *engine, int lane, traffic_pair *pair);
void fluid_size_up_message(fluid_engine *engine, int lane);
void fluid_expect_end(fluid_engine *engine, int lane, double rate);
void fluid_run_due_senders(fluid_engine *engine);

/* pacing.c */
void fluid_review_pacing(fluid_engine *engine, int flow_number, sim_ps now_ps);
double fluid_run_sender(fluid_engine *engine, int flow_number, sim_ps from_ps, sim_ps until_ps);

/* receivers.c */
void fluid_flow_attend(fluid_engine *engine, int flow_number);

/* acknowledgements.c */
void fluid_book_rate(fluid_engine *engine, int flow_number, double rate);
void fluid_rebook_lanes(fluid_engine *engine);

/* entries.c */
bool fluid_add_entry(fluid_engine *engine, int flow, int hop, sim_ps now_ps);
void fluid_remove_entry(fluid_engine *engine, int flow, int hop);
void fluid_review_port(fluid_engine *engine, int port);

/* slabs.c */
bool slabs_add_column(slab_ring *slabs, arena *memory, int column);
void slabs_move_column(slab_ring *slabs, int from, int to);
bool slabs_grow(slab_ring *slabs, arena *memory, int columns);

static inline int slab_index(const slab_ring *slabs, int age)
{
    return (slabs->head + age) & (slabs->capacity - 1);
}

static inline parcel *slab_parcels(const slab_ring *slabs, int index)
{
    return slabs->parcels + (size_t)index * (size_t)slabs->width;
}

/* ports.c */
void fluid_serve_ports(fluid_engine *engine);
void fluid_load_backlog(fluid_engine *engine, const sim_backlog *backlog);
double fluid_ports_calm_ps(const fluid_engine *engine);
double fluid_queue_wait_ps(const void *engine, int port, sim_ps now_ps);

/* pfc.c */
double fluid_longest_step_for_pfc_ps(const sim_network *network);
void fluid_prepare_pfc(fluid_engine *engine);
void fluid_set_look_ahead(fluid_engine *engine); /* from the base step */
void fluid_apply_pfc(fluid_engine *engine);
