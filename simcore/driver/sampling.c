/* Packets where they matter: a job too large for the packet engine gives it its worst phases only. */
#include "simcore/driver/phases.h"

#include "common/units.h"

#include <math.h>

/* Few and long, because each hand-over forgets the order of the packets in every queue. */
enum { PHASES_ON_PACKETS = 4 };

static int most_congested(const sim_phases *phases, const bool *taken)
{
    int worst = -1;
    for (int k = 0; k < phases->count; k++)
        if (!taken[k] && (worst < 0 || phases->congestion[k] > phases->congestion[worst]))
            worst = k;
    return worst;
}

status sim_run_sampled(const sim_setup *setup, double packet_share, double measured_bytes, arena *memory,
                       sim_result *result, message *why)
{
    sim_setup pass = *setup;

    sim_phases phases = {.count = (int)clamped(ceil(PHASES_ON_PACKETS / packet_share), 1, SIM_MAX_PHASES)};
    phases.phase_bytes = measured_bytes / phases.count;
    phases.congestion = ARENA_NEW(memory, double, phases.count);
    bool *on_packets = ARENA_NEW(memory, bool, phases.count);
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);
    pass.engine = &sim_fluid_engine;
    arena first_pass = {0};
    const status code = sim_drive(&pass, &phases, &first_pass, result, why);
    arena_release(&first_pass);
    TRY(code);

    const int affordable = (int)clamped(packet_share * phases.count + 1e-9, 1, phases.count);
    for (int chosen = 0; chosen < affordable; chosen++)
        on_packets[most_congested(&phases, on_packets)] = true;
    phases.on_packets = on_packets;
    return sim_drive(&pass, &phases, memory, result, why);
}
