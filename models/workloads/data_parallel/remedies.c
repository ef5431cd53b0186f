#include "models/workloads/data_parallel/remedies.h"

#include "common/units.h"
#include "simcore/agenda.h"

#include <math.h>

/* How well a candidate would serve as a straggler's helper. */
typedef struct {
    double slowest_bps; /* of any path between the two */
    int ward_count, hop_count;
} fitness;

static fitness fitness_of(const synchronisation *sync, const worker_role *roles, int straggler, int candidate)
{
    const demand wanted = {.source = fabric_nic(sync->net, sync->workers[straggler], 0),
                           .target = fabric_nic(sync->net, sync->workers[candidate], 0)};
    message ignored;
    if (routing_check(sync->net, &wanted, &ignored) != STATUS_OK)
        return (fitness){0};
    path_set paths;
    routing_list(sync->net, &wanted, 0, ROUTING_MAX_PATHS, &paths);
    fitness found = {INFINITY, roles[candidate].ward_count, paths.hop_count};
    for (int p = 0; p < paths.count; p++)
        for (int hop = 0; hop < paths.hop_count; hop++)
            found.slowest_bps =
                lesser(found.slowest_bps, sync->net->network.ports[paths.ports[p][hop]].speed_bps);
    return found;
}

static bool is_fitter(fitness a, fitness b)
{
    if (a.slowest_bps != b.slowest_bps)
        return a.slowest_bps > b.slowest_bps;
    return a.ward_count != b.ward_count ? a.ward_count < b.ward_count : a.hop_count < b.hop_count;
}

/* A straggler for which there is no healthy worker is left as it is. */
static void find_helper(const synchronisation *sync, const worker_pace *paces, int straggler,
                        unsigned remedies, worker_role *roles)
{
    fitness best = {0};
    worker_role *role = &roles[straggler];
    for (int w = 0; w < sync->worker_count; w++) {
        const fitness own = is_straggler(&paces[w]) ? (fitness){0} : fitness_of(sync, roles, straggler, w);
        if (is_fitter(own, best)) {
            best = own;
            role->helper = w;
        }
    }
    if (best.slowest_bps == 0)
        return;
    role->is_relayed = remedies & REMEDY_BIT(REMEDY_RELAY);
    role->withholds = remedies & REMEDY_BIT(REMEDY_WITHHOLD);
    roles[role->helper].ward_count++;
}

/* Everyone keeps one sample, and each of the rest goes to the worker that would then end first. */
static void rebalance(const training *model, const worker_pace *paces, arena *memory, worker_role *roles)
{
    const int count = model->sync.worker_count, batch = model->plan.batch;
    int *batches = ARENA_NEW(memory, int, count);
    sim_agenda by_end = {0};
    for (int w = 0; batches && w < count; w++)
        sim_agenda_add(&by_end, memory, (sim_ps)(1e6 * paces[w].compute_ratio * (++batches[w] + 1)), 0, w);
    for (int64_t left = (int64_t)count * (batch - 1); left > 0 && !memory->exhausted; left--) {
        const int w = (int)sim_agenda_take(&by_end).subject;
        sim_agenda_add(&by_end, memory, (sim_ps)(1e6 * paces[w].compute_ratio * (++batches[w] + 1)), 0, w);
    }
    for (int w = 0; batches && w < count; w++)
        roles[w].batch_factor = (double)batches[w] / batch;
}

status stragglers_treat(const job *work, const worker_pace *paces, unsigned remedies, arena *memory,
                        job *treated, message *why)
{
    training *model = ARENA_NEW(memory, training, 1);
    worker_role *roles = ARENA_NEW(memory, worker_role, training_of(work)->sync.worker_count);
    if (!model || !roles)
        return OUT_OF_MEMORY(why);
    *model = *training_of(work);
    *treated = *work;
    treated->description = model;
    treated->demands.capacity = treated->demands.count; /* so that they grow into copies */
    treated->purposes.capacity = treated->purposes.count;

    for (int w = 0; w < model->sync.worker_count; w++) {
        roles[w].batch_factor = 1;
        if (is_straggler(&paces[w]) && remedies & (REMEDY_BIT(REMEDY_RELAY) | REMEDY_BIT(REMEDY_WITHHOLD)))
            find_helper(&model->sync, paces, w, remedies, roles);
    }
    if (remedies & REMEDY_BIT(REMEDY_REBALANCE))
        rebalance(model, paces, memory, roles);
    return memory->exhausted ? OUT_OF_MEMORY(why)
                             : synchronisation_assign(roles, memory, treated, &model->sync, why);
}
