/* A collective takes about
 *
 *     launch + steps * latency + max(NVLink bytes / NVLink rate, wire time / efficiency).
 *
 * The simulator gives the wire time, and NLopt the constants. The two take turns, since congestion makes the
 * wire time depend a little on the constants. */
#include "tuner/calibration/calibration.h"

#include <math.h>
#include <stdlib.h>

enum { ROUNDS = 3, SEEDS = 4 };

/* Errors well beyond this weigh little, so that sizes which NCCL ran in another way do not bend the fit. */
static const double ERROR_SCALE = 0.05;

/* Latency shows in a log only if some size falls short of the best bandwidth by more than this. */
static const double VISIBLE_LATENCY_SHARE = 0.2;

static const interval bounds[CONSTANT_COUNT] = {
    {1e-9, MAX_STEP_LATENCY_S}, {LEAST_EFFICIENCY, 1}, {LEAST_NVLINK_BPS, FABRIC_MAX_BPS}};

/* ---- Simulating ---- */

static status simulate_rows(calibration *self, calibration_log *log, calibration_row *rows, int count,
                            scenario *variant, message *why)
{
    double sizes_bytes[MAX_JOBS];
    for (int r = 0; r < count; r++)
        sizes_bytes[r] = rows[r].bytes;
    TRY(in_file(scenario_of_benchmark(self->bench.model, &log->run, sizes_bytes, count, variant, why),
                log->path, why));
    log->host_steps = variant->jobs[0].sweep.host_steps;
    log->nvlink_share = variant->jobs[0].sweep.nvlink_share;

    lab bench = self->bench;
    sample taken = {.values = variant->current};
    bench.model = variant;
    TRY(lab_measure(
        &bench,
        &(assay){{.engine = &sim_fluid_engine, .seed = 1, .tolerance = bench.model->tuning.tolerance}, SEEDS},
        &taken, 1, NULL, &variant->memory, why));
    if (taken.stall)
        return FAIL(STATUS_STALLED, why, "%s: %s", log->path, taken.stall);
    for (int r = 0; r < count; r++)
        rows[r].simulated_us = sample_mean(&taken, r).of[METRIC_ITERATION_TIME];
    return STATUS_OK;
}

static status simulate_logs(calibration *self, double nvlink_bps, message *why)
{
    for (calibration_log *log = self->logs.items; log < LIST_END(&self->logs); log++) {
        log->run.step_latency_s = self->constants[CONSTANT_STEP_LATENCY];
        log->run.efficiency = self->constants[CONSTANT_EFFICIENCY];
        log->run.nvlink_bps = nvlink_bps;
        for (int first = 0; first < log->rows.count; first += MAX_JOBS) {
            scenario variant;
            const status code = simulate_rows(self, log, log->rows.items + first,
                                              (int)lesser(log->rows.count - first, MAX_JOBS), &variant, why);
            scenario_release(&variant);
            TRY(code);
        }
    }
    return STATUS_OK;
}

static double host_time_us(const calibration_log *log, const double *constants)
{
    return 1e6 * (COLLECTIVE_LAUNCH_S + log->host_steps * constants[CONSTANT_STEP_LATENCY]);
}

/* NVLink is taken to be as fast as can be, so that it hides none of the wire time. */
static status measure_wires(calibration *self, message *why)
{
    TRY(simulate_logs(self, FABRIC_MAX_BPS, why));
    for (calibration_log *log = self->logs.items; log < LIST_END(&self->logs); log++)
        for (calibration_row *row = log->rows.items; row < LIST_END(&log->rows) && crosses_fabric(log); row++)
            row->wire_us = (row->simulated_us - host_time_us(log, self->constants)) *
                           self->constants[CONSTANT_EFFICIENCY];
    return STATUS_OK;
}

/* ---- Fitting ---- */

/* The point has a coordinate for each constant that is fitted, on a log scale. */
static void constants_at(const calibration *self, const double *point, double *constants)
{
    for (int c = 0; c < CONSTANT_COUNT; c++)
        constants[c] = self->is_fitted[c] ? bounds[c].low * pow(bounds[c].high / bounds[c].low, *point++)
                                          : self->constants[c];
}

/* Cauchy's loss on the log of each row's error. */
static double misfit(const double *point, const void *context)
{
    const calibration *self = context;
    double constants[CONSTANT_COUNT], loss = 0;
    constants_at(self, point, constants);
    for (const calibration_log *log = self->logs.items; log < LIST_END(&self->logs); log++)
        for (const calibration_row *row = log->rows.items; row < LIST_END(&log->rows); row++) {
            const double nvlink_us = 8e6 * row->bytes * log->nvlink_share / constants[CONSTANT_NVLINK];
            const double time_us = host_time_us(log, constants) +
                                   greater(nvlink_us, row->wire_us / constants[CONSTANT_EFFICIENCY]);
            loss += row->use == ROW_FITTED
                        ? log1p(pow(log1p(time_us / row->measured_us - 1) / ERROR_SCALE, 2))
                        : 0;
        }
    return loss;
}

static bool shows_latency(const calibration_log *log)
{
    const bool is_one_step = log->run.kind == ALL_TO_ALL || log->run.kind == SEND_RECEIVE;
    if (is_one_step && !crosses_fabric(log))
        return false; /* that is all the cost of starting, which no step of a ring pays again */
    interval rates = {INFINITY, 0};
    for (const calibration_row *row = log->rows.items; row < LIST_END(&log->rows); row++)
        if (row->use == ROW_FITTED)
            rates = (interval){lesser(rates.low, row->bytes / row->measured_us),
                               greater(rates.high, row->bytes / row->measured_us)};
    return rates.low < (1 - VISIBLE_LATENCY_SHARE) * rates.high;
}

/* Across servers a slow NVLink and a low efficiency look alike, so NVLink is fitted inside one only. */
static int choose_constants(calibration *self)
{
    for (const calibration_log *log = self->logs.items; log < LIST_END(&self->logs); log++) {
        self->is_fitted[crosses_fabric(log) ? CONSTANT_EFFICIENCY : CONSTANT_NVLINK] = true;
        self->is_fitted[CONSTANT_STEP_LATENCY] |= shows_latency(log);
    }
    int count = 0;
    for (int c = 0; c < CONSTANT_COUNT; c++)
        count += self->is_fitted[c];
    return count;
}

static double to_three_digits(double value)
{
    char text[32];
    text_format(text, sizeof text, "%.3g", value);
    return strtod(text, NULL);
}

status calibration_fit(calibration *self, message *why)
{
    const fabric *net = &self->bench.model->net;
    double *constants = self->constants, point[CONSTANT_COUNT];
    constants[CONSTANT_STEP_LATENCY] = net->step_latency_s;
    constants[CONSTANT_EFFICIENCY] = net->efficiency;
    constants[CONSTANT_NVLINK] = net->nvlink_bps;
    const int dimensions = choose_constants(self);
    for (int round = 0; round < ROUNDS; round++) {
        TRY(measure_wires(self, why));
        TRY(search_minimise(misfit, self, dimensions, point, why));
        constants_at(self, point, constants);
    }
    for (int c = 0; c < CONSTANT_COUNT; c++)
        constants[c] = self->is_fitted[c] ? to_three_digits(constants[c]) : constants[c];
    return simulate_logs(self, constants[CONSTANT_NVLINK], why);
}
