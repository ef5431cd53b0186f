#include "tuner/tuning/first_step.h"

#include <math.h>
#include <string.h>

/* Every second trial between these is its turn. It begins once screening has tried enough points, and the
 * main search is left time to build on what it found. */
enum { FIRST_TURN = 32, END_OF_TURNS = 128 };

status first_step_open(first_step_search *self, const trial_set *trials, const study_record *record,
                       message *why)
{
    const scenario *model = trials->model;
    *self = (first_step_search){0};
    for (int d = 0; d < trials->space.dimensions; d++)
        if (setting_place(model->current.entries[model->tuning.varied[d].entry].key.id) != PLACE_SWITCHES) {
            self->dimensions[self->space.dimensions] = d;
            self->space.parameters[self->space.dimensions++] = trials->space.parameters[d];
        }
    return self->space.dimensions < trials->space.dimensions && strcmp(record->search, "bayes") == 0
               ? search_create(record->search, &self->space, record->seed, &self->optimiser, why)
               : STATUS_OK;
}

/* The trials that leave the switches alone, and the first steps of the others. */
static search_history gather_history(const first_step_search *self, const trial_set *trials,
                                     int pending_count, double *points, search_score *scores)
{
    search_history history = {.points = points, .scores = scores};
    for (int n = 0; n < trials->count + pending_count; n++) {
        const settings values = trials_settings_of(trials, n);
        const bool is_own = !settings_differ_in(&values, &trials->model->current, PLACE_SWITCHES),
                   is_scored = n < trials->count;
        if (!is_own && (!is_scored || isnan(trials->first_steps[n].objective)))
            continue;
        for (int d = 0; d < self->space.dimensions; d++)
            *points++ = trials_point(trials, n)[self->dimensions[d]];
        if (is_scored)
            scores[history.count++] = is_own ? trials->believed[n] : trials->first_steps[n];
        else
            history.pending_count++;
    }
    return history;
}

status first_step_ask(first_step_search *self, const trial_set *trials, int pending_count, arena *scratch,
                      settings *values, bool *found, message *why)
{
    const int number = trials->count + pending_count;
    *found = false;
    if (!self->optimiser || number < FIRST_TURN || number >= END_OF_TURNS || number % 2 != 0)
        return STATUS_OK;
    double *points = ARENA_NEW(scratch, double, (size_t)number *(size_t)self->space.dimensions);
    search_score *scores = ARENA_NEW(scratch, search_score, number);
    if (!points || !scores)
        return OUT_OF_MEMORY(why);
    const search_history history = gather_history(self, trials, pending_count, points, scores);
    double own[SEARCH_MAX_DIMENSIONS], point[SEARCH_MAX_DIMENSIONS] = {0};
    TRY(search_ask(self->optimiser, &history, own, found, why));
    if (!*found)
        return STATUS_OK;
    for (int d = 0; d < self->space.dimensions; d++)
        point[self->dimensions[d]] = own[d];
    const settings proposed = trials_settings_at(trials, point);
    *values = settings_mixed(&proposed, &trials->model->current, PLACE_SWITCHES);
    return STATUS_OK;
}
