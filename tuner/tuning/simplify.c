/* The fluid engine finds what can be taken back, and the packet engine has the last word on the result. */
#include "tuner/tuning/simplify.h"

#include "models/settings/knobs.h"
#include "tuner/tuning/baselines.h"
#include "tuner/tuning/retreat.h"
#include "tuner/tuning/rollout.h"
#include "tuner/tuning/screening.h"

#include <math.h>

/* A tie is a loss of LEAST_GAIN of the time, or of this share of the gain if that is less. */
static const double SHARE_OF_GAIN = 0.1;

/* Any change reshuffles the marking, so a lenient pass also forgives a loss of so many standard errors, up to
 * tune.worth. */
static const double FORGIVEN_ERRORS[SIMPLER_VARIANTS] = {1.5, 0}, CONFIRMING_ERRORS = 1;

enum { MOST_MOVES_BACK = 2 };

static int spared_places(const settings *from, const settings *winner, const settings *simpler)
{
    int count = 0;
    for (place_id where = PLACE_SWITCHES; where < PLACE_COUNT; where++)
        count += settings_differ_in(winner, from, where) && !settings_differ_in(simpler, from, where);
    return count;
}

/* Leaving the switches or the NICs alone may also lose what changing them has to be worth. */
static bool ties(const scenario *model, const entrant *winner, const entrant *simpler, double forgiven_errors,
                 int spared)
{
    const search_estimate loss = sample_compare(model, &simpler->taken, &winner->taken).gain;
    const double tie = greater(clamped(SHARE_OF_GAIN * winner->versus_current.gain.mean, 0, LEAST_GAIN),
                               lesser(forgiven_errors * loss.error, model->tuning.worth));
    return loss.mean <= greater(tie, spared * model->tuning.worth);
}

static bool is_as_safe(const entrant *winner, const entrant *simpler)
{
    return cautious_score(&simpler->versus_current, 1).excess <=
           greater(cautious_score(&winner->versus_current, 1).excess, 0);
}

typedef struct {
    yardstick fluid;
    const scenario *model;
    const settings *from;
    entrant winner, simplest;
    entrant standard; /* that losses are counted from: the winner, or the latest that spared a place */
    double forgiven_errors;
    move_back *refused;
} undoing;

/* Takes the values if they are as good as the winner's. `attempt` may be NULL. */
static status try_values(undoing *pass, const settings *values, move_back *attempt, message *why)
{
    message ignored;
    if (settings_equal(values, &pass->simplest.taken.values) ||
        knobs_check_marking(values, &pass->model->net, &ignored) != STATUS_OK)
        return STATUS_OK;
    entrant tried = {.taken.values = *values};
    TRY(yardstick_measure(&pass->fluid, &tried, 1, why));
    const bool spares = spared_places(pass->from, &pass->standard.taken.values, values) > 0;
    const bool is_as_fast = ties(pass->model, &pass->standard, &tried, pass->forgiven_errors, spares);
    if (is_as_fast && is_as_safe(&pass->winner, &tried))
        TRY(screen_from(&pass->fluid, pass->from, &tried, SCREEN_QUICKLY, why));
    const bool is_as_good = is_as_fast && is_as_safe(&pass->winner, &tried);
    if (attempt) {
        attempt->loss = sample_compare(pass->model, &tried.taken, &pass->simplest.taken).gain.mean;
        attempt->is_refused = !is_as_good;
        attempt->is_unsafe = is_as_fast;
    }
    if (is_as_good)
        pass->simplest = tried;
    if (is_as_good && spares)
        pass->standard = tried;
    return STATUS_OK;
}

static status undo_place(undoing *pass, place_id where, message *why)
{
    const settings values = settings_mixed(&pass->simplest.taken.values, pass->from, where);
    return try_values(pass, &values, NULL, why);
}

static status undo_entry(undoing *pass, int entry, message *why)
{
    settings values = pass->simplest.taken.values;
    values.entries[entry] = pass->from->entries[entry];
    return try_values(pass, &values, NULL, why);
}

static status move_entry_back(undoing *pass, int entry, message *why)
{
    move_back *attempt = &pass->refused[entry];
    *attempt = (move_back){0};
    for (int moves = 0; moves < MOST_MOVES_BACK && !attempt->is_refused; moves++) {
        settings values = pass->simplest.taken.values;
        if (!move_halfway_to(pass->model, pass->from->entries[entry].value, entry, &values))
            break;
        attempt->value = values.entries[entry].value;
        TRY(try_values(pass, &values, attempt, why));
    }
    return STATUS_OK;
}

/* In place of other thresholds, and first of other NIC settings too. */
static status try_presets(undoing *pass, const preset_choice *presets, bool *is_taken, message *why)
{
    const settings *current = pass->from, before = pass->simplest.taken.values;
    const bool changes_nics = settings_differ_in(&before, current, PLACE_NICS),
               changes_switches = settings_differ_in(&before, current, PLACE_SWITCHES);
    *is_taken = false;
    for (int keeps_nics = !changes_nics; keeps_nics <= changes_switches; keeps_nics++)
        for (int p = 0; p < presets->count && !*is_taken; p++) {
            const settings base = keeps_nics ? before : settings_mixed(&before, current, PLACE_NICS);
            const settings values = settings_mixed(&base, presets->of[p], PLACE_SWITCHES);
            TRY(try_values(pass, &values, NULL, why));
            *is_taken = settings_equal(&values, &pass->simplest.taken.values);
        }
    return STATUS_OK;
}

/* Places first, the riskiest before the others. kmin gets a second try, as it may have had to wait for kmax.
 */
static status undo_greedily(undoing *pass, const preset_choice *presets, message *why)
{
    const settings *current = pass->from;
    bool has_preset;
    pass->simplest = pass->standard = pass->winner;
    const settings job_alone = settings_mixed(current, &pass->winner.taken.values, PLACE_JOB);
    TRY(try_values(pass, &job_alone, NULL, why));
    for (int where = PLACE_COUNT - 1; where >= 0; where--)
        TRY(undo_place(pass, (place_id)where, why));
    TRY(try_presets(pass, presets, &has_preset, why));
    for (int turn = 0; turn < 3; turn++)
        for (int entry = 0; entry < current->count; entry++) {
            const setting_id id = current->entries[entry].key.id;
            if ((has_preset && setting_place(id) == PLACE_SWITCHES) || (turn == 1 && id != SETTING_KMIN))
                continue;
            TRY(turn < 2 ? undo_entry(pass, entry, why) : move_entry_back(pass, entry, why));
        }
    return STATUS_OK;
}

/* A winner that is unsafe on packets first gives up some gain. */
static status make_safer(final_round *round, const undoing *pass, entrant *winner, message *why)
{
    entrant safer = *winner;
    bool is_measured;
    TRY(retreat(&pass->fluid, pass->from, PLACE_COUNT, winner, &safer.taken.values, why));
    TRY(final_measure(round, &safer, &is_measured, why));
    if (!is_measured)
        return STATUS_OK;
    TRY(screen_from(&round->against, pass->from, &safer, SCREEN_FULLY, why));
    if (safer.versus_current.score.excess < winner->versus_current.score.excess)
        *winner = safer;
    return STATUS_OK;
}

status simplify(final_round *round, const settings *from, const entrant *winner, const preset_choice *presets,
                simplified *result, message *why)
{
    stage_context *self = round->against.owner;
    undoing pass = {.model = self->model, .from = from, .refused = result->refused};
    *result = (simplified){.settled = *winner};
    TRY(retreat_open(self, "undoing needless changes", &pass.fluid, why));
    if (!is_safe(&winner->versus_current) && winner->versus_current.gain.low > 0)
        TRY(make_safer(round, &pass, &result->settled, why));
    winner = &result->settled;
    pass.winner.taken.values = winner->taken.values;
    TRY(yardstick_measure(&pass.fluid, &pass.winner, 1, why));
    TRY(screen_from(&pass.fluid, from, &pass.winner, SCREEN_QUICKLY, why));

    for (int variant = 0; variant < SIMPLER_VARIANTS; variant++) {
        bool is_measured;
        pass.forgiven_errors = FORGIVEN_ERRORS[variant];
        TRY(undo_greedily(&pass, presets, why));
        entrant simpler = *winner;
        simpler.taken.values = pass.simplest.taken.values;
        TRY(final_measure(round, &simpler, &is_measured, why));
        if (!is_measured || !ties(self->model, winner, &simpler, CONFIRMING_ERRORS,
                                  spared_places(from, &winner->taken.values, &simpler.taken.values)))
            continue;
        TRY(screen_from(&round->against, from, &simpler, SCREEN_FULLY, why));
        if (is_as_safe(winner, &simpler)) {
            result->settled = simpler;
            break;
        }
    }
    return STATUS_OK;
}
