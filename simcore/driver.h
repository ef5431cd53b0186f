/* The driver's entry for the rest of simcore: a run whose measured traffic is cut into phases. */
#pragma once

#include "simcore/run.h"

/* Phase k is the stretch of the measured span in which bytes k * phase_bytes to (k + 1) * phase_bytes are
 * delivered. Counting bytes, not time, keeps the phases in place when an engine changes the timing. */
typedef struct {
    int count;
    double phase_bytes;
    const bool *on_packets; /* [count] which phases the packet engine runs; NULL for none */
    double *congestion;     /* [count] out: bytes held back in queues or by pauses, times picoseconds */
} sim_phases;

typedef struct {
    double warm_up_bytes, measured_bytes; /* on the wire */
} sim_volume;

/* `phases` may be NULL. They start once `volume->warm_up_bytes` is delivered; the run then fills `volume`. */
status sim_drive(const sim_setup *setup, const sim_phases *phases, sim_volume *volume, arena *memory,
                 sim_result *result, message *why);
