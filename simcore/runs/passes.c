#include "simcore/runs/passes.h"

#include "common/units.h"

#include <math.h>
#include <string.h>

/* A window of this effort takes the fluid engine some tens of milliseconds, so small jobs are simulated
 * whole. */
static const double WINDOW_EFFORT = 25e9;

/* In the first pass, one jump may use this share of the tolerance. More than MOST_JUMP_ERROR saves little. */
static const double FIRST_JUMP_SHARE = 0.5, MOST_JUMP_ERROR = 0.02;

/* The next pass aims at this share of the tolerance. If it would simulate more than MOST_SIMULATED_SHARE, a
 * whole run is the better buy. */
static const double AIM = 0.8, MOST_SIMULATED_SHARE = 0.6;

/* A pass that simulates more than this has too few jumps to judge by, yet its marks differ from a whole
 * run's, in which a rare deep cut may or may not come. */
static const double NEARLY_WHOLE_SHARE = 0.75;

/* Pause varies far more than time does, and is allowed so many times the tolerance. Less of it than
 * SIM_NOISE_PAUSE_SHARE does not count. */
static const double PAUSE_TOLERANCES = 40;

/* Over this tolerance the first pass is rough. */
static const double ROUGH_TOLERANCE = 0.1;

enum { DRY_RUN_COUNT = 8 };

static status run_without_fabric(const sim_setup *setup, dry_runs *dry, sim_result *result, message *why)
{
    sim_setup ideal = *setup;
    arena memory = {0};
    ideal.engine = NULL;
    const status code = sim_drive(&ideal, (sim_pass){.dry_runs = dry}, &memory, result, why);
    arena_release(&memory);
    return code;
}

/* Tenants have a critical path each, and slow each other, so none of their communicators is minor. */
static status look_ahead(const sim_setup *setup, sim_pass *pass, arena *memory, message *why)
{
    sim_result result;
    TRY(run_without_fabric(setup, NULL, &result, why));
    pass->least_span_ps = result.span_ps;
    for (int t = 0; t < SIM_MAX_TENANTS; t++)
        pass->least_lap_ps[t] = result.tenants[t].span_ps / greater(result.tenants[t].lap_count, 1);
    if (pass->jump_error == 0 || result.has_tenants)
        return STATUS_OK;

    dry_runs *dry = ARENA_NEW(memory, dry_runs, 1);
    if (dry)
        dry_runs_open(dry, setup, memory);
    for (int round = 0; round < DRY_RUN_COUNT && !memory->exhausted; round++)
        TRY(run_without_fabric(setup, dry, &result, why));
    pass->past_dry_runs = dry;
    return memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

void passes_keep_possible(const sim_network *network, const sim_pass *pass, sim_result *result)
{
    for (int t = 0; t < SIM_MAX_TENANTS; t++)
        result->tenants[t].span_ps =
            greater(result->tenants[t].span_ps, result->tenants[t].lap_count * pass->least_lap_ps[t]);
    if (!result->has_tenants) /* among whom the span depends on who waits for whom */
        result->span_ps = sim_later(result->span_ps, pass->least_span_ps);
    for (int p = 0; p < network->port_count; p++)
        result->span_ps = sim_later(
            result->span_ps, (sim_ps)ceil(result->ports[p].wire_bytes / network->ports[p].bytes_per_ps));
    const double span_ps = (double)result->span_ps;
    for (int p = 0; p < network->port_count; p++) {
        sim_port_counters *port = &result->ports[p];
        port->paused_ps =
            clamped(port->paused_ps, 0, span_ps - port->wire_bytes / network->ports[p].bytes_per_ps);
        port->queue_byte_ps = clamped(port->queue_byte_ps, 0, port->peak_queue_bytes * span_ps);
        port->overflow_bytes = clamped(port->overflow_bytes, 0, port->wire_bytes);
        for (int s = 0; s < SIM_SIGNAL_COUNT; s++)
            port->signals[s] = greater(port->signals[s], 0);
    }
}

/* How many times as densely the next pass must sample: 0 if this one will do, infinity if none would. A
 * variance falls in proportion to the samples. */
static double density_wanted(const sim_setup *setup, const sim_result *result)
{
    double paused_ps = SIM_NOISE_PAUSE_SHARE * (double)result->span_ps;
    for (int p = 0; p < setup->network->port_count; p++) {
        paused_ps += result->ports[p].paused_ps;
        if (result->simulated_share > NEARLY_WHOLE_SHARE &&
            result->ports[p].peak_queue_bytes > setup->marking[p].kmin_bytes)
            return INFINITY;
    }
    const double allowed_ps = setup->tolerance * (double)result->span_ps;
    const double error = result->span_error_ps / allowed_ps, noise = result->span_noise_ps / allowed_ps;
    const double pause_error = result->pause_error_ps / (PAUSE_TOLERANCES * setup->tolerance * paused_ps);
    if (error <= 1 && pause_error <= 1)
        return 0;
    if (noise >= AIM)
        return INFINITY;
    return greater((error * error - noise * noise) / (AIM * AIM - noise * noise),
                   pause_error * pause_error / (AIM * AIM));
}

/* Unless it is done, this leaves the next pass in `pass`. */
static status try_pass(const sim_setup *setup, sim_pass *pass, arena *memory, sim_result *result,
                       bool *is_done, message *why)
{
    if (pass->phases)
        pass->phases->listed.count = 0;
    TRY(sim_drive(setup, *pass, memory, result, why));
    *is_done = true;
    if (!result->is_sampled)
        return STATUS_OK;
    passes_keep_possible(setup->network, pass, result);
    const double density = density_wanted(setup, result);
    *is_done = density == 0;
    if (!*is_done && (result->has_borrowed || pass->is_rough) && density < INFINITY) {
        pass->past_dry_runs = NULL;
        pass->is_rough = false;
    } else if (!*is_done) {
        pass->jump_error *= density * result->simulated_share < MOST_SIMULATED_SHARE ? 1 / sqrt(density) : 0;
        pass->window_effort *= density;
    }
    return STATUS_OK;
}

static bool keep_arrays(const sim_setup *setup, arena *memory, sim_result *result)
{
    const size_t port_count = (size_t)setup->network->port_count,
                 connection_count = (size_t)setup->connection_count;
    sim_port_counters *ports = ARENA_NEW(memory, sim_port_counters, port_count);
    double *sending_ps = ARENA_NEW(memory, double, connection_count);
    if (!ports || !sending_ps)
        return false;
    result->ports = memcpy(ports, result->ports, port_count * sizeof *ports);
    result->sending_ps = memcpy(sending_ps, result->sending_ps, connection_count * sizeof *sending_ps);
    return true;
}

status passes_run(const sim_setup *setup, sim_pass *pass, arena *memory, sim_result *result, message *why)
{
    pass->jump_error = lesser(FIRST_JUMP_SHARE * setup->tolerance, MOST_JUMP_ERROR);
    pass->window_effort = setup->window_effort > 0 ? setup->window_effort : WINDOW_EFFORT;
    pass->is_rough = setup->tolerance > ROUGH_TOLERANCE;
    if (pass->jump_error > 0 || pass->phases)
        TRY(look_ahead(setup, pass, memory, why));
    int64_t work_count = 0;
    for (bool is_done = false; !is_done;) {
        arena scratch = {0};
        status code = try_pass(setup, pass, &scratch, result, &is_done, why);
        if (code == STATUS_OK && is_done && !keep_arrays(setup, memory, result))
            code = OUT_OF_MEMORY(why);
        arena_release(&scratch);
        TRY(code);
        result->work_count = work_count += result->work_count;
    }
    return STATUS_OK;
}
