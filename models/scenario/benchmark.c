#include "models/scenario/benchmark.h"

#include "models/workloads/sweep/sweep.h"

#include <string.h>

/* The first GPUs of each server and their NICs, with a cache of distances that routing may add to. */
static status narrow_fabric(const fabric *whole, int gpus_per_server, arena *memory, fabric *net,
                            message *why)
{
    if (gpus_per_server > whole->gpus_per_server)
        return BAD_INPUT(why, "it ran on %d GPUs of a server, and the scenario has gpus_per_server: %d",
                         gpus_per_server, whole->gpus_per_server);
    *net = *whole;
    net->gpus_per_server = gpus_per_server;
    net->nics_per_server = (gpus_per_server - 1) * whole->nics_per_server / whole->gpus_per_server + 1;
    net->host_count = fabric_server_count(whole) * net->nics_per_server;
    net->hosts = ARENA_NEW(memory, int, net->host_count);
    net->distances = ARENA_NEW(memory, uint8_t *, net->switch_count);
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);
    for (int h = 0; h < net->host_count; h++)
        net->hosts[h] = fabric_nic(whole, h / net->nics_per_server, h % net->nics_per_server);
    memcpy(net->distances, whole->distances, (size_t)net->switch_count * sizeof *net->distances);
    return STATUS_OK;
}

status scenario_of_benchmark(const scenario *model, const benchmark *run, const double *sizes_bytes,
                             int size_count, scenario *variant, message *why)
{
    *variant = (scenario){.path = model->path, .current = model->current, .job_count = size_count};
    fabric *net = &variant->net;
    TRY(narrow_fabric(&model->net, run->gpus_per_server, &variant->memory, net, why));
    net->network_latency_s = run->network_latency_s;
    net->efficiency = run->efficiency;
    net->channel_efficiency = run->channel_efficiency;
    net->nvlink_bps = run->nvlink_bps;

    job work = {.name = model->tenants.items[0]->name,
                .servers = net,
                .weight = 1.0 / size_count,
                .nccl = model->tenants.items[0]->nccl,
                .window_bytes = model->tenants.items[0]->window_bytes,
                .warm_up = 1,
                .iterations = 1,
                .piece_overhead_s = COLLECTIVE_LAUNCH_S};
    TRY(sweep_compile(run->kind, (sweep_ranks){run->gpus, run->groups, run->members}, (placement){0}, net,
                      &variant->memory, &work, why));
    for (int d = 0; d < work.demands.count; d++)
        TRY(routing_prepare(net, &variant->memory, &work.demands.items[d], why));
    for (int j = 0; j < size_count; j++) {
        variant->jobs[j] = work;
        sweep_set_size(&variant->jobs[j], sizes_bytes[j]);
        if (!LIST_PUSH(&variant->memory, &variant->tenants, &variant->jobs[j]))
            return OUT_OF_MEMORY(why);
    }
    return STATUS_OK;
}
