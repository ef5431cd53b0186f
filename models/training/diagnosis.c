#include "models/training/stragglers.h"

#include "common/units.h"

#include <math.h>
#include <string.h>

/* Transfers that are slower by less than this share of the iteration make nobody a straggler. */
static const double LEAST_DELAY_SHARE = 0.05;

static double mean_sending_ps(const sim_leg *legs, int count, const sim_result *result)
{
    double total_ps = 0;
    for (const sim_leg *leg = legs; leg < legs + count; leg++)
        total_ps += result->sending_ps[leg->connection];
    return total_ps / count;
}

/* In a ring a slow worker has two slow links, and each of its neighbours only one. */
static double ring_ps(const synchronisation *sync, int worker, const sim_result *result)
{
    const int gpus = sync->net->gpus_per_server, count = sync->worker_count,
              before = (worker + count - 1) % count;
    const sim_leg *legs = sync->ring.pattern.legs;
    return count < 2 ? 0
                     : lesser(mean_sending_ps(legs + (size_t)worker * (size_t)gpus, gpus, result),
                              mean_sending_ps(legs + (size_t)before * (size_t)gpus, gpus, result));
}

static double servers_ps(const synchronisation *sync, const sim_pattern *patterns, int worker,
                         const sim_result *result)
{
    double total_ps = 0;
    for (int s = 0; s < sync->parameter_server_count; s++)
        total_ps += mean_sending_ps(patterns[s * sync->worker_count + worker].legs,
                                    sync->net->gpus_per_server, result);
    return total_ps / sync->parameter_server_count;
}

static double compute_factor(const job *work, uint64_t seed, int worker)
{
    double total = 0;
    for (int round = work->warm_up; round < work->warm_up + work->iterations; round++)
        total += training_health(&training_of(work)->plan, seed, worker, round).compute_factor;
    return total / work->iterations;
}

/* Holds each worker's time in transfers, without its waits for others, against that of the given rank. */
static void judge_transfers(const double *times_ps, int count, int rank, sim_ps span_ps, double *sorted_ps,
                            worker_pace *paces)
{
    sort_numbers(memcpy(sorted_ps, times_ps, (size_t)count * sizeof *times_ps), count);
    for (int w = 0; w < count && sorted_ps[rank] > 0; w++) {
        const double ratio = times_ps[w] / sorted_ps[rank];
        paces[w].communication_ratio = greater(paces[w].communication_ratio, ratio);
        paces[w].is_slow_to_communicate |=
            ratio > STRAGGLER_RATIO && times_ps[w] - sorted_ps[rank] > LEAST_DELAY_SHARE * (double)span_ps;
    }
}

const worker_pace *stragglers_diagnose(const job *work, uint64_t seed, const sim_result *result,
                                       arena *memory)
{
    const synchronisation *sync = &training_of(work)->sync;
    const int count = sync->worker_count;
    worker_pace *paces = ARENA_NEW(memory, worker_pace, count);
    double *times_ps = ARENA_NEW(memory, double, count), *scratch = ARENA_NEW(memory, double, count),
           least_compute = INFINITY;
    if (!paces || !times_ps || !scratch)
        return NULL;
    for (int w = 0; w < count; w++)
        least_compute = lesser(least_compute, compute_factor(work, seed, w));
    for (int w = 0; w < count; w++) {
        const double ratio = compute_factor(work, seed, w) / least_compute;
        paces[w] = (worker_pace){w, ratio, 1, ratio > STRAGGLER_RATIO, false};
        times_ps[w] =
            sync->kind == SYNC_RING ? ring_ps(sync, w, result) : servers_ps(sync, sync->pulls, w, result);
    }
    judge_transfers(times_ps, count, 0, result->span_ps, scratch, paces);
    if (sync->kind == SYNC_RING)
        return paces;

    /* A pause can make all pulls as slow as the slowest, so pushes count too. The fastest push is that of a
     * worker that came late and had the server to itself, so they are held against the median. */
    for (int w = 0; w < count; w++)
        times_ps[w] = servers_ps(sync, sync->pushes, w, result);
    judge_transfers(times_ps, count, count / 2, result->span_ps, scratch, paces);
    return paces;
}
