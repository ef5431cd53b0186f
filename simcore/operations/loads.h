/* The bytes that crossed each port. They are counted by queue pair, projected operations too, and laid on the
 * ports at the end, in the shares in which the simulated messages took the pair's paths. */
#pragma once

#include "simcore/operations/transport.h"

typedef struct pair_load pair_load; /* they come as an array, one for each route */

/* What one step of the transfer puts on one of its routes, with headers. */
double loads_wire_bytes(const sim_setup *setup, const sim_operation *operation, const sim_transfer *transfer,
                        int route);

/* The arena tells if memory ran out. */
pair_load *loads_open(const sim_setup *setup, arena *memory);
void loads_clear(pair_load *loads, const sim_setup *setup);

/* Adds the operation to the result's bytes, whether or not it is simulated. False if it could not end before
 * the clock does. */
bool loads_count(pair_load *loads, sim_transport *transport, const sim_operation *operation, int tenant);

/* A pair that can move has sent so much on its present path. */
void loads_note_path(pair_load *loads, const sim_traffic *traffic, int pair, double wire_bytes);

void loads_lay_on_ports(const pair_load *loads, const sim_traffic *traffic, bool has_tenants);
