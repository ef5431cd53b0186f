#include "models/readers/recorded/trace_events.h"

#include "models/parsing/json_file.h"
#include "models/parsing/names.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const text_file *file;
    arena *memory;
    trace_events *events;
} scanner;

/* ---- One event ---- */

static double element_bytes(const char *type)
{
    if (names_find(KEYS("Double", "Long", "ComplexFloat", "UInt64"), type) >= 0)
        return 8;
    if (names_find(KEYS("Float", "Int", "UInt32"), type) >= 0)
        return 4;
    if (names_find(KEYS("Half", "BFloat16", "Short", "UInt16"), type) >= 0)
        return 2;
    return names_find(KEYS("Byte", "Char", "Bool"), type) >= 0 || strncasecmp(type, "Float8", 6) == 0;
}

/* PyTorch has many names for each: "allreduce", "_allgather_base", "all_to_allv". */
static bool tell_kind(const char *name, collective_kind *kind)
{
    static const struct {
        const char *part;
        collective_kind kind;
    } parts[] = {{"allreduce", ALL_REDUCE},  {"all_reduce", ALL_REDUCE},         {"allgather", ALL_GATHER},
                 {"all_gather", ALL_GATHER}, {"reduce_scatter", REDUCE_SCATTER}, {"alltoall", ALL_TO_ALL},
                 {"all_to_all", ALL_TO_ALL}, {"broadcast", BROADCAST},           {"reduce", BROADCAST}};
    for (int i = 0; i < COUNT_OF(parts); i++)
        if (strcasestr(name, parts[i].part)) {
            *kind = parts[i].kind;
            return true;
        }
    return false;
}

/* From "[0, 8, 16]". An empty list stands for all the ranks. */
static int stride_of(const char *ranks)
{
    char *end;
    const double first = strtod(ranks + (*ranks == '['), &end),
                 second = *end == ',' ? strtod(end + 1, NULL) : first;
    return second - first >= 1 && second - first <= FABRIC_MAX_NODES ? (int)(second - first) : 1;
}

static status read_collective(const json_t *args, trace_events *events, trace_collective *read, message *why)
{
    const char *name = json_text(args, "Collective name");
    double in = 0, out = 0, size = 0;
    TRY(json_quantity(args, "In msg nelems", UNIT_COUNT, 0, 1e12, &in, why));
    TRY(json_quantity(args, "Out msg nelems", UNIT_COUNT, 0, 1e12, &out, why));
    TRY(json_quantity(args, "Group size", UNIT_COUNT, 0, FABRIC_MAX_NODES, &size, why));
    events->with_metadata += *name != '\0';
    if (!tell_kind(name, &read->kind))
        return STATUS_OK;
    const double width = element_bytes(json_text(args, "dtype"));
    if (width == 0)
        return BAD_INPUT(why, "dtype: the width of '%.40s' is not known", json_text(args, "dtype"));
    read->bytes = width * (read->kind == ALL_GATHER ? out : in);
    read->size = (int)size;
    read->stride = stride_of(json_text(args, "Process Group Ranks"));
    return STATUS_OK;
}

static status take_event(const scanner *scan, const json_t *event, message *why)
{
    trace_events *events = scan->events;
    const char *name = json_text(event, "name"), *category = json_text(event, "cat");
    const bool is_kernel = strcasecmp(category, "kernel") == 0;
    const trace_side side = strcasecmp(category, "gpu_user_annotation") == 0 ? ON_GPU : ON_CPU;
    trace_collective read = {0};
    if (strcmp(json_text(event, "ph"), "X") != 0)
        return STATUS_OK;
    TRY(json_quantity(event, "ts", UNIT_NUMBER, 0, 1e17, &read.span.start_us, why));
    TRY(json_quantity(event, "dur", UNIT_NUMBER, 0, 1e11, &read.span.duration_us, why));
    if (is_kernel && strcasestr(name, "nccl")) {
        TRY(read_collective(json_object_get(event, "args"), events, &read, why));
        (void)LIST_PUSH(scan->memory, &events->collectives, read);
    } else if (is_kernel) {
        (void)LIST_PUSH(scan->memory, &events->kernels, read.span);
    } else if (strncmp(name, "ProfilerStep#", strlen("ProfilerStep#")) == 0) {
        (void)LIST_PUSH(scan->memory, &events->steps[side],
                        (trace_step){read.span, strtod(strchr(name, '#') + 1, NULL)});
    } else if (strncmp(name, "Optimizer.step", strlen("Optimizer.step")) == 0) {
        (void)LIST_PUSH(scan->memory, &events->optimisers[side], read.span);
    }
    return scan->memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

static status take_ranks(const scanner *scan, const json_t *about, message *why)
{
    TRY(json_quantity(about, "rank", UNIT_COUNT, 0, FABRIC_MAX_NODES, &scan->events->rank, why));
    return json_quantity(about, "world_size", UNIT_COUNT, 1, FABRIC_MAX_NODES, &scan->events->world_size,
                         why);
}

/* ---- The file ---- */

/* Most events are operators and flows, which are not worth parsing. */
static bool may_matter(const json_part *event)
{
    static const char *const marks[] = {"\"kernel\"", "\"Kernel\"", "ProfilerStep#", "Optimizer.step"};
    for (int i = 0; i < COUNT_OF(marks); i++)
        if (memmem(event->start, event->length, marks[i], strlen(marks[i])))
            return true;
    return false;
}

static status take_part(void *context, const json_part *part, message *why)
{
    const scanner *scan = context;
    const bool is_event = part->key && strcmp(part->member, "traceEvents") == 0;
    scan->events->event_count += is_event;
    if (is_event ? !may_matter(part) : part->key || strcmp(part->member, "distributedInfo") != 0)
        return STATUS_OK;
    json_t *value;
    TRY(json_file_parse(scan->file, part->start, part->length, &value, why));
    const status code = (is_event ? take_event : take_ranks)(scan, value, why);
    json_decref(value);
    return code == STATUS_OK
               ? code
               : at_line(code, scan->file->path,
                         line_at(scan->file->text, (size_t)(part->start - scan->file->text)), why);
}

status trace_events_scan(const text_file *file, arena *memory, trace_events *events, message *why)
{
    *events = (trace_events){.rank = -1, .world_size = -1};
    return json_file_walk(file, take_part, &(scanner){file, memory, events}, why);
}
