#include "tuner/tuning/final.h"

#include "common/random.h"

static uint64_t hash_of(const settings *values)
{
    uint64_t hash = 0;
    for (int i = 0; values && i < values->count; i++)
        hash = hash_pair(hash, hash_bytes(&values->entries[i].value, sizeof(double)));
    return hash;
}

bool final_has_allowance(const final_round *round)
{
    const confirmation_plan *plan = &round->against.owner->plan;
    return round->paid_count < plan->final_samples + (round->refused_count > 0) * plan->retry_samples;
}

/* Settings that break a limit do so however they are reached. */
const refused_step *final_refusal(const final_round *round, const settings *after, place_id where)
{
    for (const refused_step *each = round->refused; each < round->refused + round->refused_count; each++)
        if (settings_equal(&each->after, after) &&
            (each->found.where == where || each->found.kind == OBJECTION_BREAKS_LIMIT))
            return each;
    return NULL;
}

/* What the database holds does not count here, or a resumed study would try more than an unbroken one. */
static bool pay_for(final_round *round, const sample *wanted)
{
    const uint64_t hash = hash_pair(hash_of(&wanted->values), hash_of(wanted->halfway_from));
    for (int i = 0; i < round->paid_count; i++)
        if (round->paid[i] == hash)
            return true;
    if (!final_has_allowance(round))
        return false;
    round->paid[round->paid_count++] = hash;
    return true;
}

status final_measure(final_round *round, entrant *tried, bool *is_measured, message *why)
{
    *is_measured = pay_for(round, &tried->taken);
    return *is_measured ? yardstick_measure(&round->against, tried, 1, why) : STATUS_OK;
}

yardstick final_in_full(const final_round *round)
{
    yardstick in_full = round->against;
    for (guard_kind kind = 0; kind < GUARD_KIND_COUNT; kind++)
        in_full.guarding[kind] = plan_guard_assay(&in_full.owner->plan, &in_full.how, kind, true);
    return in_full;
}

status final_guard(final_round *round, entrant *tried, message *why)
{
    const stage_context *self = round->against.owner;
    const yardstick in_full = final_in_full(round);
    TRY(yardstick_guard(&in_full, tried, 1, why));
    toll_note(&round->toll, self->model, &tried->versus_current);
    return STATUS_OK;
}
