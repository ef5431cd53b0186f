/* Training. The first third of the trials are spread evenly. The rest take candidates that a first fit
 * expects to be near the best, since only there does an error cost anything. */
#include "tuner/adapt/predictor.h"

#include "common/random.h"

enum {
    MEMBERS = 4,
    TRIALS_PER_BATCH = 128,
    TOURNAMENT_SIZE = 12,
    HELD_OUT_PARTS = 10,
    DRAWING_PURPOSE = 0xADA
};

typedef struct {
    predictor *owner;
    const predictor_workers *with;
    predictor_trial *trials;
    int done, total;
    double *points, *values; /* of the trials that did not stall */
    perceptron_data data;
    random_stream random;
} lesson;

static double draw_within(random_stream *random, interval span)
{
    return span.low * pow(span.high / span.low, random_unit(random));
}

static schedule draw_candidate(lesson *state)
{
    return state->owner->candidates.items[random_below(&state->random, state->owner->candidates.count)];
}

static schedule draw_promising(lesson *state, const conditions *under)
{
    schedule best = {0};
    double least = INFINITY, point[PREDICTOR_DIMENSIONS];
    for (int i = 0; i < TOURNAMENT_SIZE; i++) {
        const schedule next = draw_candidate(state);
        (void)predictor_locate(state->owner, under, next, point);
        const double predicted = predictor_log_us(state->owner, point);
        best = predicted < least ? next : best;
        least = lesser(least, predicted);
    }
    return best;
}

static predictor_trial draw_trial(lesson *state, int number)
{
    const interval *spans = state->owner->spans;
    conditions under = {.bandwidth_bps = draw_within(&state->random, spans[AT_BANDWIDTH])};
    under.compute_speed = draw_within(&state->random, spans[AT_COMPUTE_SPEED]);
    under.workers =
        (int)draw_within(&state->random, (interval){spans[AT_WORKERS].low, spans[AT_WORKERS].high + 1});
    const schedule used =
        state->owner->net.member_count > 0 ? draw_promising(state, &under) : draw_candidate(state);
    return (predictor_trial){number,
                             under.workers,
                             under.bandwidth_bps,
                             under.compute_speed,
                             used.partition_bytes,
                             used.credit_bytes,
                             NAN};
}

static void learn_from(lesson *state, const predictor_trial *trial)
{
    predictor *self = state->owner;
    if (isnan(trial->iteration_time_us))
        return;
    if (state->data.count == 0)
        self->typical_us = trial->iteration_time_us;
    (void)predictor_locate(self, &(conditions){trial->bandwidth_bps, trial->compute_speed, trial->workers},
                           (schedule){trial->partition_bytes, trial->credit_bytes},
                           state->points + (size_t)state->data.count * PREDICTOR_DIMENSIONS);
    state->values[state->data.count++] = log(trial->iteration_time_us / self->typical_us);
}

/* Those that an interrupted training has stored are not simulated again. */
static status complete_trials(const lesson *state, uint64_t first_seed, predictor_trial *trials, int count,
                              message *why)
{
    const predictor *self = state->owner;
    int known = 0;
    for (bool is_found = true; is_found && known < count; known += is_found)
        TRY(db_find_predictor_trial(self->db, self->record.id, MODEL_VERSION, &trials[known], &is_found,
                                    why));
    if (known == count)
        return STATUS_OK;
    TRY(predictor_simulate(self, state->with, first_seed, trials + known, count - known, why));
    return db_add_predictor_trials(self->db, self->record.id, MODEL_VERSION, trials + known, count - known,
                                   why);
}

static status simulate_until(lesson *state, int end, message *why)
{
    const predictor *self = state->owner;
    const uint64_t first_seed = 1000000 * (1 + hash_pair(self->record.seed, DRAWING_PURPOSE) % 1000000);
    while (state->done < end) {
        predictor_trial *next = state->trials + state->done;
        const int count =
            (int)lesser(greater(TRIALS_PER_BATCH, 4.0 * state->with->workers->size), end - state->done);
        for (int i = 0; i < count; i++)
            next[i] = draw_trial(state, state->done + i);
        TRY(complete_trials(state, first_seed, next, count, why));
        for (int i = 0; i < count; i++)
            learn_from(state, &next[i]);
        state->done += count;
        state->with->on_progress("simulating trials", (double)state->done / state->total);
    }
    return state->data.count > 0
               ? STATUS_OK
               : FAIL(STATUS_STALLED, why, "every trial stalled; 'rocetune simulate' says why");
}

/* One member at a time: the serial build of OpenBLAS must not be called from two threads. */
static status fit(lesson *state, int member_count, message *why)
{
    state->with->on_progress("fitting", (double)state->done / state->total);
    state->owner->net.member_count = member_count;
    for (int member = 0; member < member_count; member++)
        TRY(perceptron_fit(&state->owner->net, member, &state->data, state->owner->record.seed, why));
    return STATUS_OK;
}

static double error_at(const lesson *state, int index)
{
    return perceptron_predict(&state->owner->net, state->points + (size_t)index * PREDICTOR_DIMENSIONS) -
           state->values[index];
}

/* The networks are too small to learn their trials by heart, so these show how far new ones will lie. It uses
 * up the values so far. */
static status fit_spread(const lesson *state, message *why)
{
    for (int i = 0; i < state->data.count; i++)
        state->values[i] = PREDICTOR_SPREAD_GAIN * fabs(error_at(state, i));
    state->owner->spread.member_count = 1;
    return perceptron_fit(&state->owner->spread, 0, &state->data, state->owner->record.seed, why);
}

/* Of the points from `first` on, whose values it uses up. */
static double median_error(const lesson *state, int first)
{
    const int count = state->data.count - first;
    for (int i = first; i < state->data.count; i++)
        state->values[i] = fabs(expm1(error_at(state, i)));
    sort_numbers(state->values + first, count);
    return count > 0 ? state->values[first + count / 2] : NAN;
}

status predictor_train(predictor *self, const predictor_workers *with, int trial_count, message *why)
{
    lesson state = {.owner = self,
                    .with = with,
                    .total = trial_count,
                    .trials = ARENA_NEW(&self->memory, predictor_trial, trial_count),
                    .points = ARENA_NEW(&self->memory, double, (size_t)trial_count *PREDICTOR_DIMENSIONS),
                    .values = ARENA_NEW(&self->memory, double, trial_count),
                    .random = random_open(self->record.seed, DRAWING_PURPOSE)};
    if (self->memory.exhausted)
        return OUT_OF_MEMORY(why);
    state.data = (perceptron_data){0, state.points, state.values};
    TRY(simulate_until(&state, trial_count / 3, why));
    TRY(fit(&state, 1, why));
    TRY(simulate_until(&state, trial_count - trial_count / HELD_OUT_PARTS, why));
    TRY(fit(&state, MEMBERS, why));
    TRY(fit_spread(&state, why));

    const int fitted_count = state.data.count;
    TRY(simulate_until(&state, trial_count, why));
    self->held_out_error = median_error(&state, fitted_count);
    self->trial_count = trial_count;
    return predictor_store(self, why);
}
