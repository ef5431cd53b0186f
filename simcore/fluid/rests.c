/* A resting group. Its queues and senders stand still, while its flows' bytes and its ports' counters rise at
 * the rates that were measured. It wakes when its time is up, when another flow makes one of its ports need
 * watching, or when others press a buffer that it queues in. */
#include "simcore/fluid/groups.h"

#include "common/units.h"

/* ---- While it rests ---- */

double fluid_rested_bytes(const fluid_engine *engine, int flow_number, sim_ps now_ps)
{
    const flow_record *record = &engine->groups->flows[flow_number];
    const traffic_pair *pair = &engine->traffic->pairs[flow_number];
    return lesser(on_grid(gauge_mean(&record->delivered) * (double)(now_ps - record->read_ps)),
                  pair->posted_bytes - pair->sender.sent_bytes);
}

static void accrue(fluid_engine *engine, int port, sim_ps until_ps)
{
    const port_record *record = &engine->groups->ports[port];
    const double elapsed_ps = (double)(until_ps - engine->groups->accrued_ps);
    sim_port_counters *counters = engine->ports[port].counters;
    counters->queue_byte_ps += gauge_mean(&record->queued) * elapsed_ps;
    counters->paused_ps += gauge_mean(&record->paused) * elapsed_ps;
    counters->peak_queue_bytes = greater(counters->peak_queue_bytes, engine->ports[port].queue_bytes);
}

static void accrue_all(fluid_engine *engine, sim_ps until_ps)
{
    fluid_groups *groups = engine->groups;
    for (int i = 0; i < groups->resting_ports.count; i++)
        if (groups->ports[groups->resting_ports.items[i]].is_resting)
            accrue(engine, groups->resting_ports.items[i], until_ps);
    groups->accrued_ps = until_ps;
}

/* The driver and observers find these counters within a step of the present, like those of stepped ports. */
void fluid_accrue_rests(fluid_engine *engine, sim_ps until_ps)
{
    if (engine->groups && until_ps - engine->base_step_ps >= engine->groups->accrued_ps)
        accrue_all(engine, until_ps);
}

/* ---- Beginning ---- */

static void for_each_port(fluid_engine *engine, int member, void (*visit)(fluid_engine *engine, int port))
{
    FOR_EACH_MEMBER (engine->groups, member, flow) {
        const sim_route *route = engine->traffic->pairs[flow].route;
        for (int hop = 0; hop < route->hop_count; hop++)
            visit(engine, route->ports[hop]);
    }
}

static void rest_port(fluid_engine *engine, int port)
{
    port_record *record = &engine->groups->ports[port];
    if (record->is_resting || !fluid_port_is_congested(engine, port))
        return;
    record->is_resting = true;
    record->was_near = engine->ports[port].is_near;
    engine->ports[port].buffer->resting_ports++;
    index_push(&engine->groups->resting_ports, port);
    fluid_unwatch_port(engine, port);
}

typedef enum { KEEP_AWAKE, KEEP_RESTING } sieve;

static void sift_ports(const fluid_groups *groups, index_list *ports, sieve which)
{
    int kept = 0;
    for (int i = 0; i < ports->count; i++)
        if (groups->ports[ports->items[i]].is_resting == (which == KEEP_RESTING))
            ports->items[kept++] = ports->items[i];
    ports->count = kept;
}

void fluid_rest_steady_groups(fluid_engine *engine)
{
    fluid_groups *groups = engine->groups;
    sift_ports(groups, &groups->resting_ports, KEEP_RESTING);
    accrue_all(engine, engine->now_ps);
    for (int i = 0; i < groups->steady.count; i++) {
        FOR_EACH_MEMBER (groups, groups->steady.items[i], flow) {
            fluid_leave_lane(engine, flow);
            engine->flows[flow].mode = FLOW_RESTING;
        }
        for_each_port(engine, groups->steady.items[i], rest_port);
        index_push(&groups->resting, groups->steady.items[i]);
    }
    groups->steady.count = 0;
    sift_ports(groups, &engine->near, KEEP_AWAKE);
}

/* ---- Waking ---- */

static void wake_port(fluid_engine *engine, int port)
{
    port_record *record = &engine->groups->ports[port];
    if (!record->is_resting)
        return;
    accrue(engine, port, engine->now_ps);
    record->is_resting = false;
    record->read_ps = engine->now_ps;
    engine->ports[port].buffer->resting_ports--;
    if (record->was_near) {
        index_push(&engine->near, port);
        engine->is_pressed = true;
    }
    fluid_review_port(engine, port);
}

static void wake_flow(fluid_engine *engine, int flow)
{
    flow_record *record = &engine->groups->flows[flow];
    traffic_pair *pair = &engine->traffic->pairs[flow];
    traffic_hold_still(engine->traffic, pair, engine->now_ps - record->read_ps,
                       fluid_rested_bytes(engine, flow, engine->now_ps));
    record->delivered.total = pair->delivered_bytes;
    record->read_ps = engine->now_ps;
    fluid_take_lane(engine, flow);
    LANE(engine, engine->flows[flow].lane, LANE_ARRIVAL_RATE) = gauge_mean(&record->delivered);
}

void fluid_wake_group(fluid_engine *engine, int member)
{
    FOR_EACH_MEMBER (engine->groups, member, flow)
        wake_flow(engine, flow);
    for_each_port(engine, member, wake_port);
    engine->progress_ps = engine->now_ps;
}

void fluid_wake_groups_due(fluid_engine *engine, sim_ps by_ps)
{
    if (!engine->groups)
        return;
    index_list *resting = &engine->groups->resting;
    int kept = 0;
    for (int i = 0; i < resting->count; i++) {
        const int member = resting->items[i];
        if (engine->flows[member].mode == FLOW_RESTING &&
            engine->groups->flows[member].rest_until_ps <= by_ps)
            fluid_wake_group(engine, member);
        if (engine->flows[member].mode == FLOW_RESTING)
            resting->items[kept++] = member;
    }
    resting->count = kept;
}

void fluid_wake_pressed_groups(fluid_engine *engine)
{
    const index_list *resting = &engine->groups->resting_ports;
    engine->is_rest_pressed = false;
    for (int i = 0; i < resting->count; i++) {
        const fluid_port *port = &engine->ports[resting->items[i]];
        if (!engine->groups->ports[resting->items[i]].is_resting ||
            port->buffer->pressed_step != engine->step_number)
            continue;
        for (int s = 0; s < port->seats.count; s++)
            if (engine->flows[port->seats.items[s].flow].mode == FLOW_RESTING)
                fluid_wake_group(engine, port->seats.items[s].flow);
    }
}
