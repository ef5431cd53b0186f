/* A run whose measured traffic is cut into phases, some of which may go to the packet engine. */
#pragma once

#include "simcore/run.h"

/* Phase k is the stretch of the measured span in which the engine delivers bytes k * phase_bytes to
 * (k + 1) * phase_bytes. Counting bytes, not time, keeps the phases in place when an engine changes the
 * timing. */
typedef struct {
    int count;
    double phase_bytes;
    const bool *on_packets; /* [count] which phases the packet engine runs; NULL for none */
    double *congestion;     /* [count] out: bytes held back in queues or by pauses, times picoseconds */
} sim_phases;

/* `phases` may be NULL. */
status sim_drive(const sim_setup *setup, const sim_phases *phases, arena *memory, sim_result *result,
                 message *why);
