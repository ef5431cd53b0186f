#include "models/scenario/sections.h"
#include "models/workloads/sweep.h"

static const double MAX_RUN_BYTES_PER_GPU = 5e12;

status section_collective(const document_node *section, scenario *model, job *work, int *count, message *why)
{
    int kind = ALL_REDUCE, ranks = fabric_gpu_count(&model->net), factor = 2;
    placement placed;
    interval sizes = {0};
    TRY(document_require(section, KEYS("sizes"), why));
    TRY(document_choice(section, "collective", collective_names, &kind, why));
    TRY(document_count(section, "gpus", 2, FABRIC_MAX_NODES, &ranks, why));
    TRY(document_count(section, "size_factor", 2, 1024, &factor, why));
    TRY(section_placement(section, &placed, why));
    TRY(document_bounds(section, "sizes", UNIT_BYTES, 1, 1e12, &sizes, why));
    if (sizes.high * (work->warm_up + work->iterations) > MAX_RUN_BYTES_PER_GPU)
        return BAD_NODE(section, why, "the largest size times the iterations is over %s",
                        units_rounded(MAX_RUN_BYTES_PER_GPU, UNIT_BYTES).text);
    TRY(document_blame(
        sweep_compile((collective_kind)kind, ranks, placed, &model->net, &model->memory, work, why), section,
        why));

    _Static_assert(MAX_JOBS > 40, "there is room for every power of two up to 1 TB");
    sweep_set_size(work, sizes.low);
    for (; work->sweep.bytes * factor <= sizes.high; work++, ++*count) {
        work[1] = work[0];
        sweep_set_size(&work[1], work->sweep.bytes * factor);
    }
    return STATUS_OK;
}
