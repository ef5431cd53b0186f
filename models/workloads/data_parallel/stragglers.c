#include "models/workloads/data_parallel/stragglers.h"

#include "common/units.h"

#include <math.h>
#include <string.h>

/* Transfers that are slower by less than this share of the iteration make nobody a straggler. */
static const double LEAST_DELAY_SHARE = 0.05;

static double mean_sending_ps(const sim_transfer *transfers, int count, const sim_result *result)
{
    double total_ps = 0;
    for (const sim_transfer *transfer = transfers; transfer < transfers + count; transfer++)
        total_ps += result->sending_ps[transfer->connection];
    return total_ps / count;
}

/* In a ring or a tree all of a slow worker's links are slow, and each of its neighbours has a fast one. So a
 * worker is judged by its fastest, in each algorithm that ran. */
static void time_collective(const job *work, const sim_result *result, double *times_ps, arena *memory)
{
    const synchronisation *sync = &training_of(work)->sync;
    const int nics = sync->net->nics_per_server, node_count = sync->net->network.node_count;
    double *fastest_ps = ARENA_NEW(memory, double, node_count); /* by a server's first NIC */
    for (const sim_pattern *pattern = sync->ring.patterns;
         fastest_ps && pattern < sync->ring.patterns + NCCL_ALGORITHMS; pattern++) {
        for (int n = 0; n < node_count; n++)
            fastest_ps[n] = pattern->transfer_count > 0 ? INFINITY : 0;
        for (int transfer = 0; transfer < pattern->transfer_count; transfer += nics) {
            const demand *link = &work->demands.items[pattern->transfers[transfer].connection];
            const double link_ps = mean_sending_ps(pattern->transfers + transfer, nics, result);
            fastest_ps[link->source] = lesser(fastest_ps[link->source], link_ps);
            fastest_ps[link->target] = lesser(fastest_ps[link->target], link_ps);
        }
        for (int w = 0; w < sync->worker_count; w++)
            times_ps[w] += fastest_ps[fabric_nic(sync->net, sync->workers[w], 0)];
    }
}

static double servers_ps(const synchronisation *sync, const sim_pattern *patterns, int worker,
                         const sim_result *result)
{
    double total_ps = 0;
    for (int s = 0; s < sync->parameter_server_count; s++)
        total_ps += mean_sending_ps(patterns[s * sync->worker_count + worker].transfers,
                                    sync->net->nics_per_server, result);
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
        times_ps[w] = sync->kind == SYNC_RING ? 0 : servers_ps(sync, sync->pulls, w, result);
    }
    if (sync->kind == SYNC_RING)
        time_collective(work, result, times_ps, memory);
    judge_transfers(times_ps, count, 0, result->span_ps, scratch, paces);
    if (sync->kind == SYNC_RING)
        return memory->exhausted ? NULL : paces;

    /* A pause can make all pulls as slow as the slowest, so pushes count too. The fastest push is that of a
     * worker that came late and had the server to itself, so they are held against the median. */
    for (int w = 0; w < count; w++)
        times_ps[w] = servers_ps(sync, sync->pushes, w, result);
    judge_transfers(times_ps, count, count / 2, result->span_ps, scratch, paces);
    return paces;
}
