#include "simcore/runs/probes.h"

#include "common/random.h"
#include "common/units.h"
#include "simcore/fluid/engine.h"
#include "simcore/runs/passes.h"

#include <math.h>

/* A phase must outlast many round trips with all hosts sending, unless it is a good part of the run anyway.
 */
static const double LEAST_PHASE_PS = 100e6, AMPLE_RUN_SHARE = 1.0 / 16;

/* Phases are few and long, because a hand-over forgets the order of the packets in every queue. A budget is
 * split only into phases of so many times the least. */
enum { MOST_PROBES = 4, SPLIT_LENGTH = 8, RANDOM_PURPOSE = 0x9B0BE };

double sim_least_probe_bytes(const sim_network *network, double run_bytes)
{
    double bytes_per_ps = 0;
    for (const sim_port *port = network->ports; port < network->ports + network->port_count; port++)
        bytes_per_ps += network->nodes[port->node].is_switch ? 0 : port->bytes_per_ps;
    return lesser(LEAST_PHASE_PS * bytes_per_ps, AMPLE_RUN_SHARE * run_bytes);
}

/* ---- Choosing ---- */

static sim_phase total_of(const sim_phases *phases)
{
    sim_phase total = {0};
    for (const sim_phase *phase = phases->listed.items; phase < LIST_END(&phases->listed); phase++) {
        total.busy_ps += phase->busy_ps;
        total.decisive_ps += phase->decisive_ps;
        total.congestion += phase->congestion;
    }
    return total;
}

static double time_share(const sim_phase *phase, const sim_phase *total)
{
    return total->decisive_ps > 0 ? phase->decisive_ps / total->decisive_ps : phase->busy_ps / total->busy_ps;
}

/* The time decides the gain, and the congestion decides the limits. Each gets half of the draws. */
static double chance_of(const sim_phase *phase, const sim_phase *total)
{
    const double share = time_share(phase, total);
    return total->congestion > 0 ? (share + phase->congestion / total->congestion) / 2 : share;
}

/* The draws are evenly spaced. One phase may get several, and `draws` counts them for each probe. */
static void draw_probes(const sim_setup *setup, int draw_count, sim_phases *phases, int *draws)
{
    random_stream random = random_open(setup->seed, RANDOM_PURPOSE);
    const sim_phase total = total_of(phases);
    const size_t port_count = (size_t)setup->network->port_count;
    double reached = random_unit(&random);
    for (int k = 0; k < phases->listed.count && total.busy_ps > 0; k++) {
        const double before = floor(reached);
        reached = lesser(reached + draw_count * chance_of(&phases->listed.items[k], &total), draw_count);
        if (floor(reached) == before)
            continue;
        draws[phases->probe_count] = (int)(floor(reached) - before);
        phases->probes[phases->probe_count++] =
            (sim_probe){k, .fluid.ports = ARENA_NEW(phases->memory, sim_port_counters, port_count),
                        .packet.ports = ARENA_NEW(phases->memory, sim_port_counters, port_count)};
    }
}

/* ---- Correcting ---- */

/* Totals over the run, estimated from the probes by the inverses of their chances. */
typedef struct {
    double slowdown; /* of the exposed time on packets, as a share */
    double fluid_paused_ps, packet_paused_ps;
    double *paused_ps; /* [port_count] on packets */
} estimate;

static void add_probe(const sim_network *network, const sim_probe *probe, double times, estimate *whole,
                      sim_result *result)
{
    for (int p = 0; p < network->port_count; p++) {
        const sim_port_counters *packets = &probe->packet.ports[p];
        whole->fluid_paused_ps += times * probe->fluid.ports[p].paused_ps;
        whole->packet_paused_ps += times * packets->paused_ps;
        whole->paused_ps[p] += times * packets->paused_ps;
        result->ports[p].overflow_bytes += times * packets->overflow_bytes;
        result->ports[p].peak_queue_bytes =
            greater(result->ports[p].peak_queue_bytes, packets->peak_queue_bytes);
    }
    result->packet_share =
        lesser(result->packet_share + probe->packet.delivered_bytes / result->wire_bytes, 1);
}

/* More pause on packets is added, since the fluid may have had none. Less is taken as a proportion, since a
 * difference could exceed the whole. */
static void correct_pauses(const sim_network *network, const estimate *whole, sim_result *result)
{
    const double fluid_ps = whole->fluid_paused_ps, packet_ps = whole->packet_paused_ps;
    for (int p = 0; p < network->port_count && packet_ps != fluid_ps; p++)
        if (packet_ps > fluid_ps)
            result->ports[p].paused_ps += whole->paused_ps[p] * (1 - fluid_ps / packet_ps);
        else
            result->ports[p].paused_ps *= packet_ps / fluid_ps;
}

static status probe_and_correct(const sim_setup *setup, sim_pass pass, int draw_count, sim_result *result,
                                message *why)
{
    sim_phases *phases = pass.phases;
    int draws[MOST_PROBES] = {0};
    estimate whole = {.paused_ps = ARENA_NEW(phases->memory, double, setup->network->port_count)};
    draw_probes(setup, draw_count, phases, draws);
    if (phases->memory->exhausted)
        return OUT_OF_MEMORY(why);
    if (phases->probe_count == 0)
        return STATUS_OK;

    arena scratch = {0};
    const status code = sim_drive(setup, pass, &scratch, &(sim_result){0}, why);
    arena_release(&scratch);
    TRY(code);

    const sim_phase total = total_of(phases);
    for (int i = 0; i < phases->probe_count; i++) {
        const sim_probe *probe = &phases->probes[i];
        const sim_phase *phase = &phases->listed.items[probe->phase];
        if (probe->packet.delivered_bytes <= 0 || probe->fluid.delivered_bytes <= 0)
            continue;
        const double times = draws[i] / (draw_count * chance_of(phase, &total)) * phase->delivered_bytes /
                             probe->fluid.delivered_bytes;
        const double packet_ps =
            probe->packet.busy_ps * probe->fluid.delivered_bytes / probe->packet.delivered_bytes;
        whole.slowdown += times * time_share(phase, &total) * (packet_ps - probe->fluid.busy_ps) /
                          greater(phase->busy_ps, 1);
        add_probe(setup->network, probe, times / result->simulated_share, &whole, result);
    }
    const sim_ps fluid_span_ps = result->span_ps;
    result->span_ps += (sim_ps)(whole.slowdown * (double)sim_later(fluid_span_ps - pass.least_span_ps, 0));
    for (int t = 0; t < SIM_MAX_TENANTS; t++) {
        sim_tenant_result *own = &result->tenants[t];
        own->engine_gap_ps =
            whole.slowdown * greater(own->span_ps - own->lap_count * pass.least_lap_ps[t], 0);
        own->span_ps += own->engine_gap_ps;
    }
    correct_pauses(setup->network, &whole, result);
    passes_keep_possible(setup->network, &pass, result);
    result->engine_gap_ps = (double)(result->span_ps - fluid_span_ps);
    return STATUS_OK;
}

status sim_run_probed(const sim_setup *setup, double packet_bytes, arena *memory, sim_result *result,
                      message *why)
{
    const double least_bytes = sim_least_probe_bytes(setup->network, INFINITY);
    const int draw_count = (int)clamped(packet_bytes / (SPLIT_LENGTH * least_bytes), 1, MOST_PROBES);
    sim_probe probes[MOST_PROBES];
    sim_phases phases = {.memory = memory, .phase_bytes = packet_bytes / draw_count, .probes = probes};
    sim_pass pass = {.phases = &phases};
    sim_setup fluid = *setup;
    fluid.engine = &sim_fluid_engine;
    TRY(passes_run(&fluid, &pass, memory, result, why));
    return probe_and_correct(&fluid, pass, draw_count, result, why);
}
