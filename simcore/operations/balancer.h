/* Moves queue pairs between their paths. A queue pair moves only when all that it has sent is acknowledged,
 * so its packets are never reordered and no engine holds any of its bytes.
 *
 *   - *Flowlets.* After a silence the next message takes a path at random.
 *   - *Tensor-aware.* Switches count, for each port, the bytes of the pieces under way by their urgency. The
 *     sender's leaf gives a piece the path whose fullest port would clear it first. */
#pragma once

#include "simcore/operations/loads.h"

typedef struct balancer balancer;

/* The arena tells if memory ran out. */
balancer *balancer_open(sim_transport *transport, pair_load *loads);
void balancer_send(balancer *self, int pair, double wire_bytes, int urgency, int64_t tag);

/* At EVENT_PLACE_PIECES, and at EVENT_LOAD_REPORTED. */
void balancer_place_arrivals(balancer *self);
void balancer_hear_report(balancer *self, int leaf);

/* Returns the tag with which the message was sent. Those of other messages, which are never negative, pass,
 * and need no balancer. */
int64_t balancer_end_message(balancer *self, int64_t tag);

/* So much of the time since the pattern's last message was no silence. The balancer may be NULL. */
void balancer_hold_still(balancer *self, const sim_pattern *pattern, sim_ps time_ps);
