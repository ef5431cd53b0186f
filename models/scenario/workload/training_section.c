#include "models/scenario/workload/training_section.h"

#include "models/readers/layers/pipedream.h"
#include "models/readers/layers/profile.h"
#include "models/scenario/workload/job_keys.h"
#include "models/workloads/data_parallel/training.h"

#include <math.h>

enum { MAX_SLOWDOWNS = 1000 };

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

static status read_layers(const document_node *section, const text_file *profile, const file_format *format,
                          const loader *load, layer_list *layers, message *why)
{
    const document_node *table = document_find(section, "layers");
    if (profile) {
        reading found = {.noticed.memory = load->memory};
        TRY((format == &pipedream_format ? pipedream_read : layer_table_read)(profile, &found, layers, why));
        return section_close_file(document_find(section, "profile"), profile, &found, load, why);
    }
    TRY(document_expect(table, NODE_LIST, why));
    for (int i = 0; i < table->children.count; i++)
        TRY(read_layer(&table->children.items[i], load->memory, layers, why));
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

static status read_slowdown(const document_node *item, arena *memory, training_plan *plan, message *why)
{
    TRY(document_check_keys(item, KEYS("worker", "compute", "link", "chance"), why));
    TRY(document_require(item, KEYS("worker"), why));
    if (!document_find(item, "compute") && !document_find(item, "link"))
        return BAD_NODE(
            item, why,
            "expected compute or link, as in {worker: 2, compute: 1.8} or {worker: 2, link: 25Gbps}");
    slowdown added = {.compute_factor = 1, .chance = 1};
    TRY(document_count(item, "worker", 0, plan->sync.worker_count - 1, &added.worker, why));
    TRY(document_quantity(item, "compute", UNIT_NUMBER, 1, 100, &added.compute_factor, why));
    TRY(document_quantity(item, "link", UNIT_RATE, FABRIC_MIN_BPS, FABRIC_MAX_BPS, &added.link_bps, why));
    TRY(document_quantity(item, "chance", UNIT_FRACTION, 0, 1, &added.chance, why));
    int earlier_count = 0;
    for (int i = 0; i < plan->slowdowns.count; i++)
        earlier_count += plan->slowdowns.items[i].worker == added.worker;
    if (earlier_count >= 2 || plan->slowdowns.count == MAX_SLOWDOWNS)
        return BAD_NODE(item, why, "expected at most two entries for a worker, and %d in all", MAX_SLOWDOWNS);
    return LIST_PUSH(memory, &plan->slowdowns, added) ? STATUS_OK : OUT_OF_MEMORY(why);
}

static status read_stragglers(const document_node *section, const job *work, arena *memory,
                              training_plan *plan, message *why)
{
    const document_items listed = document_as_list(document_find(section, "stragglers"));
    for (int i = 0; i < listed.count; i++)
        TRY(read_slowdown(&listed.items[i], memory, plan, why));

    const document_node *allowed = document_find(section, "allow");
    TRY(document_check_keys(allowed, KEYS("withhold", "rebalance_from"), why));
    TRY(document_quantity(allowed, "withhold", UNIT_FRACTION, 0.001, 0.9, &plan->withheld_share, why));
    TRY(document_count(allowed, "rebalance_from", 2, 4096, &plan->batch, why));
    const double withheld = plan->withheld_share * work->iterations;
    if (fabs(withheld - round(withheld)) > 1e-6)
        return BAD_NODE(
            document_find(allowed, "withhold"), why,
            "that is %g of the %d measured iterations; expected iterations that make it a whole number",
            withheld, work->iterations);
    return STATUS_OK;
}

status section_training(const document_node *section, const text_file *profile, const file_format *format,
                        const loader *load, job *work, message *why)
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
    TRY(read_sync(section, work->servers, &plan.sync, why));
    TRY(read_stragglers(section, work, load->memory, &plan, why));
    TRY(read_layers(section, profile, format, load, &plan.layers, why));
    return document_blame(training_compile(&plan, work->servers, load->memory, work, why), section, why);
}
