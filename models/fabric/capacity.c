#include "models/fabric/capacity.h"

static const port_class *class_of_upper_end(const fabric *net, int port)
{
    const int down = port_goes_up(&net->network, port) ? sim_reverse(port) : port;
    return net->network.nodes[net->network.ports[down].node].is_switch
               ? &net->classes[net->port_classes[down]]
               : NULL;
}

usual_speeds capacity_usual_speeds(const fabric *net)
{
    int counts[FABRIC_MAX_PORT_CLASSES] = {0}, most[FABRIC_TOP_TIER + 1] = {0};
    usual_speeds usual = {{0}};
    for (int p = 0; p < net->network.port_count; p += 2)
        if (class_of_upper_end(net, p))
            counts[class_of_upper_end(net, p) - net->classes]++;
    for (int c = 0; c < net->class_count; c++) {
        const port_class *each = &net->classes[c];
        if (counts[c] > most[each->tier] ||
            (counts[c] == most[each->tier] && each->speed_bps > usual.bps[each->tier])) {
            most[each->tier] = counts[c];
            usual.bps[each->tier] = each->speed_bps;
        }
    }
    return usual;
}

double capacity_due_bps(const fabric *net, const usual_speeds *usual, int port)
{
    const port_class *own = class_of_upper_end(net, port);
    return own ? greater(own->speed_bps, usual->bps[own->tier]) : net->network.ports[port].speed_bps;
}

double capacity_ratio(const sim_network *network, int node)
{
    const sim_node *own = &network->nodes[node];
    double down_bps = 0, up_bps = 0;
    for (const int *port = network->exits + own->first_exit;
         port < network->exits + own->first_exit + own->exit_count; port++) {
        up_bps += port_goes_up(network, *port) ? network->ports[*port].speed_bps : 0;
        down_bps += port_goes_up(network, sim_reverse(*port)) ? network->ports[*port].speed_bps : 0;
    }
    return up_bps > 0 ? down_bps / up_bps : 0;
}
