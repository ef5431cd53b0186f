#include "tuner/adapt/replay.h"

#include "common/random.h"
#include "tuner/adapt/adviser.h"

enum { NOISE_PURPOSE = 0x7015E };

static const json_field timed_fields[] = {{"partition", SCALAR(timed_schedule, used.partition_bytes)},
                                          {"credit", SCALAR(timed_schedule, used.credit_bytes)},
                                          {"iteration_time_us", SCALAR(timed_schedule, iteration_time_us)},
                                          {0}};
static const json_form timed_form = STRUCT_FORM(timed_schedule, timed_fields);

static const json_field phase_fields[] = {{"iterations", SCALAR(replayed_phase, iterations)},
                                          {"bandwidth_gbps", SCALAR(replayed_phase, bandwidth_gbps)},
                                          {"compute_speed", SCALAR(replayed_phase, compute_speed)},
                                          {"workers", SCALAR(replayed_phase, workers)},
                                          {"changes", SCALAR(replayed_phase, change_count)},
                                          {"adapted", IN_PLACE(replayed_phase, adapted, timed_form)},
                                          {"best", IN_PLACE(replayed_phase, best, timed_form)},
                                          {"over_best", SCALAR(replayed_phase, over_best)},
                                          {0}};
static const json_form phase_form = STRUCT_FORM(replayed_phase, phase_fields);

static const json_field replay_fields[] = {
    {"iteration_time_us", SCALAR(replay_result, iteration_time_us)},
    {"changes", SCALAR(replay_result, change_count)},
    {"over_best", SCALAR(replay_result, over_best)},
    {"gain_over_best_fixed", SCALAR(replay_result, gain_over_best_fixed)},
    {"gain_over_current", SCALAR(replay_result, gain_over_current)},
    {"best_fixed", IN_PLACE(replay_result, best_fixed, timed_form)},
    {"current", IN_PLACE(replay_result, current, timed_form)},
    {"phases", IN_LIST(replay_result, phases, phase_form)},
    {0}};
const json_form replay_form = STRUCT_FORM(replay_result, replay_fields);

typedef struct {
    const predictor *model;
    adviser follower;
    random_stream random;
    double *times_us;       /* [candidates] in this phase */
    double *fixed_total_us; /* [candidates] had each been kept throughout */
    double total_us, best_total_us;
    int change_count;
} replay;

static status time_candidates(replay *state, const predictor_workers *with, const conditions *under,
                              uint64_t seed, int seed_count, message *why)
{
    const predictor *model = state->model;
    const int count = model->candidates.count * seed_count;
    arena memory = {0};
    predictor_trial *trials = ARENA_NEW(&memory, predictor_trial, count);
    if (!trials)
        return OUT_OF_MEMORY(why);
    for (int i = 0; i < count; i++) {
        const schedule *used = &model->candidates.items[i / seed_count];
        trials[i] = (predictor_trial){i % seed_count,
                                      under->workers,
                                      under->bandwidth_bps,
                                      under->compute_speed,
                                      used->partition_bytes,
                                      used->credit_bytes,
                                      NAN};
        state->times_us[i / seed_count] = 0;
    }
    status code = predictor_simulate(model, with, seed, trials, count, why);
    for (int i = 0; i < count && code == STATUS_OK; i++) {
        state->times_us[i / seed_count] += trials[i].iteration_time_us / seed_count;
        if (isnan(trials[i].iteration_time_us))
            code = FAIL(STATUS_STALLED, why, "a simulation stalled; 'rocetune simulate' says why");
    }
    arena_release(&memory);
    return code;
}

static int least_of(const double *values, int count)
{
    int least = 0;
    for (int i = 1; i < count; i++)
        least = values[i] < values[least] ? i : least;
    return least;
}

static int candidate_in_use(const replay *state)
{
    const schedule *candidates = state->model->candidates.items, *used = &state->follower.used;
    int c = 0;
    while (candidates[c].partition_bytes != used->partition_bytes ||
           candidates[c].credit_bytes != used->credit_bytes)
        c++;
    return c;
}

static double with_noise(replay *state, double value, double noise)
{
    return value * exp(noise * random_normal(&state->random));
}

/* The job reports after every iteration. Returns its time, with the cost of its changes. */
static double live_through(replay *state, const condition_phase *phase)
{
    double total_us = 0;
    for (int done = 0; done < phase->iterations; done++) {
        const double time_us = state->times_us[candidate_in_use(state)];
        job_report heard = {.found = phase->under,
                            .iteration_time_us = with_noise(state, time_us, phase->noise)};
        heard.found.bandwidth_bps = with_noise(state, heard.found.bandwidth_bps, phase->noise);
        heard.found.compute_speed = with_noise(state, heard.found.compute_speed, phase->noise);
        const bool is_changed = adviser_hear(&state->follower, &heard).reason == ADVICE_CHANGE;
        total_us += time_us + is_changed * 1e6 * state->model->model.adapting.change_cost_s;
        state->change_count += is_changed;
    }
    return total_us;
}

static timed_schedule timed(const replay *state, int candidate, double time_us)
{
    return (timed_schedule){state->model->candidates.items[candidate], time_us};
}

static replayed_phase run_phase(replay *state, const condition_phase *phase)
{
    const int count = state->model->candidates.count, best = least_of(state->times_us, count),
              earlier_changes = state->change_count;
    const double mean_us = live_through(state, phase) / phase->iterations;
    state->total_us += mean_us * phase->iterations;
    state->best_total_us += state->times_us[best] * phase->iterations;
    for (int c = 0; c < count; c++)
        state->fixed_total_us[c] += state->times_us[c] * phase->iterations;
    return (replayed_phase){.iterations = phase->iterations,
                            .bandwidth_gbps = phase->under.bandwidth_bps / 1e9,
                            .compute_speed = phase->under.compute_speed,
                            .workers = phase->under.workers,
                            .change_count = state->change_count - earlier_changes,
                            .adapted = timed(state, candidate_in_use(state), mean_us),
                            .best = timed(state, best, state->times_us[best]),
                            .over_best = mean_us / state->times_us[best] - 1};
}

static void add_totals(const replay *state, double iterations, replay_result *result)
{
    const double *fixed_us = state->fixed_total_us;
    const int best = least_of(fixed_us, state->model->candidates.count);
    result->iteration_time_us = state->total_us / iterations;
    result->change_count = state->change_count;
    result->over_best = state->total_us / state->best_total_us - 1;
    result->gain_over_best_fixed = 1 - state->total_us / fixed_us[best];
    result->gain_over_current = 1 - state->total_us / fixed_us[0];
    result->best_fixed = timed(state, best, fixed_us[best] / iterations);
    result->current = timed(state, 0, fixed_us[0] / iterations);
}

status replay_run(predictor *model, const predictor_workers *with, const condition_trace *trace,
                  uint64_t seed, int seed_count, replay_result *result, message *why)
{
    replay state = {.model = model,
                    .follower = adviser_open(model),
                    .random = random_open(seed, NOISE_PURPOSE),
                    .times_us = ARENA_NEW(&model->memory, double, model->candidates.count),
                    .fixed_total_us = ARENA_NEW(&model->memory, double, model->candidates.count)};
    if (model->memory.exhausted)
        return OUT_OF_MEMORY(why);
    double iterations = 0;
    *result = (replay_result){0};
    for (int p = 0; p < trace->count; p++) {
        with->on_progress("replaying", (double)p / trace->count);
        TRY(time_candidates(&state, with, &trace->items[p].under, seed, seed_count, why));
        if (!LIST_PUSH(&model->memory, &result->phases, run_phase(&state, &trace->items[p])))
            return OUT_OF_MEMORY(why);
        iterations += trace->items[p].iterations;
    }
    add_totals(&state, iterations, result);
    return STATUS_OK;
}
