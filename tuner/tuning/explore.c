#include "tuner/tuning/explore.h"

#include "tuner/samples/codec.h"
#include "tuner/tuning/first_step.h"
#include "tuner/tuning/screening.h"
#include "tuner/tuning/warm_start.h"

#include <math.h>
#include <string.h>

typedef struct {
    stage_context *owner;
    const study_record *record;
    trial_set *trials;
    search *optimiser;
    first_step_search first_step;
    search_score *told; /* [trial_count] the scores that the optimiser sees */
    yardstick against;
    int next_checkpoint;

    sample *batch; /* [record.batch] trials from trials.count on */
    int batch_count;
    arena scratch; /* lasts for one batch */
} exploration;

static status take_stored(const trial_record *record, void *context, message *why)
{
    exploration *state = context;
    trial_set *trials = state->trials;
    if (record->number != trials->count + state->batch_count)
        return BAD_INPUT(why, "the database lacks trial %d", trials->count + state->batch_count);
    settings *values = &state->batch[state->batch_count++].values;
    *values = trials->model->current;
    TRY(read_settings(record->settings, values, why));
    trials_place(trials, record->number, values);
    return STATUS_OK;
}

static status ask_optimisers(exploration *state, settings *values, bool *found, message *why)
{
    const trial_set *trials = state->trials;
    TRY(first_step_ask(&state->first_step, trials, state->batch_count, &state->scratch, values, found, why));
    if (*found)
        return STATUS_OK;
    const search_history history = {trials->count, state->batch_count, trials->points, state->told,
                                    trials->warm.count};
    double point[SEARCH_MAX_DIMENSIONS];
    TRY(search_ask(state->optimiser, &history, point, found, why));
    if (*found)
        *values = trials_settings_at(trials, point);
    return STATUS_OK;
}

static status add_proposal(exploration *state, bool *found, message *why)
{
    stage_context *self = state->owner;
    trial_set *trials = state->trials;
    const int number = trials->count + state->batch_count;
    settings *values = &state->batch[state->batch_count].values;
    *values = self->model->current;
    *found = number == 0 || state->optimiser;
    if (*found && number > trials->warm.count)
        TRY(ask_optimisers(state, values, found, why));
    else if (*found && number > 0)
        *values = trials_settings_at(trials, trials->warm.points[number - 1]);
    if (!*found)
        return STATUS_OK;
    const char *text;
    trials_place(trials, number, values);
    state->batch_count++;
    TRY(write_candidate(self->model, values, NULL, &state->scratch, &text, why));
    return db_start_trial(self->bench.db, state->record->id, number, text, why);
}

/* Trials that are stored are taken as they are, and the optimiser is asked for the rest. */
static status fill_batch(exploration *state, message *why)
{
    const stage_context *self = state->owner;
    const int first = state->trials->count,
              end = (int)lesser(first + state->record->batch, state->record->trial_count);
    state->batch_count = 0;
    TRY(db_read_trials(self->bench.db, state->record->id, first, end, take_stored, state, why));
    for (bool found = true; found && first + state->batch_count < end;)
        TRY(add_proposal(state, &found, why));
    return STATUS_OK;
}

static status finish_trial(void *context, int index, message *why)
{
    exploration *state = context;
    stage_context *self = state->owner;
    const sample *taken = &state->batch[index];
    const int number = state->trials->count + index;
    const search_score score = sample_compare(self->model, &state->against.current.taken, taken).score;
    trial_record record = {.number = number,
                           .model_version = MODEL_VERSION,
                           .objective = score.objective,
                           .excess = score.excess};
    if (!taken->stall) {
        const metrics overall = sample_overall(self->model, taken);
        TRY(write_json(encode_metrics(&overall), SHOWN_DIGITS, &state->scratch, &record.metrics, why));
    }
    return db_finish_trial(self->bench.db, state->record->id, &record, why);
}

static status guard_batch(exploration *state, message *why)
{
    stage_context *self = state->owner;
    entrant *field = ARENA_NEW(&state->scratch, entrant, state->batch_count);
    if (!field)
        return OUT_OF_MEMORY(why);
    for (int i = 0; i < state->batch_count; i++) {
        field[i].taken = state->batch[i];
        field[i].first_step.objective = NAN;
        field[i].versus_current =
            sample_compare(self->model, &state->against.current.taken, &state->batch[i]);
    }
    TRY(screen(&state->against, field, state->batch_count, SCREEN_FULLY, why));
    for (int i = 0; i < state->batch_count; i++)
        trials_note(state->trials, state->trials->count + i, &field[i].versus_current, field[i].first_step);
    return STATUS_OK;
}

static status check_on_packets(exploration *state, message *why)
{
    stage_context *self = state->owner;
    int numbers[MAX_CHECKED];
    const int count = trials_pick(state->trials, true, self->plan.checked, numbers);
    const assay how = plan_choosing_assay(&self->plan, SEEDS_CHECKS, self->plan.check_seeds);
    yardstick against;
    entrant field[MAX_CHECKED] = {0};
    for (int i = 0; i < count; i++)
        field[i].taken.values = trials_settings_of(state->trials, numbers[i]);
    message activity;
    message_set(&activity, "checking on packets after trial %d", state->trials->count);
    TRY(yardstick_open(self, &how, activity.text, &against, why));
    TRY(yardstick_measure(&against, field, count, why));
    TRY(screen(&against, field, count, SCREEN_FULLY, why));
    for (int i = 0; i < count; i++)
        trials_note_check(state->trials, numbers[i], field[i].versus_current.score);
    return trials_believe(state->trials, 0, why);
}

static status run_batch(exploration *state, message *why)
{
    stage_context *self = state->owner;
    trial_set *trials = state->trials;
    const int first = trials->count;
    int first_revised = first;
    for (; self->plan.choice_share > 0 && state->next_checkpoint < CHECKPOINT_COUNT &&
           plan_checkpoints[state->next_checkpoint] <= first;
         state->next_checkpoint++) {
        TRY(check_on_packets(state, why));
        if (search_takes_revisions(state->optimiser))
            first_revised = 0;
    }
    memcpy(state->told + first_revised, trials->believed + first_revised,
           (size_t)(first - first_revised) * sizeof *state->told);

    text_format(self->bench.activity, sizeof self->bench.activity, "trial %d of %d", first + 1,
                state->record->trial_count);
    TRY(fill_batch(state, why));
    TRY(evaluator_measure(&self->bench, &state->against.how, state->batch, state->batch_count,
                          &(sample_listener){finish_trial, state}, &state->scratch, why));
    TRY(guard_batch(state, why));
    trials->count += state->batch_count;
    TRY(trials_believe(trials, first, why));
    memcpy(state->told + first, trials->believed + first, (size_t)state->batch_count * sizeof *state->told);
    return STATUS_OK;
}

static status run_batches(exploration *state, message *why)
{
    stage_context *self = state->owner;
    const study_record *record = state->record;
    state->told = ARENA_NEW(self->memory, search_score, record->trial_count);
    state->batch = ARENA_NEW(self->memory, sample, record->batch);
    TRY(trials_open(self->model, record->trial_count, self->memory, state->trials, why));
    warm_starts starts;
    TRY(db_read_warm_starts(self->bench.db, record->id, &state->scratch, &starts, why));
    TRY(warm_start_carry_over(&starts, state->trials, why));
    if (self->model->tuning.varied_count > 0)
        TRY(search_create(record->search, &state->trials->space, record->seed, &state->optimiser, why));
    if (self->plan.is_screening && state->optimiser)
        TRY(first_step_open(&state->first_step, state->trials, record, why));
    do {
        arena_release(&state->scratch);
        TRY(run_batch(state, why));
    } while (state->optimiser && state->batch_count == record->batch &&
             state->trials->count < record->trial_count);
    return STATUS_OK;
}

status explore(const yardstick *against, const study_record *record, trial_set *trials, message *why)
{
    exploration state = {against->owner, record, trials, .against = *against};
    const status code = run_batches(&state, why);
    search_destroy(state.optimiser);
    search_destroy(state.first_step.optimiser);
    arena_release(&state.scratch);
    return code;
}
