/* Shared-buffer PFC. A real ingress port pauses and resumes its neighbour every few microseconds, and so
 * hovers at its threshold. A step cannot follow each toggle, so this gives the neighbour the rate that
 * holds the port there. The neighbour's whole queue waits, which is head-of-line blocking. */
#include "simcore/fluid/state.h"

#include "common/units.h"

#include <math.h>

/* A port is looked after from this many steps, at full speed, before it could reach its threshold. */
enum { LOOK_AHEAD_STEPS = 2 };

static double look_ahead_bytes(const fluid_engine *engine, const sim_port *port)
{
    return LOOK_AHEAD_STEPS * port->bytes_per_ps * (double)engine->base_step_ps;
}

/* Even a port that held all of a switch's U bytes is far from pausing while U + look-ahead < alpha (B - U).
 */
void fluid_prepare_pfc(fluid_engine *engine)
{
    const sim_network *network = engine->network;
    for (int n = 0; n < network->node_count; n++)
        engine->switches[n].pressure_bytes = INFINITY;
    for (const sim_port *port = network->ports; port < network->ports + network->port_count; port++) {
        const double threshold = port->pfc_alpha * network->nodes[port->peer].shared_bytes;
        double *pressure_bytes = &engine->switches[port->peer].pressure_bytes;
        *pressure_bytes =
            lesser(*pressure_bytes, (threshold - look_ahead_bytes(engine, port)) / (1 + port->pfc_alpha));
    }
}

static void charge_feeders(fluid_engine *engine, const fluid_port *port)
{
    for (const fluid_seat *seat = port->seats.items; seat < port->seats.items + port->seats.count; seat++) {
        pfc_account *account = &engine->ports[seat->feeder].pfc;
        if (account->held_step == engine->step_number) {
            account->held_bytes += seat->held_bytes;
            continue;
        }
        account->earlier_bytes = account->held_step == engine->step_number - 1 ? account->held_bytes : NAN;
        account->held_bytes = seat->held_bytes;
        account->held_step = engine->step_number;
        index_push(&engine->feeding, seat->feeder);
    }
}

static void count_held_bytes(fluid_engine *engine)
{
    engine->feeding.count = 0;
    for (int i = 0; i < engine->backlogged.count; i++) {
        const int port = engine->backlogged.items[i];
        fluid_switch *buffer = &engine->switches[engine->network->ports[port].node];
        if (buffer->queued_bytes < buffer->pressure_bytes)
            continue;
        buffer->reserved_bytes = buffer->near_alpha = 0;
        charge_feeders(engine, &engine->ports[port]);
    }
    for (int i = 0; i < engine->feeding.count; i++) {
        const int port = engine->feeding.items[i];
        engine->switches[engine->network->ports[port].peer].reserved_bytes +=
            lesser(engine->ports[port].pfc.held_bytes, SIM_RESERVED_BYTES);
    }
}

static void find_near_ports(fluid_engine *engine)
{
    for (int i = 0; i < engine->feeding.count; i++) {
        const int port = engine->feeding.items[i];
        const sim_port *link = &engine->network->ports[port];
        fluid_switch *buffer = &engine->switches[link->peer];
        pfc_account *account = &engine->ports[port].pfc;
        const double free_bytes =
            engine->network->nodes[link->peer].shared_bytes - (buffer->queued_bytes - buffer->reserved_bytes);
        account->gap_bytes = SIM_RESERVED_BYTES + link->pfc_alpha * free_bytes - account->held_bytes;
        account->is_near = account->held_bytes > 0 && account->gap_bytes < look_ahead_bytes(engine, link);
        if (account->is_near) {
            buffer->near_alpha += link->pfc_alpha;
            index_push(&engine->near, port);
        }
    }
}

/* What drains, plus the gap. Every byte let in also lowers the thresholds of the switch's other near ports,
 * so closing the gaps together takes 1 / (1 + the sum of their alphas) of each. */
static double holding_rate(const fluid_engine *engine, int port_number)
{
    const fluid_port *port = &engine->ports[port_number];
    if (port->sent_step != engine->step_number || isnan(port->pfc.earlier_bytes))
        return INFINITY;
    const double drain_rate =
        port->sent_rate - (port->pfc.held_bytes - port->pfc.earlier_bytes) / engine->step_ps;
    const double near_alpha = engine->switches[engine->network->ports[port_number].peer].near_alpha;
    const double bytes = drain_rate * (double)engine->base_step_ps + port->pfc.gap_bytes / (1 + near_alpha);
    return bytes < 1 ? 0 : bytes / (double)engine->base_step_ps;
}

void fluid_apply_pfc(fluid_engine *engine)
{
    count_held_bytes(engine);
    engine->is_pressed = engine->feeding.count > 0;
    if (!engine->is_pressed && engine->near.count == 0)
        return;

    const int earlier_count = engine->near.count;
    for (int i = 0; i < earlier_count; i++) {
        engine->ports[engine->near.items[i]].pfc.is_near = false;
        engine->ports[engine->near.items[i]].allowed_rate = INFINITY;
    }
    find_near_ports(engine);
    for (int i = 0; i < earlier_count; i++)
        if (!engine->ports[engine->near.items[i]].pfc.is_near)
            fluid_review_port(engine, engine->near.items[i]);

    engine->near.count -= earlier_count;
    for (int i = 0; i < engine->near.count; i++) {
        const int port = engine->near.items[i] = engine->near.items[earlier_count + i];
        engine->ports[port].allowed_rate = holding_rate(engine, port);
        if (engine->ports[port].watch_index < 0)
            fluid_review_port(engine, port);
    }
}
