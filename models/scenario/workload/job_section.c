#include "models/scenario/workload/job_section.h"

#include "models/collectives/collectives.h"
#include "models/readers/layers/profile.h"
#include "models/readers/recorded/chakra.h"
#include "models/routing/paths.h"
#include "models/scenario/workload/chakra_section.h"
#include "models/scenario/workload/collective_section.h"
#include "models/scenario/workload/job_keys.h"
#include "models/scenario/workload/megatron_section.h"
#include "models/scenario/workload/nccl_section.h"
#include "models/scenario/workload/recorded_section.h"
#include "models/scenario/workload/traffic_section.h"
#include "models/scenario/workload/training_section.h"

#include <stdlib.h>
#include <string.h>

typedef enum { FLOWS, LAYERED, SCRIPT, MODEL, COLLECTIVE, BACKGROUND, CHECKPOINT, KIND_COUNT } workload_kind;

#define OF(kind) (1U << (kind))
#define REPEATED (OF(LAYERED) | OF(SCRIPT) | OF(MODEL) | OF(COLLECTIVE))

/* The keys that only some kinds have. */
static const struct {
    const char *const *keys;
    unsigned kinds;
    const char *reason;
} special_keys[] = {
    {KEYS("placement", "seed", "piece_overhead", "warm_up", "iterations", "nccl"), REPEATED,
     "this is for training jobs, and the workload is none"},
    {KEYS("framework"), OF(LAYERED) | OF(MODEL), "this is for a workload with a model, or with layers"},
    {KEYS("sync", "parameter_servers", "workers", "stragglers", "allow"), OF(LAYERED),
     "this is for training jobs with a profile or layers"},
    {KEYS("compute_scale"), OF(LAYERED) | OF(SCRIPT), "this is for a workload with a profile or layers"},
    {KEYS("parallel", "sequence", "micro_batch", "global_batch", "gpu_tflops", "expert_skew", "sharding",
          "schedule", "recompute", "context_exchange", "sequence_parallel", "gradients", "overlap",
          "dispatcher", "dispatch", "expert_servers"),
     OF(MODEL), "this is for a workload with a model"},
    {KEYS("sizes", "size_factor"), OF(COLLECTIVE), "this is for a bare collective"},
    {KEYS("gpus"), OF(COLLECTIVE) | OF(SCRIPT), "this is for a bare collective, a text workload or a trace"},
    {KEYS("dialect"), OF(FLOWS) | OF(SCRIPT), "this is for ns-3 flow lists and text workloads"},
    {KEYS("packet_size"), OF(FLOWS), "this is for ns-3 flow lists"},
    {KEYS("first_dimension"), OF(SCRIPT), "this is for text workloads"},
    {KEYS("load", "flow_count"), OF(BACKGROUND), "this is for background traffic"},
    {KEYS("from", "every"), OF(CHECKPOINT), "this is for checkpoints"},
};

enum { MAX_WORKLOAD_KEYS = 64 };

static status check_keys(const document_node *section, message *why)
{
    const char *known[MAX_WORKLOAD_KEYS] = {
        "flows",    "profile", "layers", "model", "collective", "background",  "checkpoint",
        "together", "servers", "start",  "name",  "weight",     "queue_pairs", "window"};
    int count = 0, source_count = 0;
    for (; known[count]; count++)
        source_count += count < KIND_COUNT && document_find(section, known[count]);
    for (int i = 0; i < COUNT_OF(special_keys); i++)
        for (const char *const *key = special_keys[i].keys; *key; key++)
            known[count++] = *key;
    TRY(document_check_keys(section, known, why));
    return source_count == 1
               ? STATUS_OK
               : BAD_NODE(
                     section, why,
                     "expected exactly one of the keys flows, profile, layers, model, collective, background, checkpoint and together");
}

static status read_common_keys(const document_node *section, const loader *load, job *work, message *why)
{
    int queue_pairs = 0;
    TRY(document_forbid(section, KEYS("together"), "a member cannot have members", why));
    if (!work->is_member)
        TRY(document_forbid(section, KEYS("servers", "start"), "this is for a member of 'together'", why));
    TRY(section_name_and_weight(section, work, why));
    TRY(section_nccl(document_find(section, "nccl"), load, work, why));
    TRY(document_count(section, "queue_pairs", 1, 128, &queue_pairs, why));
    if (queue_pairs > 0) {
        work->given[SETTING_QUEUE_PAIRS].value = queue_pairs;
        work->given[SETTING_QUEUE_PAIRS].origin = "the workload";
    }
    document_note(section, "window", document_find(section, "flows") ? "none" : "NCCL's, where it is used",
                  NULL);
    return document_quantity(section, "window", UNIT_BYTES, sim_packet_bytes(&load->net->network), 1e12,
                             &work->window_bytes, why);
}

static status read_repetition(const document_node *section, workload_kind kind, job *work, message *why)
{
    work->warm_up = 1;
    work->iterations = kind == LAYERED ? 2 : 1;
    work->piece_overhead_s = kind == COLLECTIVE || kind == SCRIPT ? COLLECTIVE_LAUNCH_S : 50e-6;
    TRY(document_count(section, "iterations", 1, 1000, &work->iterations, why));
    TRY(document_count(section, "warm_up", 1, 1000, &work->warm_up, why));
    return document_quantity(section, "piece_overhead", UNIT_TIME, 0, 1, &work->piece_overhead_s, why);
}

static int compare_hosts(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

/* The list's k-th host of the fabric is the k-th of its own servers. */
static status place_flows(const document_node *section, const fabric *net, job *work, message *why)
{
    for (demand *each = work->demands.items + work->first_connection; each < LIST_END(&work->demands); each++)
        for (int side = 0; side < 2; side++) {
            int *host = side ? &each->target : &each->source;
            const int *found =
                bsearch(host, net->hosts, (size_t)net->host_count, sizeof *host, compare_hosts);
            if (!found || found - net->hosts >= work->servers->host_count)
                return BAD_NODE(
                    document_find(section, "servers"), why,
                    "these have %d hosts, which the flows count from 0, and a flow names host %d; without this key, they are the fabric's numbers",
                    work->servers->host_count, *host);
            *host = work->servers->hosts[found - net->hosts];
        }
    return STATUS_OK;
}

static status compile(const document_node *section, const loader *load, job *work, int *count, message *why)
{
    const document_node *name = document_find(section, "profile");
    text_file profile;
    const file_format *format = &layer_table_format;
    if (name)
        TRY(section_open_file(name, load, ROLE_BIT(ROLE_LAYERS) | ROLE_BIT(ROLE_SCRIPT), format, &profile,
                              &format, why));
    const workload_kind kind = document_find(section, "flows")        ? FLOWS
                               : document_find(section, "model")      ? MODEL
                               : document_find(section, "collective") ? COLLECTIVE
                               : document_find(section, "background") ? BACKGROUND
                               : document_find(section, "checkpoint") ? CHECKPOINT
                               : format->role == ROLE_SCRIPT          ? SCRIPT
                                                                      : LAYERED;
    for (int i = 0; i < COUNT_OF(special_keys); i++)
        if (!(special_keys[i].kinds & OF(kind)))
            TRY(document_forbid(section, special_keys[i].keys, special_keys[i].reason, why));
    if (OF(kind) & REPEATED)
        TRY(read_repetition(section, kind, work, why));
    switch (kind) {
    case FLOWS:
        TRY(section_flows(section, load, work, why));
        return document_find(section, "servers") ? place_flows(section, load->net, work, why) : STATUS_OK;
    case BACKGROUND:
        return section_background(section, load, work, why);
    case CHECKPOINT:
        return section_checkpoint(section, load, work, why);
    case LAYERED:
        return section_training(section, name ? &profile : NULL, format, load, work, why);
    case SCRIPT:
        return format == &chakra_format ? section_chakra(section, &profile, load, work, why)
                                        : section_script(section, &profile, format, load, work, why);
    case MODEL:
        return section_megatron(section, load, work, why);
    default:
        return section_collective(section, load, work, count, why);
    }
}

status section_job(const document_node *section, const loader *load, job *work, int *count, message *why)
{
    *count = 1;
    TRY(check_keys(section, why));
    TRY(read_common_keys(section, load, work, why));
    TRY(compile(section, load, work, count, why));
    const double queue_pairs =
        work->given[SETTING_QUEUE_PAIRS].origin ? work->given[SETTING_QUEUE_PAIRS].value : 1;
    TRY(document_blame(paths_check_room((work->demands.count - work->first_connection) * queue_pairs, 1, why),
                       section, why));
    for (int d = work->first_connection; d < work->demands.count; d++)
        TRY(document_blame(routing_prepare(load->net, load->memory, &work->demands.items[d], why), section,
                           why));
    return STATUS_OK;
}
