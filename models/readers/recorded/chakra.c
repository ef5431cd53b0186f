/* One rank's file: protobuf messages, each after its length, of which the first is metadata. */
#include "models/readers/recorded/chakra.h"

#include "chakra.pb-c.h"

#include <stdlib.h>
#include <string.h>

enum { COMPUTE_NODE = 4, SEND_NODE, RECEIVE_NODE, COLLECTIVE_NODE };
enum { MAX_STREAMS = 64, MAX_DEPENDENCIES = 30000000, NO_STREAM = -1 };

static const double MOST_BYTES = 1e13, MOST_DURATION_US = 1e11;

typedef struct {
    chakra_node node;
    uint64_t id;
    int number; /* in the file */
    int stream;
} listed_node;

typedef struct {
    uint64_t earlier_id;
    int later;
    bool is_control;
} listed_dependency;

typedef struct {
    reading *found;
    arena *scratch;
    LIST_OF(listed_node) nodes;
    LIST_OF(listed_dependency) dependencies;
    double streams[MAX_STREAMS];
    int stream_count, unsimulated_count;
    bool has_cpu_nodes;
} rank_reader;

static const Chakra__Attribute *attribute_of(const Chakra__Node *node, const char *name)
{
    static const Chakra__Attribute absent = {.string_value = ""};
    for (size_t i = 0; i < node->n_attributes; i++)
        if (strcmp(node->attributes[i]->name, name) == 0)
            return node->attributes[i];
    return &absent;
}

/* Writers differ in the type that they give a number. */
static double number_of(const Chakra__Node *node, const char *name)
{
    const Chakra__Attribute *given = attribute_of(node, name);
    return (double)given->int32_value + (double)given->int64_value + given->uint32_value +
           (double)given->uint64_value + given->bool_value;
}

/* A thread or a stream runs its nodes in turn. Where none is named, computing and collectives have one each.
 */
static int stream_of(rank_reader *self, const Chakra__Node *given, chakra_kind kind)
{
    const double key = 4 * (number_of(given, "tid") + number_of(given, "stream")) +
                       2 * number_of(given, "is_cpu_op") + (kind == CHAKRA_COLLECTIVE);
    int stream = 0;
    while (stream < self->stream_count && self->streams[stream] != key)
        stream++;
    if (kind >= CHAKRA_SEND || stream == MAX_STREAMS)
        return NO_STREAM;
    self->stream_count += stream == self->stream_count;
    self->streams[stream] = key;
    return stream;
}

/* Gathers, scatters and barriers are not simulated, and keep the time that they took. */
static chakra_node node_of(rank_reader *self, const Chakra__Node *given)
{
    static const collective_kind kinds[] = {ALL_REDUCE,       BROADCAST,        ALL_GATHER,
                                            COLLECTIVE_KINDS, COLLECTIVE_KINDS, BROADCAST,
                                            ALL_TO_ALL,       REDUCE_SCATTER,   REDUCE_SCATTER};
    const double type = number_of(given, "comm_type");
    const bool is_on_cpu = number_of(given, "is_cpu_op") != 0;
    chakra_node node = {
        .collective = type >= 0 && type < COUNT_OF(kinds) ? kinds[(int)type] : COLLECTIVE_KINDS,
        .bytes = number_of(given, "comm_size"),
        .peer = (int)clamped(number_of(given, given->type == SEND_NODE ? "comm_dst" : "comm_src"), 0,
                             FABRIC_MAX_NODES),
        .tag = (int)clamped(number_of(given, "comm_tag"), 0, INT32_MAX),
        .group = ""};
    const bool communicates = given->type >= SEND_NODE && !is_on_cpu;
    self->has_cpu_nodes |= is_on_cpu;
    if (communicates && given->type != COLLECTIVE_NODE) {
        node.kind = given->type == SEND_NODE ? CHAKRA_SEND : CHAKRA_RECEIVE;
    } else if (communicates && node.collective != COLLECTIVE_KINDS && node.bytes != 0) {
        node.kind = CHAKRA_COLLECTIVE;
        node.group =
            arena_format(self->found->noticed.memory, "%.80s", attribute_of(given, "pg_name")->string_value);
    } else {
        node = (chakra_node){.duration_s = (double)given->duration_us / 1e6, .group = ""};
        self->unsimulated_count += communicates;
    }
    return node;
}

static status take_node(rank_reader *self, const Chakra__Node *given, message *why)
{
    const int number = self->nodes.count;
    const chakra_node node = node_of(self, given);
    if (given->type > COLLECTIVE_NODE || node.bytes < 0 || node.bytes > MOST_BYTES ||
        (double)given->duration_us > MOST_DURATION_US)
        return BAD_INPUT(why,
                         "node %llu has a type, a size or a duration that cannot be; expected schema 0.0.4",
                         (unsigned long long)given->id);
    const size_t count = given->n_data_dependencies + given->n_control_dependencies;
    if (number == CHAKRA_MAX_NODES || (size_t)self->dependencies.count + count > MAX_DEPENDENCIES)
        return BAD_INPUT(why, "more than %d nodes, or %d dependencies", CHAKRA_MAX_NODES, MAX_DEPENDENCIES);
    (void)LIST_PUSH(self->scratch, &self->nodes,
                    (listed_node){node, given->id, number, stream_of(self, given, node.kind)});
    for (size_t i = 0; i < count; i++) {
        const bool is_control = i >= given->n_data_dependencies;
        (void)LIST_PUSH(self->scratch, &self->dependencies,
                        (listed_dependency){is_control
                                                ? given->control_dependencies[i - given->n_data_dependencies]
                                                : given->data_dependencies[i],
                                            number, is_control});
    }
    return self->scratch->exhausted || !node.group ? OUT_OF_MEMORY(why) : STATUS_OK;
}

/* Passes a message's length, which is a varint. False if the file ends too soon. */
static bool pass_length(const uint8_t **at, const uint8_t *end, size_t *length)
{
    *length = 0;
    for (unsigned shift = 0; *at < end && shift < 35; shift += 7) {
        *length |= (size_t)(**at & 0x7F) << shift;
        if (*(*at)++ < 0x80)
            return *length <= (size_t)(end - *at);
    }
    return false;
}

static status read_nodes(rank_reader *self, const text_file *file, message *why)
{
    const uint8_t *const start = (const uint8_t *)file->binary.bytes, *const end =
                                                                          start + file->binary.length;
    size_t length;
    for (const uint8_t *at = start; at < end; at += length) {
        const bool is_metadata = at == start;
        if (!pass_length(&at, end, &length))
            return BAD_INPUT(why, "it is cut short after %d nodes", self->nodes.count);
        if (is_metadata)
            continue;
        Chakra__Node *node = chakra__node__unpack(NULL, length, at);
        if (!node)
            return BAD_INPUT(why, "what follows %d nodes is no node of Chakra's schema 0.0.4",
                             self->nodes.count);
        const status code = take_node(self, node, why);
        chakra__node__free_unpacked(node, NULL);
        TRY(code);
    }
    return self->nodes.count > 0 ? STATUS_OK : BAD_INPUT(why, "it has no nodes");
}

/* ---- Their order ---- */

static int by_id(const void *a, const void *b)
{
    const uint64_t own = ((const listed_node *)a)->id, other = ((const listed_node *)b)->id;
    return (own > other) - (own < other);
}

/* In a trace of PyTorch, which has nodes on the CPU, a control dependency is a caller and no predecessor.
 * Nodes that a converter has dropped are no longer waited for. */
static status order_nodes(const rank_reader *self, ordering *order, message *why)
{
    const size_t count = (size_t)self->nodes.count;
    listed_node *sorted = ARENA_NEW(self->scratch, listed_node, count);
    dependency *edges = ARENA_NEW(self->scratch, dependency, self->dependencies.count);
    int edge_count = 0;
    if (!sorted || !edges)
        return OUT_OF_MEMORY(why);
    qsort(memcpy(sorted, self->nodes.items, count * sizeof *sorted), count, sizeof *sorted, by_id);
    for (size_t i = 1; i < count; i++)
        if (sorted[i].id == sorted[i - 1].id)
            return BAD_INPUT(why, "two nodes have the id %llu", (unsigned long long)sorted[i].id);
    for (const listed_dependency *each = self->dependencies.items; each < LIST_END(&self->dependencies);
         each++) {
        const listed_node *earlier =
            bsearch(&(listed_node){.id = each->earlier_id}, sorted, count, sizeof *sorted, by_id);
        if (earlier && !(each->is_control && self->has_cpu_nodes))
            edges[edge_count++] = (dependency){earlier->number, each->later};
    }
    TRY(ordering_build(self->nodes.count, edges, edge_count, self->scratch, order, why));
    return order->in_cycle < 0 ? STATUS_OK
                               : BAD_INPUT(why, "node %llu waits for itself",
                                           (unsigned long long)self->nodes.items[order->in_cycle].id);
}

static status add_rank(const rank_reader *self, int rank, chakra_trace *trace, message *why)
{
    arena *memory = self->found->noticed.memory;
    int *places = ARENA_NEW(self->scratch, int, self->nodes.count),
        latest[MAX_STREAMS] = {0}; /* 1 + a place */
    ordering order;
    if (!places)
        return OUT_OF_MEMORY(why);
    if (trace->nodes.count + self->nodes.count > CHAKRA_MAX_NODES ||
        trace->dependencies.count + self->dependencies.count > MAX_DEPENDENCIES)
        return BAD_INPUT(why, "the ranks have more than %d nodes, or %d dependencies, in all",
                         CHAKRA_MAX_NODES, MAX_DEPENDENCIES);
    TRY(order_nodes(self, &order, why));
    for (int i = 0; i < self->nodes.count; i++)
        places[order.order[i]] = trace->nodes.count + i;
    for (const int *number = order.order; number < order.order + self->nodes.count; number++) {
        listed_node own = self->nodes.items[*number];
        own.node.rank = rank;
        (void)LIST_PUSH(memory, &trace->nodes, own.node);
        for (int f = order.first_follower[*number]; f < order.first_follower[*number + 1]; f++)
            (void)LIST_PUSH(memory, &trace->dependencies,
                            (dependency){places[*number], places[order.followers[f]]});
        if (own.stream != NO_STREAM && latest[own.stream] > 0)
            (void)LIST_PUSH(memory, &trace->dependencies,
                            (dependency){latest[own.stream] - 1, places[*number]});
        if (own.stream != NO_STREAM)
            latest[own.stream] = 1 + places[*number];
    }
    return memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

status chakra_read(const text_file *file, int rank, reading *found, chakra_trace *trace, message *why)
{
    arena scratch = {0};
    rank_reader self = {found, .scratch = &scratch};
    const int first = trace->nodes.count;
    status code = read_nodes(&self, file, why);
    if (code == STATUS_OK)
        code = add_rank(&self, rank, trace, why);
    arena_release(&scratch);
    TRY(in_file(code, file->path, why));

    int compute_count = 0, timed_count = 0;
    for (const chakra_node *each = trace->nodes.items; first == 0 && each < LIST_END(&trace->nodes); each++) {
        compute_count += each->kind == CHAKRA_COMPUTE;
        timed_count += each->duration_s > 0;
    }
    if (compute_count > 0 && timed_count == 0)
        warnings_note(&found->noticed,
                      "%s: none of its %d compute nodes has a duration, so they take no time", file->path,
                      compute_count);
    if (self.unsimulated_count > 0 && first == 0)
        warnings_note(
            &found->noticed,
            "%s: %d collectives have no size, or are gathers, scatters or barriers; their time counts as compute",
            file->path, self.unsimulated_count);
    return STATUS_OK;
}

static status describe(const text_file *file, reading *found, message *why)
{
    chakra_trace trace = {0};
    double counts[CHAKRA_RECEIVE + 1] = {0}, bytes = 0, compute_s = 0;
    TRY(chakra_read(file, 0, found, &trace, why));
    for (const chakra_node *each = trace.nodes.items; each < LIST_END(&trace.nodes); each++) {
        counts[each->kind]++;
        bytes += each->kind == CHAKRA_RECEIVE ? 0 : each->bytes;
        compute_s += each->duration_s;
    }
    reading_number(found, "nodes", UNIT_COUNT, trace.nodes.count);
    reading_number(found, "collectives", UNIT_COUNT, counts[CHAKRA_COLLECTIVE]);
    reading_number(found, "sends", UNIT_COUNT, counts[CHAKRA_SEND]);
    reading_number(found, "receives", UNIT_COUNT, counts[CHAKRA_RECEIVE]);
    reading_number(found, "total_bytes", UNIT_BYTES, bytes);
    reading_number(found, "compute_time_us", UNIT_TIME, compute_s * 1e6);
    return STATUS_OK;
}

static bool recognises(const text_file *file)
{
    return file->binary.length > 0;
}

const file_format chakra_format = {"chakra", "a Chakra execution trace", ROLE_SCRIPT, recognises, describe};
