#include "models/evaluation/replay.h"

enum { READINGS = 1000, QUEUEING_PORTS = 4 };

static double queue_of(const sim_port_counters *port)
{
    return port->queue_byte_ps > 0 ? port->queue_byte_ps
                                   : port->wire_bytes * 0x1p-80; /* of empty ones, the busiest */
}

static double pause_of(const sim_port_counters *port)
{
    return port->paused_ps;
}

static bool is_watched(const sim_timeline *timeline, int port)
{
    for (int s = 0; s < timeline->port_count; s++)
        if (timeline->ports[s] == port)
            return true;
    return false;
}

static void watch_worst(const simulation *run, double (*badness)(const sim_port_counters *), int total,
                        sim_timeline *timeline)
{
    while (timeline->port_count < total) {
        int worst = -1;
        double most = 0;
        for (int p = 0; p < run->setup.network->port_count; p++)
            if (badness(&run->result.ports[p]) > most && !is_watched(timeline, p)) {
                worst = p;
                most = badness(&run->result.ports[p]);
            }
        if (worst < 0)
            return;
        timeline->ports[timeline->port_count++] = worst;
    }
}

status simulation_replay(simulation *run, arena *memory, sim_timeline *timeline, message *why)
{
    watch_worst(run, queue_of, QUEUEING_PORTS, timeline);
    watch_worst(run, pause_of, TIMELINE_MAX_PORTS, timeline);
    timeline->interval_ps = run->result.span_ps / READINGS + 1;
    run->setup.timeline = timeline;
    TRY(sim_run(&run->setup, memory, &run->result, why));
    return timeline->memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}
