/* Finds the groups that may rest. The long flows and their ports are read at the end of each window, and a
 * group is steady when its latest two windows agree. */
#include "simcore/fluid/groups.h"

#include "common/units.h"

#include <math.h>

/* A rest takes whole windows, and one is stepped before the next rest. */
enum { WINDOWS_TO_JUDGE = 2, MOST_RESTING_WINDOWS = 8 };

/* A window does not count if a flow came or went in it, or in so many steps before it. */
enum { UPSET_STEPS = 64 };

/* How far two windows may differ: by a share of their mean, and by so much more. Shares of a port swing
 * widely while their sum stays. */
typedef struct {
    double share, slack;
} tolerance;

static const tolerance FLOW_RATE = {0.2, 0}, GROUP_RATE = {0.01, 0};
static const tolerance QUEUE_BYTES = {0.25, 4096}, PAUSED_SHARE = {0.1, 0.02};
static const double LEAST_DRIFT_BYTES = 64;

static double window_ps(const fluid_engine *engine)
{
    return (double)(STEPS_TO_SETTLE * engine->base_step_ps);
}

/* Until its oldest message ends or it has nothing more to send, whichever is first. */
static double bytes_left(const fluid_engine *engine, int lane)
{
    return lesser(LANE(engine, lane, LANE_MESSAGE_END) - LANE(engine, lane, LANE_DELIVERED),
                  LANE(engine, lane, LANE_POSTED) - LANE(engine, lane, LANE_SENT));
}

/* ---- Reading ---- */

static bool open_groups(fluid_engine *engine)
{
    arena *memory = engine->traffic->memory;
    const int flow_count = engine->traffic->setup->route_count, port_count = engine->network->port_count;
    fluid_groups *groups = ARENA_NEW(memory, fluid_groups, 1);
    if (!groups)
        return false;
    *groups = (fluid_groups){.flows = ARENA_NEW(memory, flow_record, flow_count),
                             .ports = ARENA_NEW(memory, port_record, port_count),
                             .reviewed_ps = -1,
                             .steady = new_index_list(memory, flow_count),
                             .resting = new_index_list(memory, flow_count),
                             .resting_ports = new_index_list(memory, port_count)};
    engine->groups = memory->exhausted ? NULL : groups;
    return engine->groups != NULL;
}

/* A total that was not read when the window began gives no rate. */
static void read_gauge(const fluid_engine *engine, gauge *self, sim_ps read_ps, double total)
{
    const bool is_whole = read_ps == engine->groups->reviewed_ps;
    *self = (gauge){total, is_whole ? (total - self->total) / (double)(engine->now_ps - read_ps) : 0,
                    self->latest};
}

static void read_port(fluid_engine *engine, int port)
{
    port_record *record = &engine->groups->ports[port];
    if (record->read_ps == engine->now_ps || record->is_resting)
        return;
    read_gauge(engine, &record->queued, record->read_ps, engine->ports[port].queue_byte_ps);
    read_gauge(engine, &record->paused, record->read_ps, engine->ports[port].paused_ps);
    record->opening_queue_bytes = record->closing_queue_bytes;
    record->closing_queue_bytes = engine->ports[port].queue_bytes;
    record->read_ps = engine->now_ps;
}

static void read_flow(fluid_engine *engine, int lane)
{
    const sim_ps from_ps = engine->groups->reviewed_ps - UPSET_STEPS * engine->base_step_ps;
    const sim_route *route = engine->traffic->pairs[engine->lane_flows[lane]].route;
    flow_record *record = &engine->groups->flows[engine->lane_flows[lane]];
    bool has_same_company = record->read_ps == engine->groups->reviewed_ps;
    for (int hop = 0; hop < route->hop_count; hop++) {
        const int port = route->ports[hop];
        read_port(engine, port);
        has_same_company &=
            engine->ports[port].reseated_ps < from_ps || (hop > 0 && !fluid_port_is_congested(engine, port));
    }
    read_gauge(engine, &record->delivered, record->read_ps, LANE(engine, lane, LANE_DELIVERED));
    record->windows = has_same_company ? record->windows + 1 : 0;
    record->read_ps = engine->now_ps;
}

/* A sprayed pair's strands hear the same CNPs in different groups, so they never rest. */
static bool is_worth_reading(const fluid_engine *engine, int lane)
{
    return bytes_left(engine, lane) > LANE(engine, lane, LANE_ARRIVAL_RATE) * window_ps(engine) &&
           engine->traffic->pairs[engine->lane_flows[lane]].route->strand_count == 0;
}

/* ---- Judging ---- */

static bool is_level(const gauge *self, tolerance allowed)
{
    return fabs(self->latest - self->earlier) <= allowed.share * gauge_mean(self) + allowed.slack;
}

/* A queue that fills or drains passes these four lengths in order; one that swings seldom does. However slow
 * the drift, it ends at a threshold, and a rest would put that off. */
static bool is_drifting(const port_record *record)
{
    const double way = copysign(1, record->queued.latest - record->queued.earlier);
    return way * (record->opening_queue_bytes - record->queued.earlier) > LEAST_DRIFT_BYTES &&
           way * (record->queued.latest - record->opening_queue_bytes) > LEAST_DRIFT_BYTES &&
           way * (record->closing_queue_bytes - record->queued.latest) > LEAST_DRIFT_BYTES;
}

static bool is_measured(const fluid_engine *engine, int flow)
{
    const flow_record *record = &engine->groups->flows[flow];
    return record->read_ps == engine->now_ps && record->windows >= WINDOWS_TO_JUDGE;
}

/* A sender that recovers uncut is not in balance, however slowly it climbs. */
static bool is_steady(const fluid_engine *engine, int flow)
{
    const gauge *delivered = &engine->groups->flows[flow].delivered;
    const traffic_pair *pair = &engine->traffic->pairs[flow];
    const bool is_climbing =
        pair->sender.increase_at_ps != SIM_NEVER && pair->last_cnp_ps < engine->groups->reviewed_ps;
    return is_measured(engine, flow) && delivered->latest > 0 && is_level(delivered, FLOW_RATE) &&
           !is_climbing;
}

/* Brings the port's flows into the ring, after `member`. False if that shows the group to be unsteady. */
static bool gather_at(fluid_engine *engine, int port, flow_record *member)
{
    port_record *record = &engine->groups->ports[port];
    if (record->grouped_ps == engine->now_ps || !fluid_port_is_congested(engine, port))
        return true;
    record->grouped_ps = engine->now_ps;
    bool is_all_stepped = true;
    for (int s = 0; s < engine->ports[port].seats.count; s++) {
        const int flow = engine->ports[port].seats.items[s].flow;
        flow_record *other = &engine->groups->flows[flow];
        if (engine->flows[flow].mode != FLOW_STEPPED) {
            is_all_stepped = false;
        } else if (other->grouped_ps != engine->now_ps) {
            other->grouped_ps = engine->now_ps;
            other->next = member->next;
            member->next = flow;
        }
    }
    return is_all_stepped && is_level(&record->queued, QUEUE_BYTES) && !is_drifting(record) &&
           is_level(&record->paused, PAUSED_SHARE);
}

/* Forms the flow's group. Returns how long that could go on as it is: 0 unless it is steady. */
static double gather_group(fluid_engine *engine, int first)
{
    fluid_groups *groups = engine->groups;
    gauge together = {0};
    double steady_ps = INFINITY;
    groups->flows[first].grouped_ps = engine->now_ps;
    groups->flows[first].next = first;
    FOR_EACH_MEMBER (groups, first, flow) {
        flow_record *member = &groups->flows[flow];
        const sim_route *route = engine->traffic->pairs[flow].route;
        bool goes_on = is_steady(engine, flow);
        for (int hop = 0; hop < route->hop_count; hop++)
            goes_on &= gather_at(engine, route->ports[hop], member);
        together.latest += member->delivered.latest;
        together.earlier += member->delivered.earlier;
        steady_ps = lesser(steady_ps, goes_on ? bytes_left(engine, engine->flows[flow].lane) /
                                                    gauge_mean(&member->delivered)
                                              : 0);
    }
    return is_level(&together, GROUP_RATE) ? steady_ps : 0;
}

/* Reviews come a step or so late. So a group is due half a window after the review that is to wake it, and
 * its messages must last until then. */
static void find_steady_groups(fluid_engine *engine)
{
    fluid_groups *groups = engine->groups;
    for (int lane = 0; lane < engine->lane_count; lane++) {
        const int flow = engine->lane_flows[lane];
        if (groups->flows[flow].grouped_ps == engine->now_ps || !is_measured(engine, flow))
            continue;
        const double windows = floor(gather_group(engine, flow) / window_ps(engine) - 0.5);
        if (windows < 1)
            continue;
        groups->flows[flow].rest_until_ps =
            engine->now_ps + (sim_ps)((lesser(windows, MOST_RESTING_WINDOWS) + 0.5) * window_ps(engine));
        index_push(&groups->steady, flow);
    }
}

/* Bytes between segments belong to no queue, and a driver that waits for stop_bytes must see them arrive. */
static bool allows_rests(const fluid_engine *engine)
{
    return !engine->traffic->setup->no_skip && engine->segment_count == 1 &&
           engine->traffic->stop_bytes == INFINITY;
}

void fluid_review_groups(fluid_engine *engine)
{
    engine->review_ps = engine->now_ps + (sim_ps)window_ps(engine);
    for (int lane = 0; lane < engine->lane_count && allows_rests(engine); lane++)
        if (is_worth_reading(engine, lane) && (engine->groups || open_groups(engine)))
            read_flow(engine, lane);
    if (!engine->groups)
        return;

    const sim_ps lanes_changed_ps = engine->lanes_changed_ps;
    find_steady_groups(engine);
    fluid_wake_groups_due(engine, engine->review_ps);
    fluid_rest_steady_groups(engine);
    engine->lanes_changed_ps = lanes_changed_ps; /* lanes were taken and left, but no flow has new company */
    engine->groups->reviewed_ps = engine->now_ps;
    if (engine->groups->resting.count > 0)
        sim_agenda_add(&engine->coasting, engine->traffic->memory, engine->review_ps, EVENT_REVIEW, 0);
}
