#include "models/readers/flow_table.h"
#include "models/readers/profile.h"
#include "models/scenario/sections.h"

#include <math.h>
#include <string.h>

/* Keys by the kinds of workload that have them. */
#define REPEATED_KEYS "placement", "seed", "piece_overhead", "warm_up", "iterations"
#define LAYERED_KEYS "sync", "parameter_servers", "workers", "compute_scale"
#define MEGATRON_KEYS \
    "parallel", "sequence", "micro_batch", "global_batch", "gpu_tflops", "expert_skew", "sharding"
#define COLLECTIVE_KEYS "sizes", "size_factor", "gpus"

static status read_layer(const document_node *item, arena *memory, layer_list *layers, message *why)
{
    TRY(document_check_keys(item, KEYS("name", "parameters", "bytes", "forward", "backward", "repeat"), why));
    TRY(document_require(item, KEYS("forward", "backward"), why));
    if (document_find(item, "parameters"))
        TRY(document_forbid(item, KEYS("bytes"), "give either parameters or bytes", why));

    layer row = {0};
    int repeat = 1;
    TRY(document_quantity(item, "parameters", UNIT_COUNT, 0, LAYER_MAX_BYTES / BYTES_PER_PARAMETER,
                          &row.gradient_bytes, why));
    row.gradient_bytes *= BYTES_PER_PARAMETER;
    TRY(document_quantity(item, "bytes", UNIT_BYTES, 0, LAYER_MAX_BYTES, &row.gradient_bytes, why));
    TRY(document_quantity(item, "forward", UNIT_TIME, 0, LAYER_MAX_S, &row.forward_s, why));
    TRY(document_quantity(item, "backward", UNIT_TIME, 0, LAYER_MAX_S, &row.backward_s, why));
    TRY(document_count(item, "repeat", 1, MAX_LAYERS, &repeat, why));
    if (layers->count + repeat > MAX_LAYERS)
        return BAD_NODE(item, why, "more than %d layers", MAX_LAYERS);
    while (repeat-- > 0)
        if (!LIST_PUSH(memory, layers, row))
            return OUT_OF_MEMORY(why);
    return STATUS_OK;
}

static status read_layers(const document_node *section, file_set *files, scenario *model, layer_list *layers,
                          message *why)
{
    const document_node *table = document_find(section, "layers");
    if (!table) {
        text_file file;
        TRY(document_read_file(document_find(section, "profile"), files, &file, why));
        return profile_read(&file, &model->memory, &model->noticed, layers, why);
    }
    TRY(document_expect(table, NODE_LIST, why));
    for (int i = 0; i < table->children.count; i++)
        TRY(read_layer(&table->children.items[i], &model->memory, layers, why));
    return STATUS_OK;
}

status section_placement(const document_node *section, placement *placed, message *why)
{
    int is_scattered = 0, seed = 1;
    TRY(document_choice(section, "placement", KEYS("packed", "scattered"), &is_scattered, why));
    TRY(document_count(section, "seed", 0, INT32_MAX, &seed, why));
    *placed = (placement){is_scattered, (uint64_t)seed};
    return STATUS_OK;
}

static status read_sync(const document_node *section, const fabric *net, sync_plan *sync, message *why)
{
    int kind = SYNC_RING;
    TRY(document_choice(section, "sync", KEYS("ring", "parameter-server"), &kind, why));
    *sync = (sync_plan){.kind = (sync_kind)kind};
    TRY(section_placement(section, &sync->placed, why));
    if (kind == SYNC_RING) {
        TRY(document_forbid(section, KEYS("parameter_servers"),
                            "a ring has none; expected sync: parameter-server", why));
    } else {
        sync->parameter_server_count = 1;
        TRY(document_count(section, "parameter_servers", 1, FABRIC_MAX_NODES, &sync->parameter_server_count,
                           why));
    }
    sync->worker_count = fabric_server_count(net) - sync->parameter_server_count;
    return document_count(section, "workers", 1, FABRIC_MAX_NODES, &sync->worker_count, why);
}

static status read_training(const document_node *section, file_set *files, scenario *model, job *work,
                            message *why)
{
    static const framework frameworks[] = {FRAMEWORK_DDP, FRAMEWORK_BYTESCHEDULER};
    training_plan plan = {.compute_scale = 1};
    int chosen = 0;
    TRY(document_choice(section, "framework", KEYS("ddp", "bytescheduler", "megatron"), &chosen, why));
    if (chosen == COUNT_OF(frameworks))
        return BAD_NODE(document_find(section, "framework"), why,
                        "megatron needs a model, in place of a profile or layers");
    work->uses = frameworks[chosen];
    TRY(document_quantity(section, "compute_scale", UNIT_NUMBER, 0, 1000, &plan.compute_scale, why));
    TRY(read_sync(section, &model->net, &plan.sync, why));
    TRY(read_layers(section, files, model, &plan.layers, why));
    return document_blame(training_compile(&plan, &model->net, &model->memory, work, why), section, why);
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
    TRY(read_repetition(section, work, why));
    if (document_find(section, "model"))
        return section_megatron(section, model, work, why);
    return document_find(section, "collective") ? section_collective(section, model, work, why)
                                                : read_training(section, files, model, work, why);
}
