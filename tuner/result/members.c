#include "tuner/result/members.h"

#include "tuner/samples/codec.h"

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

static json_t *encode_sizes(const member_outcome *mean)
{
    json_t *classes = json_array();
    for (int k = 0; k < SIZE_CLASSES; k++)
        if (mean->by_size[k].flow_count > 0)
            append_item(&classes, json_pack("{so so so so so}", "over_bytes",
                                            encode_number(k > 0 ? size_class_end_bytes(k - 1) : 0),
                                            "up_to_bytes", encode_number(size_class_end_bytes(k)), "flows",
                                            encode_number(mean->by_size[k].flow_count), "median_slowdown",
                                            encode_number(mean->by_size[k].median_slowdown), "p99_slowdown",
                                            encode_number(mean->by_size[k].tail_slowdown)));
    return classes;
}

json_t *encode_members(const scenario *model, const sample *taken, int job_index)
{
    const together *jobs = together_of(&model->jobs[job_index]);
    json_t *list = json_array();
    for (int m = 0; m < jobs->count; m++) {
        const job *member = &jobs->members[m];
        const member_outcome mean = sample_member_mean(taken, job_index, m);
        json_t *item =
            json_pack("{so sf si so}", "name", encode_text(member->name), "weight", member->weight, "servers",
                      fabric_server_count(member->servers), "metrics", encode_metrics(&mean.measured));
        if (member->uses == FRAMEWORK_BACKGROUND)
            put_member(&item, "by_size", encode_sizes(&mean));
        append_item(&list, item);
    }
    return list;
}
