#include "tuner/result/members.h"

#include <math.h>

/* A seed may have no flow of some size. */
static size_class_outcome mean_of_class(const sample *taken, int job_index, int member, int size_class)
{
    size_class_outcome total = {0};
    int count = 0;
    for (int s = 0; s < taken->seed_count; s++) {
        const size_class_outcome *own = &sample_run(taken, job_index, s)->members[member].by_size[size_class];
        if (own->flow_count > 0) {
            count++;
            total = (size_class_outcome){total.flow_count + own->flow_count,
                                         total.median_slowdown + own->median_slowdown,
                                         total.tail_slowdown + own->tail_slowdown};
        }
    }
    return (size_class_outcome){total.flow_count, total.median_slowdown / greater(count, 1),
                                total.tail_slowdown / greater(count, 1)};
}

member_outcome sample_member_mean(const sample *taken, int job_index, int member)
{
    member_outcome mean = {.measured = sample_member_metrics(taken, job_index, member)};
    for (int k = 0; k < SIZE_CLASSES; k++)
        mean.by_size[k] = mean_of_class(taken, job_index, member, k);
    return mean;
}

static void add_sizes(const member_outcome *mean, member_summary *shown, arena *memory)
{
    (void)LIST_RESERVE(memory, &shown->by_size);
    for (int k = 0; k < SIZE_CLASSES; k++) {
        const size_class_outcome *own = &mean->by_size[k];
        if (own->flow_count > 0)
            (void)LIST_PUSH(memory, &shown->by_size,
                            (size_class_summary){k > 0 ? size_class_end_bytes(k - 1) : 0,
                                                 finite_or_nan(size_class_end_bytes(k)), own->flow_count,
                                                 own->median_slowdown, own->tail_slowdown});
    }
}

member_summaries summarise_members(const scenario *model, const sample *taken, int job_index, arena *memory)
{
    const together *jobs = together_of(&model->jobs[job_index]);
    member_summaries list = {0};
    for (int m = 0; jobs && m < jobs->count; m++) {
        const job *member = &jobs->members[m];
        const member_outcome mean = sample_member_mean(taken, job_index, m);
        member_summary shown = {member->name, member->weight, fabric_server_count(member->servers),
                                mean.measured, .slowdown = NAN};
        if (member->uses == FRAMEWORK_BACKGROUND)
            add_sizes(&mean, &shown, memory);
        (void)LIST_PUSH(memory, &list, shown);
    }
    return list;
}
