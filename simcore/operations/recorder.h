/* Fills a timeline. It puts nothing on the agenda, since that would change the engines' steps: readings are
 * taken at the first moment that an engine or the runtime passes after they are due. */
#pragma once

#include "simcore/operations/transport.h"

typedef struct recorder recorder;

/* What a port would have gone through, from then until now, for some steps of an operation. */
typedef struct {
    int port;
    const sim_operation *operation;
    double steps;
    sim_ps from_ps;
    double queue_byte_ps, paused_ps;
} projected_load;

/* For the setup's timeline, from now on. NULL when memory runs out. */
recorder *recorder_begin(sim_transport *transport);

void recorder_note_compute(recorder *self, sim_work work);
void recorder_note_projection(recorder *self, const projected_load *load);

/* While an operation is recorded it bears a negative tag in place of the workload's. */
int64_t recorder_open_operation(recorder *self, const sim_operation *operation, int64_t tag);
int64_t recorder_close_operation(recorder *self, int64_t tag);

void recorder_end(recorder *self);
