#include "tuner/result/stragglers.h"

/* Over the seeds that name one worker. */
typedef struct {
    int first_seed, seed_count, compute_count, communication_count;
    double compute_total, communication_total;
} tally;

static int named_count(const evaluation *run)
{
    return run->straggler_count < NAMED_STRAGGLERS ? run->straggler_count : NAMED_STRAGGLERS;
}

static tally tally_of(const sample *taken, int job_index, int worker)
{
    tally found = {0};
    for (int s = taken->seed_count - 1; s >= 0; s--) {
        const evaluation *run = sample_run(taken, job_index, s);
        for (const worker_pace *pace = run->stragglers; pace < run->stragglers + named_count(run); pace++) {
            if (pace->worker != worker)
                continue;
            found.first_seed = s;
            found.seed_count++;
            found.compute_count += pace->is_slow_to_compute;
            found.communication_count += pace->is_slow_to_communicate;
            found.compute_total += pace->compute_ratio;
            found.communication_total += pace->communication_ratio;
        }
    }
    return found;
}

static straggler_summary straggler_of(const synchronisation *sync, int worker, const tally *found)
{
    const bool by_compute = 2 * found->compute_count >= found->seed_count,
               by_link = 2 * found->communication_count >= found->seed_count;
    return (straggler_summary){worker,
                               sync->workers[worker],
                               !by_link     ? "compute"
                               : by_compute ? "both"
                                            : "communication",
                               finite_or_nan(found->compute_total / found->seed_count),
                               finite_or_nan(found->communication_total / found->seed_count),
                               found->seed_count};
}

training_summary summarise_training(const job *work, const sample *taken, int job_index, arena *memory)
{
    const synchronisation *sync = &training_of(work)->sync;
    training_summary shown = {0};
    unsigned remedies = 0;
    for (int s = 0; s < taken->seed_count; s++) {
        const evaluation *run = sample_run(taken, job_index, s);
        remedies |= run->remedies;
        for (int i = 0; i < named_count(run) && 2 * s <= taken->seed_count; i++) {
            const int worker = run->stragglers[i].worker;
            const tally found = tally_of(taken, job_index, worker);
            if (found.first_seed == s && 2 * found.seed_count >= taken->seed_count && worker >= 0 &&
                worker < sync->worker_count)
                (void)LIST_PUSH(memory, &shown.stragglers, straggler_of(sync, worker, &found));
        }
    }
    for (remedy each = REMEDY_RELAY; each <= REMEDY_REBALANCE; each++)
        if (remedies & REMEDY_BIT(each))
            (void)LIST_PUSH(memory, &shown.remedies, each);
    shown.changes_training = changes_training(remedies);
    return shown;
}
