/* The life of a packet: paced round robin at the NIC, FIFO queues with marking at dequeue, and shared-buffer
 * PFC. It is one file so that the compiler makes one loop of it. */
#pragma once

#include "simcore/packet/state.h"

/* As a sim_engine's. */
status packet_advance(void *state, sim_ps *stopped_ps, message *why);
void packet_start(void *state, int pair, sim_ps now_ps);

/* Queues a packet at its port as if it had always been there: it cannot overflow the headroom. */
void packet_restore(packet_engine *engine, wheel_node *packet);
