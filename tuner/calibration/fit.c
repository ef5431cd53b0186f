/* Near the constants of a simulation, a collective's time changes as does
 *
 *     network hops * latency + max(the GPUs' time, wire time / efficiency) + filling time / efficiency.
 *
 * The simulator gives those terms, and NLopt the constants. The two take turns. */
#include "search/minimise.h"
#include "tuner/calibration/calibration.h"

#include <math.h>
#include <stdlib.h>

enum { ROUNDS = 5, SEEDS = 2 };

/* Errors well beyond this weigh little, so that sizes which NCCL ran in another way do not bend the fit. */
static const double ERROR_SCALE = 0.05;

/* Where NVLink is the limit, only a much lower efficiency would explain a small error. So each e-fold of it
 * costs this much loss. */
static const double EFFICIENCY_COST = 4;

/* Where links and channels would explain the same, the links are taken. */
static const double CHANNELS_COST = 5;

static const double TRIAL_LATENCY_S = 10e-6, TRIAL_SLOWING = 1.25;

/* Latency shows in a log only if some size falls short of the best bandwidth by more than this. */
static const double VISIBLE_LATENCY_SHARE = 0.2;

static const interval bounds[CONSTANT_COUNT] = {{1e-9, MAX_STEP_LATENCY_S},
                                                {LEAST_EFFICIENCY, 1},
                                                {LEAST_EFFICIENCY, 1},
                                                {LEAST_NVLINK_BPS, FABRIC_MAX_BPS}};

/* ---- Simulating ---- */

static status simulate_rows(calibration *self, calibration_log *log, calibration_row *rows, int count,
                            scenario *variant, message *why)
{
    double sizes_bytes[MAX_JOBS];
    for (int r = 0; r < count; r++)
        sizes_bytes[r] = rows[r].bytes;
    TRY(in_file(scenario_of_benchmark(self->bench.model, &log->run, sizes_bytes, count, variant, why),
                log->path, why));

    evaluator bench = self->bench;
    sample taken = {.values = variant->current};
    bench.model = variant;
    TRY(evaluator_measure(
        &bench,
        &(assay){{.engine = &sim_fluid_engine, .seed = 1, .tolerance = bench.model->tuning.tolerance},
                 .seed_count = SEEDS},
        &taken, 1, NULL, &variant->memory, why));
    if (taken.stall)
        return FAIL(STATUS_STALLED, why, "%s: %s", log->path, taken.stall);
    for (int r = 0; r < count; r++) {
        const metrics mean = sample_mean(&taken, r);
        rows[r].simulated_us = mean.of[METRIC_ITERATION_TIME];
        rows[r].wire_us = mean.of[METRIC_BANDWIDTH_BOUND] + mean.of[METRIC_COLLISION_TIME];
        rows[r].nvlink_us = mean.of[METRIC_EXPOSED_NVLINK_TIME];
        rows[r].filling_us =
            greater(mean.of[METRIC_EXPOSED_FABRIC_TIME] - greater(rows[r].wire_us - rows[r].nvlink_us, 0), 0);
        rows[r].host_us = mean.of[METRIC_EXPOSED_OVERHEAD_TIME];
    }
    return STATUS_OK;
}

static status simulate_logs(calibration *self, message *why)
{
    for (calibration_log *log = self->logs.items; log < LIST_END(&self->logs); log++) {
        if (log->link_test) {
            for (calibration_row *row = log->rows.items; row < LIST_END(&log->rows); row++)
                row->simulated_us = row->wire_us / self->constants[CONSTANT_EFFICIENCY];
            continue;
        }
        log->run.network_latency_s = self->constants[CONSTANT_LATENCY];
        log->run.efficiency = self->constants[CONSTANT_EFFICIENCY];
        log->run.channel_efficiency = self->constants[CONSTANT_CHANNELS];
        log->run.nvlink_bps = self->constants[CONSTANT_NVLINK];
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

/* A trial with longer latencies and slower channels shows how each row responds. This ends with a simulation
 * at the constants. */
static status find_responses(calibration *self, message *why)
{
    const double latency_s = self->constants[CONSTANT_LATENCY], channels = self->constants[CONSTANT_CHANNELS];
    for (int is_trial = 1; is_trial >= 0; is_trial--) {
        self->constants[CONSTANT_LATENCY] = latency_s + is_trial * TRIAL_LATENCY_S;
        self->constants[CONSTANT_CHANNELS] = channels / (is_trial ? TRIAL_SLOWING : 1);
        TRY(simulate_logs(self, why));
        for (calibration_log *log = self->logs.items; log < LIST_END(&self->logs); log++)
            for (calibration_row *row = log->rows.items; row < LIST_END(&log->rows); row++) {
                row->network_hops =
                    is_trial ? row->host_us : (row->network_hops - row->host_us) / (1e6 * TRIAL_LATENCY_S);
                row->channel_share = is_trial ? row->nvlink_us
                                              : (row->channel_share - row->nvlink_us) /
                                                    greater(row->nvlink_us, 1) / (TRIAL_SLOWING - 1);
            }
    }
    return STATUS_OK;
}

/* ---- Fitting ---- */

static bool is_searched(const calibration *self, int constant)
{
    return self->is_fitted[constant] && !(constant == CONSTANT_EFFICIENCY && self->is_efficiency_measured);
}

/* The point has a coordinate for each constant that is searched, on a log scale. */
static void constants_at(const calibration *self, const double *point, double *constants)
{
    for (int c = 0; c < CONSTANT_COUNT; c++)
        constants[c] = is_searched(self, c) ? bounds[c].low * pow(bounds[c].high / bounds[c].low, *point++)
                                            : self->constants[c];
}

static double expected_us(const calibration_row *row, const double *simulated, const double *constants)
{
    const double slowing = simulated[CONSTANT_EFFICIENCY] / constants[CONSTANT_EFFICIENCY];
    const double gpus_us =
        row->nvlink_us * simulated[CONSTANT_NVLINK] / constants[CONSTANT_NVLINK] *
        (1 + row->channel_share * (simulated[CONSTANT_CHANNELS] / constants[CONSTANT_CHANNELS] - 1));
    const double streaming_us = greater(gpus_us, row->wire_us * slowing);
    return row->simulated_us +
           1e6 * row->network_hops * (constants[CONSTANT_LATENCY] - simulated[CONSTANT_LATENCY]) +
           streaming_us - greater(row->nvlink_us, row->wire_us) + row->filling_us * (slowing - 1);
}

/* Cauchy's loss on the log of each row's error. A size counts as far as it loads the links. */
static double misfit(const double *point, const void *context)
{
    const calibration *self = context;
    double constants[CONSTANT_COUNT];
    constants_at(self, point, constants);
    double loss = -EFFICIENCY_COST * log(constants[CONSTANT_EFFICIENCY]) -
                  CHANNELS_COST * log(constants[CONSTANT_CHANNELS]);
    for (const calibration_log *each = self->logs.items; each < LIST_END(&self->logs); each++)
        for (const calibration_row *row = each->rows.items; row < LIST_END(&each->rows); row++) {
            const double ratio = greater(expected_us(row, self->constants, constants), 1) / row->measured_us;
            loss += row->use == ROW_FITTED && !each->link_test
                        ? row->load * log1p(pow(log(ratio) / ERROR_SCALE, 2))
                        : 0;
        }
    return loss;
}

static bool shows_latency(const calibration_log *log)
{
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
        self->is_fitted[log->crosses_fabric ? CONSTANT_EFFICIENCY : CONSTANT_NVLINK] = true;
        self->is_fitted[CONSTANT_CHANNELS] |= log->crosses_fabric && log->most_local_gpus > 1;
        self->is_fitted[CONSTANT_LATENCY] |= log->crosses_fabric && !log->link_test && shows_latency(log);
    }
    int count = 0;
    for (int c = 0; c < CONSTANT_COUNT; c++)
        count += is_searched(self, c);
    return count;
}

static double to_three_digits(double value)
{
    char text[32];
    text_format(text, sizeof text, "%.3g", value);
    return strtod(text, NULL);
}

/* False if they are the ones that were simulated. A latency is kept to a tenth of a microsecond. */
static bool take_constants(calibration *self, const double *found)
{
    bool has_changed = false;
    for (int c = 0; c < CONSTANT_COUNT; c++) {
        const double value = c == CONSTANT_LATENCY ? round(found[c] * 1e7) / 1e7 : to_three_digits(found[c]);
        has_changed |= self->is_fitted[c] && value != self->constants[c];
        self->constants[c] = self->is_fitted[c] ? value : self->constants[c];
    }
    return has_changed;
}

/* The median of what the runs of perftest show. */
static status measure_efficiency(calibration *self, message *why)
{
    LIST_OF(double) shown = {0};
    for (const calibration_log *log = self->logs.items; log < LIST_END(&self->logs); log++)
        if (log->link_test && !LIST_PUSH(self->noticed.memory, &shown, log->efficiency))
            return OUT_OF_MEMORY(why);
    self->is_efficiency_measured = shown.count > 0;
    if (shown.count > 0)
        self->constants[CONSTANT_EFFICIENCY] =
            to_three_digits(clamped(median_of(shown.items, shown.count), LEAST_EFFICIENCY, 1));
    return STATUS_OK;
}

status calibration_fit(calibration *self, message *why)
{
    const fabric *net = &self->bench.model->net;
    double *constants = self->constants, point[CONSTANT_COUNT];
    constants[CONSTANT_LATENCY] = net->network_latency_s;
    constants[CONSTANT_EFFICIENCY] = net->efficiency;
    constants[CONSTANT_CHANNELS] = net->channel_efficiency;
    constants[CONSTANT_NVLINK] = net->nvlink_bps;
    TRY(measure_efficiency(self, why));
    const int dimensions = choose_constants(self);
    TRY(find_responses(self, why));
    for (int round = 0; round < ROUNDS && dimensions > 0; round++) {
        TRY(search_minimise(misfit, self, dimensions, point, why));
        double found[CONSTANT_COUNT];
        constants_at(self, point, found);
        if (!take_constants(self, found))
            break;
        TRY(simulate_logs(self, why));
    }
    return STATUS_OK;
}
