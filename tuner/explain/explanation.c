/* The causes up to host overhead are taken away one after another, so that their shares add up, and none
 * hides behind another. Pause and slow recovery only make those worse, so each is taken away from today's run
 * alone. */
#include "tuner/explain/explanation.h"

#include "tuner/explain/remedies.h"
#include "tuner/explain/what_if.h"

#include <math.h>
#include <stdlib.h>

static const double LEAST_SHARE = 0.01;

/* Traffic is a mere trigger if pause or slow recovery accounts for so much of its cost, and it then keeps
 * only the rest. Collisions can be mended, so they need more. A fault of the fabric is never one. */
static const double TRIGGER_SHARES[CAUSE_COUNT] = {[CAUSE_HASH_COLLISIONS] = 0.8, [CAUSE_INCAST] = 2.0 / 3};

/* For the time left, until the real counts are known: causes that are simulated, and remedies for each. */
enum { USUAL_SUSPECTS = 3, USUAL_REMEDIES = 1 };

int explain_default_job(const scenario *model)
{
    int heaviest = 0;
    for (int j = 1; j < model->job_count; j++)
        heaviest = model->jobs[j].weight >= model->jobs[heaviest].weight ? j : heaviest;
    return heaviest;
}

/* Returns how many there are. What is not suspect goes with the next cause that is. */
static int list_cases(const scenario *model, const evidence *seen, what_if *cases, cause_kind *kinds)
{
    int count = 0;
    for (cause_kind kind = 0; kind < CAUSE_COUNT; kind++) {
        if (!seen[kind].is_suspect)
            continue;
        what_if *next = &cases[count];
        *next = (what_if){.without = is_amplifier(kind) ? CAUSE_BIT(kind) : CAUSE_BIT(kind + 1) - 1};
        if (kind == CAUSE_HOST_OVERHEAD)
            next->without = CAUSE_BIT(kind) | (count > 0 ? next[-1].without : 0);
        if (kind == CAUSE_PAUSE_SPREADING && !seen[CAUSE_SLOW_RECOVERY].is_suspect)
            next->without |= WITHOUT_MARKING;
        if (next->without & CAUSE_BIT(CAUSE_SLOW_LINK) && model->net.failed_links.count > 0)
            next->changes[0] = "fabric.faults=";
        kinds[count++] = kind;
    }
    return count;
}

static void demote_trigger(cause *causes, int count)
{
    cause *trigger = NULL;
    double amplified_us = 0;
    for (cause *each = causes; each < causes + count; each++) {
        const bool is_congestion = each->kind >= CAUSE_SLOW_LINK && each->kind <= CAUSE_INCAST;
        if (is_amplifier(each->kind))
            amplified_us = greater(amplified_us, each->time_us);
        else if (is_congestion && (!trigger || each->time_us > trigger->time_us))
            trigger = each;
    }
    if (trigger && TRIGGER_SHARES[trigger->kind] > 0 &&
        amplified_us >= TRIGGER_SHARES[trigger->kind] * trigger->time_us)
        trigger->time_us -= amplified_us;
}

static int compare_causes(const void *a, const void *b)
{
    const cause *first = a, *second = b;
    return first->time_us != second->time_us ? (first->time_us < second->time_us ? 1 : -1)
                                             : (int)first->kind - (int)second->kind;
}

/* A share within the error of sampling is none. */
static void weigh_causes(const what_if *today, const what_if *cases, const cause_kind *kinds, int count,
                         const evidence *seen, explanation *found)
{
    const what_if *before = today;
    for (int i = 0; i < count; i++) {
        const what_if *from = is_amplifier(kinds[i]) ? today : before;
        const double saved_us = from->time_us - cases[i].time_us;
        found->causes[i] =
            (cause){kinds[i], seen[kinds[i]],
                    .time_us = saved_us > hypot(from->error_us, cases[i].error_us) ? saved_us : 0};
        if (saved_us > 0 && !is_amplifier(kinds[i]))
            before = &cases[i];
    }
    demote_trigger(found->causes, count);
    qsort(found->causes, (size_t)count, sizeof *found->causes, compare_causes);
    while (found->cause_count < count &&
           found->causes[found->cause_count].time_us >= LEAST_SHARE * today->time_us)
        found->cause_count++;
}

status explain(const inquiry *asked, arena *memory, explanation *found, message *why)
{
    const scenario *model = asked->model;
    observed_run *run = &found->today;
    evidence seen[CAUSE_COUNT];
    *found = (explanation){.today = {.model = model, .work = &model->jobs[asked->job]}};
    run_options options = asked->options;
    metered_run metered;
    expect_cases(asked, "simulating the job", 1 + USUAL_SUSPECTS * (1 + USUAL_REMEDIES));
    meter_begin(asked->meter, run->work->run_bytes, &metered, &options);
    TRY(evaluate_ports(model, run->work, &asked->values, &options, memory, &run->outcome, &run->counters,
                       why));
    meter_end(&metered);
    TRY(evidence_gather(run, seen, why));

    what_if cases[1 + CAUSE_COUNT] = {0};
    cause_kind kinds[CAUSE_COUNT];
    const double *of = run->outcome.measured.of;
    const int count = list_cases(model, seen, cases + 1, kinds), known = asked->seed_count == 1;
    cases[0].time_us = of[METRIC_ITERATION_TIME];
    cases[0].error_us = of[METRIC_ITERATION_TIME] * of[METRIC_TIME_ERROR];
    expect_cases(asked, "weighing the causes", 1 + count - known + count * USUAL_REMEDIES);
    TRY(what_if_run(asked, cases + known, 1 + count - known, why));
    if (isnan(cases[0].time_us))
        return FAIL(STATUS_STALLED, why,
                    "the job stalls on one of the seeds; 'rocetune simulate' says where");
    found->time_us = cases[0].time_us;
    found->simulation_count = 1 + count;
    weigh_causes(cases, cases + 1, kinds, count, seen, found);
    return asked->wants_remedies ? remedies_try(asked, found->time_us, found->causes, found->cause_count,
                                                &found->simulation_count, memory, why)
                                 : STATUS_OK;
}
