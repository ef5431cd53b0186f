#include "models/scenario/workload/collective_section.h"

#include "models/scenario/workload/job_keys.h"
#include "models/workloads/sweep/sweep.h"

#include <ctype.h>
#include <string.h>

static const double MAX_RUN_BYTES_PER_GPU = 5e12;

/* nccl-tests' 8G is 8GiB. */
static void spell_out_unit(document_node *size, arena *memory)
{
    const size_t digits = strspn(size->text, "0123456789.");
    const char *unit = size->text + digits + strspn(size->text + digits, " ");
    if (digits > 0 && strlen(unit) == 1 && strchr("KMG", toupper((unsigned char)*unit)))
        size->text = arena_format(memory, "%.*s%ciB", (int)digits, size->text, toupper((unsigned char)*unit));
}

/* It reads a copy, since an alias may share the nodes with a key that takes no such unit. */
static status read_sizes(const document_node *section, arena *memory, interval *sizes, message *why)
{
    document_node own = *section, given = *document_find(section, "sizes"), ends[2];
    own.children.items = &given;
    own.children.count = 1;
    spell_out_unit(&given, memory);
    if (given.children.count <= COUNT_OF(ends)) {
        for (int i = 0; i < given.children.count; i++) {
            ends[i] = given.children.items[i];
            spell_out_unit(&ends[i], memory);
        }
        given.children.items = ends;
    }
    return memory->exhausted ? OUT_OF_MEMORY(why)
                             : document_bounds(&own, "sizes", UNIT_BYTES, 1, 1e12, sizes, why);
}

status section_collective(const document_node *section, const loader *load, job *work, int *count,
                          message *why)
{
    int kind = ALL_REDUCE, ranks = fabric_gpu_count(work->servers), factor = 2;
    placement placed;
    interval sizes = {0};
    TRY(document_require(section, KEYS("sizes"), why));
    TRY(document_choice(section, "collective", collective_names, &kind, why));
    TRY(document_count(section, "gpus", 2, FABRIC_MAX_NODES, &ranks, why));
    TRY(document_count(section, "size_factor", 2, 1024, &factor, why));
    TRY(section_placement(section, &placed, why));
    TRY(read_sizes(section, load->memory, &sizes, why));
    if (sizes.high * (work->warm_up + work->iterations) > MAX_RUN_BYTES_PER_GPU)
        return BAD_NODE(section, why, "the largest size times the iterations is over %s",
                        units_rounded(MAX_RUN_BYTES_PER_GPU, UNIT_BYTES).text);
    TRY(document_blame(sweep_compile((collective_kind)kind, (sweep_ranks){ranks, 1, NULL}, placed,
                                     work->servers, load->memory, work, why),
                       section, why));

    _Static_assert(MAX_JOBS > 40, "there is room for every power of two up to 1 TB");
    sweep_set_size(work, sizes.low);
    for (; work->sweep.bytes * factor <= sizes.high; work++, ++*count) {
        work[1] = work[0];
        sweep_set_size(&work[1], work->sweep.bytes * factor);
    }
    return STATUS_OK;
}
