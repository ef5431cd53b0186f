#include "models/readers/flow_table.h"
#include "models/scenario/sections.h"

#include <math.h>
#include <string.h>

/* Keys by the kinds of workload that have them. */
#define REPEATED_KEYS "placement", "seed", "piece_overhead", "warm_up", "iterations"
#define LAYERED_KEYS "sync", "parameter_servers", "workers", "compute_scale", "stragglers", "allow"
#define MEGATRON_KEYS \
    "parallel", "sequence", "micro_batch", "global_batch", "gpu_tflops", "expert_skew", "sharding"
#define COLLECTIVE_KEYS "sizes", "size_factor", "gpus"

status section_placement(const document_node *section, placement *placed, message *why)
{
    int is_scattered = 0, seed = 1;
    TRY(document_choice(section, "placement", KEYS("packed", "scattered"), &is_scattered, why));
    TRY(document_count(section, "seed", 0, INT32_MAX, &seed, why));
    *placed = (placement){is_scattered, (uint64_t)seed};
    return STATUS_OK;
}

static status read_flows(const document_node *section, file_set *files, scenario *model, job *work,
                         message *why)
{
    text_file file;
    TRY(document_read_file(document_find(section, "flows"), files, &file, why));
    return flow_table_read(&file, &model->net, &model->memory, &model->noticed, work, why);
}

static status read_name(const document_node *section, job *work, message *why)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
    TRY(document_text(section, "name", &work->name, why));
    if (strlen(work->name) >= SCOPE_SIZE || work->name[strspn(work->name, allowed)] != '\0')
        return BAD_NODE(document_find(section, "name"), why,
                        "expected up to %d letters, digits, '-', '_' or '.'", SCOPE_SIZE - 1);
    return STATUS_OK;
}

static status read_repetition(const document_node *section, job *work, message *why)
{
    const bool is_layered = !document_find(section, "model") && !document_find(section, "collective");
    work->warm_up = 1;
    work->iterations = is_layered ? 2 : 1;
    work->piece_overhead_s = document_find(section, "collective") ? 10e-6 : 50e-6;
    TRY(document_count(section, "iterations", 1, 1000, &work->iterations, why));
    TRY(document_count(section, "warm_up", 1, 1000, &work->warm_up, why));
    return document_quantity(section, "piece_overhead", UNIT_TIME, 0, 1, &work->piece_overhead_s, why);
}

static status check_keys(const document_node *section, message *why)
{
    static const char *const kinds[] = {"flows", "profile", "layers", "model", "collective"};
    TRY(document_check_keys(section,
                            KEYS("flows", "profile", "layers", "model", "collective", "name", "weight",
                                 "queue_pairs", "window", "framework", REPEATED_KEYS, LAYERED_KEYS,
                                 MEGATRON_KEYS, COLLECTIVE_KEYS),
                            why));
    int kind_count = 0;
    for (int i = 0; i < COUNT_OF(kinds); i++)
        kind_count += document_find(section, kinds[i]) != NULL;
    if (kind_count != 1)
        return BAD_NODE(section, why,
                        "expected exactly one of the keys flows, profile, layers, model and collective");
    if (document_find(section, "flows"))
        TRY(document_forbid(section, KEYS("framework", REPEATED_KEYS, LAYERED_KEYS),
                            "this is for training jobs, and the workload is a flow list", why));
    if (!document_find(section, "profile") && !document_find(section, "layers"))
        TRY(document_forbid(section, KEYS(LAYERED_KEYS), "this is for a workload with a profile or layers",
                            why));
    if (!document_find(section, "model"))
        TRY(document_forbid(section, KEYS(MEGATRON_KEYS), "this is for a workload with a model", why));
    if (!document_find(section, "collective"))
        return document_forbid(section, KEYS(COLLECTIVE_KEYS), "this is for a bare collective", why);
    return document_forbid(section, KEYS("framework"), "a bare collective has none", why);
}

static status compile(const document_node *section, file_set *files, scenario *model, job *work, message *why)
{
    TRY(read_repetition(section, work, why));
    if (document_find(section, "model"))
        return section_megatron(section, model, work, why);
    return document_find(section, "collective") ? section_collective(section, model, work, why)
                                                : section_training(section, files, model, work, why);
}

status section_workload(const document_node *section, file_set *files, scenario *model, message *why)
{
    job *work = &model->jobs[model->job_count++];
    TRY(check_keys(section, why));
    *work = (job){.name = "workload", .weight = 1, .window_bytes = INFINITY};
    TRY(read_name(section, work, why));
    TRY(document_quantity(section, "weight", UNIT_FRACTION, 1e-6, 1e6, &work->weight, why));
    TRY(document_count(section, "queue_pairs", 1, 128, &work->queue_pairs, why));
    TRY(document_quantity(section, "window", UNIT_BYTES, sim_packet_bytes(&model->net.network), 1e12,
                          &work->window_bytes, why));
    if (document_find(section, "flows"))
        return read_flows(section, files, model, work, why);
    TRY(compile(section, files, model, work, why));
    for (int d = 0; d < work->demands.count; d++)
        TRY(document_blame(routing_prepare(&model->net, &model->memory, &work->demands.items[d], why),
                           section, why));
    return STATUS_OK;
}
