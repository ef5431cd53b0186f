#include "models/fabric/fabric.h"

#include <string.h>

static status classify_ports(fabric *net, message *why)
{
    for (int p = 0; p < net->network.port_count; p++) {
        const sim_port *port = &net->network.ports[p];
        const int tier = fabric_tier_of(&net->network, port->node);
        if (tier == 0)
            continue;
        const port_class own = {tier, port->speed_bps};
        int c = 0;
        while (c < net->class_count && !port_class_matches(net->classes[c], own))
            c++;
        if (c == FABRIC_MAX_PORT_CLASSES)
            return BAD_INPUT(why, "the switches have more than %d pairs of tier and port speed", c);
        net->class_count += c == net->class_count;
        net->classes[c] = own;
        net->port_classes[p] = (uint8_t)c;
    }
    return STATUS_OK;
}

status fabric_build(const sim_network_plan *plan, arena *memory, fabric *net, message *why)
{
    TRY(sim_network_build(plan, memory, &net->network, why));
    net->buffer = plan->buffer;
    net->hosts = ARENA_NEW(memory, int, plan->node_count);
    net->switch_numbers = ARENA_NEW(memory, int, plan->node_count);
    net->distances = ARENA_NEW(memory, uint8_t *, plan->node_count);
    net->port_classes = ARENA_NEW(memory, uint8_t, net->network.port_count);
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);

    for (int n = 0; n < plan->node_count; n++) {
        if (plan->is_switch[n])
            net->switch_numbers[n] = net->switch_count++;
        else
            net->hosts[net->host_count++] = n;
    }
    if (net->host_count % net->nics_per_server != 0)
        return BAD_INPUT(why, "%d hosts do not make whole servers of %d NICs", net->host_count,
                         net->nics_per_server);
    if ((double)fabric_server_count(net) * net->gpus_per_server > FABRIC_MAX_NODES)
        return BAD_INPUT(why, "%d servers of %d GPUs are over the limit of %d GPUs", fabric_server_count(net),
                         net->gpus_per_server, FABRIC_MAX_NODES);
    return classify_ports(net, why);
}

status fabric_copy_ports(sim_network *network, arena *memory, message *why)
{
    sim_port *ports = ARENA_NEW(memory, sim_port, network->port_count);
    if (!ports)
        return OUT_OF_MEMORY(why);
    network->ports = memcpy(ports, network->ports, (size_t)network->port_count * sizeof *ports);
    return STATUS_OK;
}

status fabric_scale_links(sim_network *network, double share, double host_share, arena *memory, message *why)
{
    TRY(fabric_copy_ports(network, memory, why));
    for (sim_port *port = network->ports; port < network->ports + network->port_count; port++)
        sim_set_port_speed(port,
                           port->speed_bps * share * (network->nodes[port->node].is_switch ? 1 : host_share));
    return STATUS_OK;
}

status fabric_bound_pools(sim_network *network, interval bounds_bytes, arena *memory, message *why)
{
    sim_node *nodes = ARENA_NEW(memory, sim_node, network->node_count);
    if (!nodes)
        return OUT_OF_MEMORY(why);
    network->nodes = memcpy(nodes, network->nodes, (size_t)network->node_count * sizeof *nodes);
    for (sim_node *node = nodes; node < nodes + network->node_count; node++)
        node->shared_bytes = clamped(node->shared_bytes, bounds_bytes.low, bounds_bytes.high);
    return STATUS_OK;
}

link_ends fabric_link_ends(const sim_network *network, int port)
{
    const sim_port *link = &network->ports[port];
    const int up =
        network->nodes[link->node].tier > network->nodes[link->peer].tier ? sim_reverse(port) : port;
    return (link_ends){sim_port_name(network, up), sim_port_name(network, sim_reverse(up)),
                       .starts_at_host = !network->nodes[network->ports[up].node].is_switch};
}

link_name fabric_link_name(const fabric *net, int port)
{
    link_name name;
    text_format(name.text, sizeof name.text, "%s -> %s", sim_port_name(&net->network, port).text,
                sim_port_name(&net->network, sim_reverse(port)).text);
    return name;
}
