#include "models/scenario/sections.h"
#include "models/workloads/sweep.h"

static const double MAX_RUN_BYTES_PER_GPU = 5e12;

static status read_sizes(const document_node *section, setting_range *sizes, message *why)
{
    const document_node *given = document_find(section, "sizes");
    const document_items bounds = document_as_list(given);
    double read[2];
    if (bounds.count < 1 || bounds.count > 2)
        return BAD_NODE(given, why, "expected one size, or [SMALLEST, LARGEST]");
    for (int i = 0; i < bounds.count; i++) {
        TRY(document_expect(&bounds.items[i], NODE_TEXT, why));
        TRY(document_blame(units_parse_within(bounds.items[i].text, UNIT_BYTES, 1, 1e12, &read[i], why),
                           given, why));
    }
    *sizes = (setting_range){read[0], read[bounds.count - 1]};
    return sizes->low <= sizes->high ? STATUS_OK : BAD_NODE(given, why, "expected the smallest size first");
}

status section_collective(const document_node *section, scenario *model, job *work, message *why)
{
    int kind = ALL_REDUCE, ranks = model->net.host_count, factor = 2;
    placement placed;
    setting_range sizes;
    TRY(document_require(section, KEYS("sizes"), why));
    TRY(document_choice(section, "collective", collective_names, &kind, why));
    TRY(document_count(section, "gpus", 2, FABRIC_MAX_NODES, &ranks, why));
    TRY(document_count(section, "size_factor", 2, 1024, &factor, why));
    TRY(section_placement(section, &placed, why));
    TRY(read_sizes(section, &sizes, why));
    if (sizes.high * (work->warm_up + work->iterations) > MAX_RUN_BYTES_PER_GPU)
        return BAD_NODE(section, why, "the largest size times the iterations is over %s",
                        units_rounded(MAX_RUN_BYTES_PER_GPU, UNIT_BYTES).text);
    TRY(document_blame(
        sweep_compile((collective_kind)kind, ranks, placed, &model->net, &model->memory, work, why), section,
        why));

    _Static_assert(MAX_JOBS > 40, "there is room for every power of two up to 1 TB");
    sweep_set_size(work, sizes.low);
    for (; work->sweep.bytes * factor <= sizes.high; work++, model->job_count++) {
        work[1] = work[0];
        sweep_set_size(&work[1], work->sweep.bytes * factor);
    }
    return STATUS_OK;
}
