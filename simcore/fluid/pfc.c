#include "simcore/fluid/pfc.h"

#include "common/units.h"

#include <math.h>

/* A port is looked after from this many steps, at full speed, before it could reach its threshold. */
enum { LOOK_AHEAD_STEPS = 2 };

/* What PFC knows of the bytes that a port has sent into its peer's buffer. */
struct pfc_account {
    double held_bytes, earlier_bytes;
    double mixed_drain_rate; /* if the queues were well mixed */
    double gap_bytes;        /* left until the threshold */
    int64_t held_step;       /* the step in which held_bytes was counted */
    double alpha, look_ahead_bytes;
    fluid_switch *buffer; /* the peer's */
};

double pfc_longest_step_ps(const sim_network *network)
{
    double least_ps = INFINITY;
    for (const sim_port *link = network->ports; link < network->ports + network->port_count; link++)
        if (network->nodes[link->peer].is_switch)
            least_ps = lesser(least_ps,
                              link->pfc_alpha * network->nodes[link->peer].shared_bytes / link->bytes_per_ps);
    return least_ps / (LOOK_AHEAD_STEPS + 1);
}

bool pfc_open(fluid_pfc *pfc, port_set *ports)
{
    const sim_network *network = ports->network;
    arena *memory = ports->traffic->memory;
    *pfc = (fluid_pfc){ports,
                       ports->clock,
                       ARENA_NEW(memory, pfc_account, network->port_count),
                       .feeding = new_index_list(memory, network->port_count),
                       .near = new_index_list(memory, network->port_count),
                       .earlier_near = new_index_list(memory, network->port_count),
                       .changed = new_index_list(memory, network->port_count)};
    if (memory->exhausted)
        return false;
    for (int n = 0; n < network->node_count; n++)
        pfc->ports->switches[n] = (fluid_switch){.size_bytes = network->nodes[n].shared_bytes};
    for (int p = 0; p < network->port_count; p++)
        pfc->accounts[p] = (pfc_account){.held_step = -1,
                                         .alpha = network->ports[p].pfc_alpha,
                                         .buffer = &pfc->ports->switches[network->ports[p].peer]};
    pfc_set_look_ahead(pfc);
    return true;
}

/* Even a port with all of a switch's U bytes is far from pausing while U + look-ahead < alpha (B - U). */
void pfc_set_look_ahead(fluid_pfc *pfc)
{
    const sim_network *network = pfc->ports->network;
    const double step_ps = (double)pfc->clock->base_step_ps;
    for (int n = 0; n < network->node_count; n++)
        pfc->ports->switches[n].pressure_bytes = INFINITY;
    for (int p = 0; p < network->port_count; p++) {
        pfc_account *account = &pfc->accounts[p];
        fluid_switch *buffer = account->buffer;
        account->look_ahead_bytes = LOOK_AHEAD_STEPS * network->ports[p].bytes_per_ps * step_ps;
        buffer->pressure_bytes =
            lesser(buffer->pressure_bytes,
                   (account->alpha * buffer->size_bytes - account->look_ahead_bytes) / (1 + account->alpha));
        buffer->surge_rate = greater(buffer->pressure_bytes, account->look_ahead_bytes / 8) / step_ps;
    }
}

static void charge_feeders(fluid_pfc *pfc, const fluid_port *port)
{
    const int64_t step = pfc->clock->number;
    const double drain_per_byte = port->sent_rate / greater(port->queue_bytes, 1);
    for (const flow_entry *entry = port->entries.items; entry < LIST_END(&port->entries); entry++) {
        pfc_account *account = &pfc->accounts[entry->feeder];
        if (account->held_step == step) {
            account->held_bytes += entry->held_bytes;
            account->mixed_drain_rate += entry->held_bytes * drain_per_byte;
            continue;
        }
        account->earlier_bytes = account->held_step == step - 1 ? account->held_bytes : NAN;
        account->held_bytes = entry->held_bytes;
        account->mixed_drain_rate = entry->held_bytes * drain_per_byte;
        account->held_step = step;
        index_push(&pfc->feeding, entry->feeder);
    }
}

static void count_held_bytes(fluid_pfc *pfc)
{
    pfc->feeding.count = 0;
    for (int i = 0; i < pfc->ports->backlogged.count; i++) {
        const fluid_port *port = &pfc->ports->all[pfc->ports->backlogged.items[i]];
        if (port->buffer->queued_bytes < port->buffer->pressure_bytes)
            continue;
        port->buffer->reserved_bytes = port->buffer->near_alpha = port->buffer->growth_rate = 0;
        charge_feeders(pfc, port);
    }
    for (int i = 0; pfc->feeding.count > 0 && i < pfc->ports->backlogged.count; i++) {
        const fluid_port *port = &pfc->ports->all[pfc->ports->backlogged.items[i]];
        port->buffer->growth_rate += port->queue_growth_rate;
    }
    for (int i = 0; i < pfc->feeding.count; i++) {
        const pfc_account *account = &pfc->accounts[pfc->feeding.items[i]];
        account->buffer->reserved_bytes += lesser(account->held_bytes, SIM_RESERVED_BYTES);
    }
}

/* A gap closes by what the port sends, and by alpha times what all ports add to the buffer. */
static void find_near_ports(fluid_pfc *pfc, index_list *near)
{
    near->count = 0;
    for (int i = 0; i < pfc->feeding.count; i++) {
        pfc_account *account = &pfc->accounts[pfc->feeding.items[i]];
        fluid_switch *buffer = account->buffer;
        const double free_bytes = buffer->size_bytes - (buffer->queued_bytes - buffer->reserved_bytes);
        account->gap_bytes = SIM_RESERVED_BYTES + account->alpha * free_bytes - account->held_bytes;
        fluid_port *port = &pfc->ports->all[pfc->feeding.items[i]];
        const double fall_bytes = account->alpha * greater(buffer->growth_rate, 0) * LOOK_AHEAD_STEPS *
                                  (double)pfc->clock->base_step_ps;
        port->is_near =
            account->held_bytes > 0 && account->gap_bytes < account->look_ahead_bytes + fall_bytes;
        if (port->is_near) {
            buffer->near_alpha += account->alpha;
            index_push(near, pfc->feeding.items[i]);
        }
    }
}

/* What drains, plus the gap. Every byte let in also lowers the thresholds of the switch's other near ports,
 * so closing the gaps together takes 1 / (1 + the sum of their alphas) of each. */
static double holding_rate(const fluid_pfc *pfc, int port_number)
{
    const fluid_port *port = &pfc->ports->all[port_number];
    const pfc_account *account = &pfc->accounts[port_number];
    const bool is_measured = port->sent_step == pfc->clock->number && !isnan(account->earlier_bytes);
    const double base_step_ps = (double)pfc->clock->base_step_ps;
    const double drain_rate = is_measured ? port->sent_rate - (account->held_bytes - account->earlier_bytes) *
                                                                  pfc->clock->per_step_ps
                                          : account->mixed_drain_rate;
    const double rate = drain_rate + account->gap_bytes / ((1 + account->buffer->near_alpha) * base_step_ps);
    return rate * base_step_ps < 1 ? 0 : rate;
}

void pfc_apply(fluid_pfc *pfc)
{
    pfc->changed.count = 0;
    count_held_bytes(pfc);
    pfc->is_pressed = pfc->feeding.count > 0;
    if (!pfc->is_pressed && pfc->near.count == 0)
        return;

    const index_list earlier = pfc->near;
    pfc->near = pfc->earlier_near;
    pfc->earlier_near = earlier;
    find_near_ports(pfc, &pfc->near);
    for (int i = 0; i < earlier.count; i++) {
        fluid_port *port = &pfc->ports->all[earlier.items[i]];
        if (port->is_near && pfc->accounts[earlier.items[i]].held_step == pfc->clock->number)
            continue;
        port->is_near = false;
        port->allowed_rate = INFINITY;
        index_push(&pfc->changed, earlier.items[i]);
    }
    for (int i = 0; i < pfc->near.count; i++) {
        fluid_port *port = &pfc->ports->all[pfc->near.items[i]];
        port->allowed_rate = holding_rate(pfc, pfc->near.items[i]);
        if (port->watch_index < 0)
            index_push(&pfc->changed, pfc->near.items[i]);
    }
}
