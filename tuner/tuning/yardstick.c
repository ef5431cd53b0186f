#include "tuner/tuning/yardstick.h"

status yardstick_open(stage_context *self, const assay *how, const char *activity, yardstick *against,
                      message *why)
{
    *against = (yardstick){self, *how, .current = {"current", -1, true, .taken.values = self->model->current},
                           .memory = self->memory};
    sample *current = &against->current.taken;
    for (guard_kind kind = 0; kind < GUARD_KIND_COUNT; kind++)
        against->guarding[kind] = plan_guard_assay(&self->plan, how, kind, false);
    begin_activity(self, activity);
    TRY(evaluator_measure(&self->bench, how, current, 1, NULL, self->memory, why));
    if (current->stall)
        return FAIL(STATUS_STALLED, why,
                    "there is nothing to compare with, since the current settings stall: %s", current->stall);
    against->current.versus_current = sample_compare(self->model, current, current);
    return STATUS_OK;
}

static status measure(const yardstick *against, entrant *field, int count, arena *scratch, message *why)
{
    stage_context *self = against->owner;
    sample *samples = ARENA_NEW(scratch, sample, count);
    if (!samples)
        return OUT_OF_MEMORY(why);
    for (int i = 0; i < count; i++)
        samples[i] = field[i].taken;
    TRY(evaluator_measure(&self->bench, &against->how, samples, count, NULL, against->memory, why));
    for (int i = 0; i < count; i++) {
        field[i].taken = samples[i];
        field[i].versus_current = sample_compare(self->model, &against->current.taken, &samples[i]);
    }
    return STATUS_OK;
}

status yardstick_measure(const yardstick *against, entrant *field, int count, message *why)
{
    arena scratch = {0};
    const status code = measure(against, field, count, &scratch, why);
    arena_release(&scratch);
    return code;
}

/* Other tenants keep their own job settings, so entrants that differ only in those share their runs. */
status yardstick_sample_guards(const yardstick *against, guard_kind kind, const entrant *field, int count,
                               sample *samples, arena *memory, message *why)
{
    const settings *current = &against->current.taken.values;
    samples[0] = (sample){.values = *current};
    for (int i = 0; i < count; i++)
        samples[1 + i] = (sample){.values = kind == GUARD_TRAFFIC
                                                ? settings_mixed(&field[i].taken.values, current, PLACE_JOB)
                                                : field[i].taken.values};
    return evaluator_measure(&against->owner->bench, &against->guarding[kind], samples, 1 + count, NULL,
                             memory, why);
}

/* A limit that the user stated comes before a guard's time. And settings that gain nothing are out anyway, so
 * that their excess can show the search where pause sets in. */
static bool is_time_limited(const yardstick *against, const entrant *each)
{
    return keeps_limits(&against->current.versus_current) && each->versus_current.gain.mean > 0;
}

static status guard_by_kind(const yardstick *against, guard_kind kind, entrant *field, int count,
                            arena *scratch, message *why)
{
    const tuning_plan *plan = &against->owner->model->tuning;
    sample *samples = ARENA_NEW(scratch, sample, 1 + count);
    if (!samples)
        return OUT_OF_MEMORY(why);
    TRY(yardstick_sample_guards(against, kind, field, count, samples, scratch, why));
    for (int i = 0; i < count; i++)
        for (int g = 0; g < plan->guard_count; g++)
            for (int j = 0; plan->guards[g].kind == kind && j < plan->guards[g].jobs.count; j++) {
                const comparison found =
                    sample_guard(against->owner->model, samples, &samples[1 + i],
                                 plan->guards[g].jobs.first + j, is_time_limited(against, &field[i]));
                comparison_add_guard(&field[i].versus_current, &found, g);
            }
    return STATUS_OK;
}

status yardstick_guard(const yardstick *against, entrant *field, int count, message *why)
{
    arena scratch = {0};
    status code = STATUS_OK;
    for (guard_kind kind = 0; count > 0 && kind < GUARD_KIND_COUNT && code == STATUS_OK; kind++)
        if (against->guarding[kind].seed_count > 0)
            code = guard_by_kind(against, kind, field, count, &scratch, why);
    arena_release(&scratch);
    return code;
}
