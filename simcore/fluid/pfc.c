/* Shared-buffer PFC. A real ingress port pauses and resumes its neighbour every few microseconds, and so
 * hovers at its threshold. A step cannot follow each toggle, so this gives the neighbour the rate that
 * holds the port there. The neighbour's whole queue waits, which is head-of-line blocking. */
#include "simcore/fluid/state.h"

#include "common/units.h"

#include <math.h>

/* A port is looked after from this many steps, at full speed, before it could reach its threshold. */
enum { LOOK_AHEAD_STEPS = 2 };

/* With a small buffer, a longer step would leave no room to look ahead. */
double fluid_longest_step_for_pfc_ps(const sim_network *network)
{
    double least_ps = INFINITY;
    for (const sim_port *link = network->ports; link < network->ports + network->port_count; link++)
        if (network->nodes[link->peer].is_switch)
            least_ps = lesser(least_ps,
                              link->pfc_alpha * network->nodes[link->peer].shared_bytes / link->bytes_per_ps);
    return least_ps / (LOOK_AHEAD_STEPS + 1);
}

void fluid_prepare_pfc(fluid_engine *engine)
{
    const sim_network *network = engine->network;
    for (int n = 0; n < network->node_count; n++)
        engine->switches[n] = (fluid_switch){.size_bytes = network->nodes[n].shared_bytes};
    for (int p = 0; p < network->port_count; p++)
        engine->accounts[p] = (pfc_account){.held_step = -1,
                                            .alpha = network->ports[p].pfc_alpha,
                                            .buffer = &engine->switches[network->ports[p].peer]};
    fluid_set_look_ahead(engine);
}

/* Even a port with all of a switch's U bytes is far from pausing while U + look-ahead < alpha (B - U). */
void fluid_set_look_ahead(fluid_engine *engine)
{
    const sim_network *network = engine->network;
    const double step_ps = (double)engine->base_step_ps;
    for (int n = 0; n < network->node_count; n++)
        engine->switches[n].pressure_bytes = INFINITY;
    for (int p = 0; p < network->port_count; p++) {
        pfc_account *account = &engine->accounts[p];
        fluid_switch *buffer = account->buffer;
        account->look_ahead_bytes = LOOK_AHEAD_STEPS * network->ports[p].bytes_per_ps * step_ps;
        buffer->pressure_bytes =
            lesser(buffer->pressure_bytes,
                   (account->alpha * buffer->size_bytes - account->look_ahead_bytes) / (1 + account->alpha));
        buffer->surge_rate = greater(buffer->pressure_bytes, account->look_ahead_bytes / 8) / step_ps;
    }
}

static void charge_feeders(fluid_engine *engine, const fluid_port *port)
{
    const int64_t step = engine->step_number;
    const double drain_per_byte = port->sent_rate / greater(port->queue_bytes, 1);
    for (const flow_entry *entry = port->entries.items; entry < LIST_END(&port->entries); entry++) {
        pfc_account *account = &engine->accounts[entry->feeder];
        if (account->held_step == step) {
            account->held_bytes += entry->held_bytes;
            account->mixed_drain_rate += entry->held_bytes * drain_per_byte;
            continue;
        }
        account->earlier_bytes = account->held_step == step - 1 ? account->held_bytes : NAN;
        account->held_bytes = entry->held_bytes;
        account->mixed_drain_rate = entry->held_bytes * drain_per_byte;
        account->held_step = step;
        index_push(&engine->feeding, entry->feeder);
    }
}

static void count_held_bytes(fluid_engine *engine)
{
    engine->feeding.count = 0;
    for (int i = 0; i < engine->backlogged.count; i++) {
        const fluid_port *port = &engine->ports[engine->backlogged.items[i]];
        if (port->buffer->queued_bytes < port->buffer->pressure_bytes)
            continue;
        port->buffer->reserved_bytes = port->buffer->near_alpha = port->buffer->growth_rate = 0;
        charge_feeders(engine, port);
    }
    for (int i = 0; engine->feeding.count > 0 && i < engine->backlogged.count; i++) {
        const fluid_port *port = &engine->ports[engine->backlogged.items[i]];
        port->buffer->growth_rate += port->queue_growth_rate;
    }
    for (int i = 0; i < engine->feeding.count; i++) {
        const pfc_account *account = &engine->accounts[engine->feeding.items[i]];
        account->buffer->reserved_bytes += lesser(account->held_bytes, SIM_RESERVED_BYTES);
    }
}

/* A gap closes by what the port sends, and by alpha times what all ports add to the buffer. */
static void find_near_ports(fluid_engine *engine, index_list *near)
{
    near->count = 0;
    for (int i = 0; i < engine->feeding.count; i++) {
        pfc_account *account = &engine->accounts[engine->feeding.items[i]];
        fluid_switch *buffer = account->buffer;
        const double free_bytes = buffer->size_bytes - (buffer->queued_bytes - buffer->reserved_bytes);
        account->gap_bytes = SIM_RESERVED_BYTES + account->alpha * free_bytes - account->held_bytes;
        fluid_port *port = &engine->ports[engine->feeding.items[i]];
        const double fall_bytes = account->alpha * greater(buffer->growth_rate, 0) * LOOK_AHEAD_STEPS *
                                  (double)engine->base_step_ps;
        port->is_near =
            account->held_bytes > 0 && account->gap_bytes < account->look_ahead_bytes + fall_bytes;
        if (port->is_near) {
            buffer->near_alpha += account->alpha;
            index_push(near, engine->feeding.items[i]);
        }
    }
}

/* What drains, plus the gap. Every byte let in also lowers the thresholds of the switch's other near ports,
 * so closing the gaps together takes 1 / (1 + the sum of their alphas) of each. */
static double holding_rate(const fluid_engine *engine, int port_number)
{
    const fluid_port *port = &engine->ports[port_number];
    const pfc_account *account = &engine->accounts[port_number];
    const bool is_measured = port->sent_step == engine->step_number && !isnan(account->earlier_bytes);
    const double base_step_ps = (double)engine->base_step_ps;
    const double drain_rate =
        is_measured ? port->sent_rate - (account->held_bytes - account->earlier_bytes) * engine->per_step_ps
                    : account->mixed_drain_rate;
    const double rate = drain_rate + account->gap_bytes / ((1 + account->buffer->near_alpha) * base_step_ps);
    return rate * base_step_ps < 1 ? 0 : rate;
}

void fluid_apply_pfc(fluid_engine *engine)
{
    count_held_bytes(engine);
    engine->is_pressed = engine->feeding.count > 0;
    if (!engine->is_pressed && engine->near.count == 0)
        return;

    const index_list earlier = engine->near;
    engine->near = engine->earlier_near;
    engine->earlier_near = earlier;
    find_near_ports(engine, &engine->near);
    for (int i = 0; i < earlier.count; i++) {
        fluid_port *port = &engine->ports[earlier.items[i]];
        if (port->is_near && engine->accounts[earlier.items[i]].held_step == engine->step_number)
            continue;
        port->is_near = false;
        port->allowed_rate = INFINITY;
        fluid_review_port(engine, earlier.items[i]);
    }
    for (int i = 0; i < engine->near.count; i++) {
        fluid_port *port = &engine->ports[engine->near.items[i]];
        port->allowed_rate = holding_rate(engine, engine->near.items[i]);
        if (port->watch_index < 0)
            fluid_review_port(engine, engine->near.items[i]);
    }
}
