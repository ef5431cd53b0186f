/* A search moves every setting, whether it matters or not. The fluid engine finds which changes can be
 * undone, and the packet engine has the last word on the result. */
#include "tuner/study/advice.h"

#include "models/settings/knobs.h"

#include <math.h>

/* Undoing may cost LEAST_GAIN of the time, or this share of the gain if that is less. */
static const double SHARE_OF_GAIN = 0.1;

/* Any change reshuffles the marking, so a lenient pass also forgives a loss of so many standard errors. */
static const double LENIENT_ERRORS = 1.5, CONFIRMING_ERRORS = 0.5;

/* The current settings and the winner on the same seeds: what a simpler variant is held against. */
typedef struct {
    study *owner;
    assay how;
    sample current, winner;
    double forgiven_errors;
} yardstick;

static status is_as_good(const yardstick *against, sample *variant, bool *is_good, message *why)
{
    study *self = against->owner;
    TRY(lab_measure(&self->bench, &against->how, variant, 1, NULL, &self->memory, why));
    const comparison full = sample_compare(&self->model, &against->current, &against->winner);
    const comparison simpler = sample_compare(&self->model, &against->current, variant);
    const search_estimate loss = sample_compare(&self->model, variant, &against->winner).gain;
    const double allowed_loss = greater(clamped(SHARE_OF_GAIN * full.gain.mean, 0, LEAST_GAIN),
                                        against->forgiven_errors * loss.error);
    *is_good = loss.mean <= allowed_loss &&
               cautious_score(&simpler, 1).excess <= greater(cautious_score(&full, 1).excess, 0);
    return STATUS_OK;
}

/* Gives a whole group its current values back, or else one entry. False if that is no change, or
 * not valid. */
static bool undo(const scenario *model, int group, int entry, settings *values)
{
    bool is_changed = false;
    for (int i = 0; i < values->count; i++)
        if (i == entry || (int)setting_table[values->entries[i].key.id].group == group) {
            is_changed |= values->entries[i].value != model->current.entries[i].value;
            values->entries[i].value = model->current.entries[i].value;
        }
    message ignored;
    return is_changed && knobs_check_marking(values, &model->net, &ignored) == STATUS_OK;
}

static status try_undoing(const yardstick *against, int group, int entry, settings *values, message *why)
{
    sample variant = {.values = *values};
    bool is_good = false;
    if (undo(&against->owner->model, group, entry, &variant.values))
        TRY(is_as_good(against, &variant, &is_good, why));
    if (is_good)
        *values = variant.values;
    return STATUS_OK;
}

/* Groups first, since a kind of device that is left alone saves the most work. kmin gets a second try, as it
 * may have had to wait for kmax. */
static status undo_greedily(const yardstick *against, settings *values, message *why)
{
    *values = against->winner.values;
    for (int group = 0; group < GROUP_COUNT; group++)
        TRY(try_undoing(against, group, -1, values, why));
    for (int entry = 0; entry < values->count; entry++)
        TRY(try_undoing(against, -1, entry, values, why));
    for (int entry = 0; entry < values->count; entry++)
        if (values->entries[entry].key.id == SETTING_KMIN)
            TRY(try_undoing(against, -1, entry, values, why));
    return STATUS_OK;
}

status simplify(study *self, const sample *current, entrant *winner, message *why)
{
    const int trial_seeds = self->record.seeds_per_trial; /* a large job has few, and cannot afford more */
    const int seed_count = trial_seeds <= 2 ? 2 : (int)lesser(2 * trial_seeds, MAX_SEEDS);
    const yardstick final = {self, plan_choosing_assay(&self->plan, SEEDS_CHOICE, current->seed_count),
                             *current, winner->taken, CONFIRMING_ERRORS};
    yardstick fluid = {.owner = self, .how = plan_fluid_assay(&self->plan, SEEDS_CHOICE, seed_count)};
    sample pair[2] = {{.values = current->values}, {.values = winner->taken.values}};
    text_format(self->bench.activity, sizeof self->bench.activity, "undoing needless changes");
    TRY(lab_measure(&self->bench, &fluid.how, pair, 2, NULL, &self->memory, why));
    fluid.current = pair[0];
    fluid.winner = pair[1];

    const double forgiven_by_pass[SIMPLER_VARIANTS] = {LENIENT_ERRORS, 0};
    bool is_good = false;
    for (int pass = 0; pass < SIMPLER_VARIANTS && !is_good; pass++) {
        sample variant;
        fluid.forgiven_errors = forgiven_by_pass[pass];
        TRY(undo_greedily(&fluid, &variant.values, why));
        TRY(is_as_good(&final, &variant, &is_good, why));
        if (is_good)
            winner->taken = variant;
    }
    return STATUS_OK;
}
