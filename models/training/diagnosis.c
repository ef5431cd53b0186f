#include "models/training/stragglers.h"

#include "common/units.h"

#include <math.h>

/* Transfers that are slower by less than this share of the iteration make nobody a straggler. */
static const double LEAST_DELAY_SHARE = 0.05;

static double mean_sending_ps(const sim_leg *legs, int count, const sim_result *result)
{
    double total_ps = 0;
    for (const sim_leg *leg = legs; leg < legs + count; leg++)
        total_ps += result->sending_ps[leg->connection];
    return total_ps / count;
}

/* Time spent waiting for others must not count. Pulls are fair to compare, as they are ready for all workers
 * at once. In a ring a slow worker has two slow links, and each of its neighbours only one. */
static double communication_ps(const synchronisation *sync, int worker, const sim_result *result)
{
    const int gpus = sync->net->gpus_per_server, count = sync->worker_count;
    if (sync->kind == SYNC_RING) {
        const sim_leg *legs = sync->ring.pattern.legs;
        return count < 2
                   ? 0
                   : lesser(mean_sending_ps(legs + (size_t)worker * (size_t)gpus, gpus, result),
                            mean_sending_ps(legs + (size_t)((worker + count - 1) % count) * (size_t)gpus,
                                            gpus, result));
    }
    double total_ps = 0;
    for (int s = 0; s < sync->parameter_server_count; s++)
        total_ps += mean_sending_ps(sync->pulls[s * count + worker].legs, gpus, result);
    return total_ps / sync->parameter_server_count;
}

static double compute_factor(const job *work, uint64_t seed, int worker)
{
    double total = 0;
    for (int round = work->warm_up; round < work->warm_up + work->iterations; round++)
        total += training_health(&training_of(work)->plan, seed, worker, round).compute_factor;
    return total / work->iterations;
}

const worker_pace *stragglers_diagnose(const job *work, uint64_t seed, const sim_result *result,
                                       arena *memory)
{
    const synchronisation *sync = &training_of(work)->sync;
    worker_pace *paces = ARENA_NEW(memory, worker_pace, sync->worker_count);
    double least_compute = INFINITY, least_ps = INFINITY;
    for (int w = 0; paces && w < sync->worker_count; w++) {
        least_compute = lesser(least_compute, compute_factor(work, seed, w));
        least_ps = lesser(least_ps, communication_ps(sync, w, result));
    }
    for (int w = 0; paces && w < sync->worker_count; w++) {
        const double own_ps = communication_ps(sync, w, result);
        worker_pace *pace = &paces[w];
        *pace = (worker_pace){.worker = w,
                              .compute_ratio = compute_factor(work, seed, w) / least_compute,
                              .communication_ratio = least_ps > 0 ? own_ps / least_ps : 1};
        pace->is_slow_to_compute = pace->compute_ratio > STRAGGLER_RATIO;
        pace->is_slow_to_communicate = pace->communication_ratio > STRAGGLER_RATIO &&
                                       own_ps - least_ps > LEAST_DELAY_SHARE * (double)result->span_ps;
    }
    return paces;
}
