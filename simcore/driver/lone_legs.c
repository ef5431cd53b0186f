/* A leg of a stand-in that shares no port with any other stream's, or its own, can meet no queue. It moves
 * apart from the engine, in closed form. In a well-placed job that is most legs. */
#include "simcore/driver/state.h"

#include "common/units.h"

#include <math.h>

enum { UNUSED = 0, SHARED = -1 }; /* or else 1 + the connection that uses the port */

static void claim_ports(sim_driver *driver, const sim_route *route, int connection)
{
    for (int hop = 0; hop < route->hop_count; hop++) {
        int *user = &driver->port_users[route->ports[hop]];
        *user = *user == UNUSED || *user == 1 + connection ? 1 + connection : SHARED;
    }
    for (int c = 0; c < route->choice_count; c++)
        claim_ports(driver, &route->choices[c], connection);
}

/* Its queue pairs must share one NIC port, which is then all that limits them, and keep to one path each. */
static bool is_lone(const sim_driver *driver, const sim_leg *leg)
{
    const sim_setup *setup = &driver->setup;
    const sim_connection *connection = &setup->connections[leg->connection];
    const sim_route *first = &setup->routes[connection->first_route];
    const sim_port *ports = setup->network->ports;
    for (const sim_route *route = first; route < first + connection->route_count; route++)
        for (int hop = 0; hop < route->hop_count; hop++)
            if (driver->port_users[route->ports[hop]] == SHARED || route->ports[0] != first->ports[0] ||
                route->choice_count > 0 || route->strand_count > 0 ||
                ports[route->ports[hop]].speed_bps < ports[first->ports[0]].speed_bps)
                return false;
    return setup->window_bytes == INFINITY;
}

/* A new stream may end the solitude of the others' legs. */
bool lone_legs_add_stream(sim_driver *driver, stream *added)
{
    added->is_lone = ARENA_NEW(driver->traffic.memory, bool, added->latest.pattern->leg_count);
    if (!added->is_lone)
        return false;
    FOR_EACH_ROUTE (&driver->setup, added->latest.pattern, leg, r)
        claim_ports(driver, &driver->setup.routes[r], leg->connection);
    for (int i = 0; i < driver->streams.count; i++) {
        stream *each = driver->streams.items[i];
        for (int leg = 0; leg < each->latest.pattern->leg_count; leg++)
            each->is_lone[leg] =
                (each == added || each->is_lone[leg]) && is_lone(driver, &each->latest.pattern->legs[leg]);
    }
    return true;
}

/* In a ring the NIC also acknowledges as much as it sends. */
sim_ps lone_legs_step_ps(const sim_driver *driver, const sim_operation *operation, const sim_leg *leg)
{
    const sim_network *network = driver->setup.network;
    const sim_connection *connection = &driver->setup.connections[leg->connection];
    const traffic_pair *pair = &driver->traffic.pairs[connection->first_route];
    const double wire_bytes =
        connection->route_count * postings_wire_bytes(driver, operation, leg, connection->first_route);
    return (sim_ps)(wire_bytes * (1 + SIM_ACK_BYTES / sim_packet_bytes(network)) / pair->sender.line_rate) +
           traffic_round_trip_ps(pair);
}
