#include "models/scenario/workload/chakra_section.h"

#include "models/readers/recorded/chakra.h"
#include "models/readers/recorded/chakra_join.h"
#include "models/scenario/workload/job_keys.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* "job.3.et" or "job_3.et.gz". */
typedef struct {
    const char *path, *suffix;
    int prefix_length; /* -1 if the name has no rank */
    int rank, width;   /* to which the rank is padded with zeros, or 0 */
} ranked_name;

static ranked_name ranked_name_of(const char *path)
{
    const char *suffix = strstr(strrchr(path, '/') ? strrchr(path, '/') : path, ".et"), *digits = suffix;
    while (suffix && digits > path && isdigit((unsigned char)digits[-1]))
        digits--;
    const bool has_rank = digits != suffix && suffix - digits <= 6;
    return (ranked_name){path, suffix, has_rank ? (int)(digits - path) : -1,
                         has_rank ? (int)strtol(digits, NULL, 10) : 0,
                         has_rank && *digits == '0' ? (int)(suffix - digits) : 0};
}

static const char *path_of(const ranked_name *name, int rank, arena *memory)
{
    const char *path =
        arena_format(memory, "%.*s%0*d%s", name->prefix_length, name->path, name->width, rank, name->suffix);
    return path ? path : "";
}

/* Which ranks have a file. */
typedef struct {
    int count, first_missing, highest;
} rank_census;

static status find_ranks(const ranked_name *name, const file_set *files, rank_census *ranks, message *why)
{
    arena scratch = {0};
    *ranks = (rank_census){0};
    for (int rank = 0; name->prefix_length >= 0 && rank <= CHAKRA_MAX_RANKS; rank++)
        if (files_have(files, path_of(name, rank, &scratch))) {
            ranks->count++;
            ranks->first_missing += ranks->first_missing == rank;
            ranks->highest = rank;
        }
    const status code = scratch.exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
    arena_release(&scratch);
    return code;
}

/* How many ranks follow files of their own; 1 if the named one stands for all. `gpus` may be 0. */
static status count_ranks(const ranked_name *name, const file_set *files, int gpus, reading *found,
                          int *count, message *why)
{
    rank_census ranks;
    TRY(find_ranks(name, files, &ranks, why));
    const bool has_gap = ranks.count > 1 && ranks.first_missing < ranks.highest;
    *count = !has_gap && ranks.count > name->rank && (gpus == 0 || gpus == ranks.count) ? ranks.count : 1;
    if (!has_gap)
        return STATUS_OK;
    const char *missing = path_of(name, ranks.first_missing, found->noticed.memory);
    if (gpus == 0)
        return BAD_INPUT(
            why,
            "%s is missing, though rank %d has a file; add it, or say gpus: N to have every GPU do as rank %d does",
            missing, ranks.highest, name->rank);
    warnings_note(&found->noticed, "%s is missing, so every GPU does as rank %d does", missing, name->rank);
    return STATUS_OK;
}

static status read_ranks(const ranked_name *name, int count, file_set *files, reading *found,
                         chakra_trace *trace, message *why)
{
    if (count > CHAKRA_MAX_RANKS)
        return BAD_INPUT(why, "more than %d ranks have a file", CHAKRA_MAX_RANKS);
    for (int rank = 0; rank < count; rank++) {
        text_file file;
        TRY(files_read(files, NULL, path_of(name, rank, found->noticed.memory), &file, why));
        TRY(chakra_format.recognises(&file) ? chakra_read(&file, rank, found, trace, why)
                                            : BAD_INPUT(why, "%s is no Chakra trace", file.path));
    }
    return STATUS_OK;
}

/* Those that its messages name, or else all. */
static int likely_gpus(const chakra_trace *trace, const fabric *net)
{
    int highest = 0;
    for (const chakra_node *node = trace->nodes.items; node < LIST_END(&trace->nodes); node++)
        highest =
            node->kind >= CHAKRA_SEND ? (int)greater(highest, greater(node->peer, node->rank)) : highest;
    return highest > 0 ? highest + 1 : fabric_gpu_count(net);
}

status section_chakra(const document_node *section, const text_file *named, const loader *load, job *work,
                      message *why)
{
    const document_node *node = document_find(section, "profile");
    const ranked_name name = ranked_name_of(named->path);
    reading found = {.noticed.memory = load->memory};
    chakra_trace trace = {0};
    task_graph *graph = ARENA_NEW(load->memory, task_graph, 1);
    placement placed;
    job_site site;
    double compute_scale = 1;
    int gpus = 0, rank_count = 1;
    if (!graph)
        return OUT_OF_MEMORY(why);
    TRY(document_forbid(section, KEYS("dialect", "first_dimension"),
                        "this is for text workloads, and the file is a trace", why));
    TRY(section_placement(section, &placed, why));
    TRY(document_quantity(section, "compute_scale", UNIT_NUMBER, 0, 1000, &compute_scale, why));
    TRY(document_count(section, "gpus", 2, FABRIC_MAX_NODES, &gpus, why));
    TRY(document_blame(count_ranks(&name, load->files, gpus, &found, &rank_count, why), node, why));
    TRY(document_blame(rank_count > 1 ? read_ranks(&name, rank_count, load->files, &found, &trace, why)
                                      : chakra_read(named, name.rank, &found, &trace, why),
                       node, why));
    TRY(section_close_file(node, named, &found, load, why));
    if (gpus == 0) {
        gpus = rank_count > 1 ? rank_count : likely_gpus(&trace, work->servers);
        document_note(section, "gpus", units_exact(gpus, UNIT_COUNT).text,
                      rank_count > 1 ? "the ranks' files" : "one rank's file, for all");
    }
    for (chakra_node *each = trace.nodes.items; each < LIST_END(&trace.nodes); each++)
        each->duration_s *= compute_scale;
    TRY(document_blame(job_site_open(work->servers, placed, gpus, load->memory, work, &site, why), section,
                       why));
    TRY(document_blame(in_file(chakra_join(&trace, rank_count, gpus, &site, graph, why), named->path, why),
                       node, why));
    return document_blame(graph_compile(graph, gpus, work->servers, work, why), section, why);
}
