#include "tuner/fleet/each_switch.h"

#include "common/threads.h"

typedef struct {
    int count;
    const fleet_switch *first;
} tally;

static void count_in(tally *some, const fleet_switch *one)
{
    if (some->count++ == 0 || one < some->first)
        some->first = one;
}

static void append_tally(message *text, const tally *some, const char *what_happened)
{
    if (some->count > 0)
        message_append(text, "%s%s %s", *text->text ? "; " : "", some->first->listed->name, what_happened);
    if (some->count > 1)
        message_append(text, ", and %d more", some->count - 1);
}

typedef struct {
    fleet *all;
    int first;
    switch_step step;
    failure_policy policy;
    tally failed, left_alone;
} round_of_steps;

static status take_step(void *context, int index, message *why)
{
    round_of_steps *round = context;
    fleet_switch *one = &round->all->switches[round->first + index];
    if (atomic_load(round->all->cancel))
        return FAIL(STATUS_INTERRUPTED, why, "interrupted");
    const status code = round->step(round->all, one, why);
    http_hang_up(&one->link.http); /* a fleet may have more switches than a process has descriptors */
    if (code == STATUS_OK)
        return STATUS_OK;
    message_append(&one->problem, "%s%s", *one->problem.text ? "; then " : "", why->text);
    (void)pthread_mutex_lock(&round->all->lock);
    count_in(one->state == SWITCH_CHANGED_BY_OTHERS ? &round->left_alone : &round->failed, one);
    (void)pthread_mutex_unlock(&round->all->lock);
    return round->policy == STOP_AT_FAILURE ? code : STATUS_OK;
}

status fleet_each(fleet *all, int first, int end, switch_step step, failure_policy policy, message *why)
{
    round_of_steps round = {.all = all, .first = first, .step = step, .policy = policy};
    const status code = threads_for_each(all->thread_count, end - first, take_step, &round, why);
    const bool has_problems = round.failed.count + round.left_alone.count > 0;
    if (code == STATUS_OK && !has_problems)
        return STATUS_OK;
    if (atomic_load(all->cancel))
        return FAIL(STATUS_INTERRUPTED, why, "interrupted");
    if (!has_problems)
        return code;
    *why = (message){""};
    append_tally(why, &round.failed, "failed");
    append_tally(why, &round.left_alone, "was changed by others, and was left alone");
    return STATUS_FAILED;
}
