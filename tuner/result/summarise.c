#include "tuner/result/summarise.h"

#include "tuner/result/members.h"
#include "tuner/result/stragglers.h"

#include <math.h>

static void add_hot_links(const fabric *net, const evaluation *run, workload_summary *shown, arena *memory)
{
    for (const hot_link *link = run->hot_links; link < run->hot_links + run->hot_link_count; link++)
        if (link->port >= 0 && link->port < net->network.port_count)
            (void)LIST_PUSH(memory, &shown->hot_links,
                            (link_summary){kept_text(memory, fabric_link_name(net, link->port).text),
                                           link->utilisation, link->mean_queue_bytes, link->peak_queue_bytes,
                                           link->pause_time_us});
}

static collective_summary collective_of(const job *work, double time_us)
{
    const double algbw = finite_or_nan(work->sweep.bytes / time_us / 1e3);
    return (collective_summary){work->sweep.name, work->sweep.ranks, work->sweep.bytes, algbw,
                                algbw * work->sweep.bus_factor};
}

static workload_summary summarise_workload(const scenario *model, const sample *taken, int job_index,
                                           arena *memory)
{
    const job *work = &model->jobs[job_index];
    workload_summary shown = {work->name, work->weight, sample_mean(taken, job_index),
                              .members = summarise_members(model, taken, job_index, memory)};
    add_hot_links(&model->net, sample_run(taken, job_index, 0), &shown, memory);
    if (training_of(work))
        shown.training = BOXED(memory, training_summary, summarise_training(work, taken, job_index, memory));
    if (work->sweep.name)
        shown.collective =
            BOXED(memory, collective_summary, collective_of(work, shown.measured.of[METRIC_ITERATION_TIME]));
    return shown;
}

sample_summary summarise_overall(const scenario *model, const sample *taken, arena *memory)
{
    return (sample_summary){setting_list_of(model, &taken->values, memory),
                            taken->stall ? no_metrics() : sample_overall(model, taken),
                            .stall = taken->stall};
}

sample_summary summarise_sample(const scenario *model, const sample *taken, arena *memory)
{
    sample_summary shown = summarise_overall(model, taken, memory);
    (void)LIST_RESERVE(memory, &shown.workloads);
    for (int j = 0; j < model->job_count && !taken->stall; j++)
        (void)LIST_PUSH(memory, &shown.workloads, summarise_workload(model, taken, j, memory));
    if (shown.workloads.count == 1)
        shown.members = shown.workloads.items->members;
    return shown;
}

search_estimate summarise_gain(search_estimate gain)
{
    return (search_estimate){.mean = finite_or_nan(gain.mean) + 0.0,
                             .low = finite_or_nan(gain.low) + 0.0,
                             .high = isfinite(gain.low) ? finite_or_nan(gain.high) + 0.0 : NAN};
}
