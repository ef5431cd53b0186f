#include "models/readers/recorded/chakra_join.h"

#include "models/collectives/sends.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const chakra_node *node;
    int source, target; /* of a message. If all ranks do alike, 0 and the distance between them */
} meeting;

typedef struct {
    const chakra_trace *trace;
    int gpus;
    bool all_do_alike;
    job_site site;
    task_graph *graph;
    int *task_of; /* [nodes] */
    LIST_OF(dependency) dependencies;
} joiner;

static int number_of(const joiner *self, const meeting *each)
{
    return (int)(each->node - self->trace->nodes.items);
}

static status site_of(const joiner *self, int count, job_site *site, int **ranks, message *why)
{
    *site = self->site;
    site->gpus = *ranks = ARENA_NEW(site->memory, int, count);
    return *ranks ? STATUS_OK : OUT_OF_MEMORY(why);
}

/* ---- Collectives ---- */

static status run_in_group(joiner *self, const job_site *site, int size, collective **built,
                           const meeting *call, message *why)
{
    const collective_kind kind = call->node->collective;
    if (!built[kind]) {
        built[kind] = ARENA_NEW(site->memory, collective, 1);
        TRY(built[kind] ? collective_build(site, kind, (rank_groups){0, size, 1, size}, built[kind], why)
                        : OUT_OF_MEMORY(why));
    }
    /* An all-gather's size is one rank's share, as ASTRA-sim takes it. */
    self->graph->tasks[number_of(self, call)] =
        (graph_task){.runs = built[kind], .bytes = call->node->bytes * (kind == ALL_GATHER ? size : 1)};
    return STATUS_OK;
}

/* The calls are rank by rank. */
static status join_group(joiner *self, const meeting *calls, int count, message *why)
{
    collective *built[COLLECTIVE_KINDS] = {0};
    job_site site;
    int each_has = 0, *ranks;
    while (each_has < count && calls[each_has].node->rank == calls->node->rank)
        each_has++;
    const int size = self->all_do_alike
                         ? self->gpus
                         : (count + each_has - 1) / each_has; // NOLINT(clang-analyzer-core.DivideZero)
    TRY(site_of(self, size, &site, &ranks, why));
    for (int i = 0; i < count; i++) {
        const chakra_node *own = calls[i].node, *first = calls[i % each_has].node;
        const bool starts_rank = i == 0 || own->rank != calls[i - 1].node->rank;
        if (count % each_has != 0 || starts_rank != (i % each_has == 0) ||
            own->collective != first->collective)
            return BAD_INPUT(
                why,
                "the ranks of process group '%s' do not all call the %d collectives that rank %d calls, in its order",
                own->group, each_has, first->rank);
        ranks[i / each_has] = own->rank;
        self->task_of[number_of(self, &calls[i])] = number_of(self, &calls[i % each_has]);
    }
    for (int rank = 0; self->all_do_alike && rank < size; rank++)
        ranks[rank] = rank;
    for (int i = 0; i < each_has; i++)
        TRY(run_in_group(self, &site, size, built, &calls[i], why));
    return STATUS_OK;
}

/* ---- Messages ---- */

static status build_shift(const joiner *self, const meeting *between, collective **shift, message *why)
{
    const int senders = self->all_do_alike ? self->gpus : 1;
    job_site site;
    int *ranks;
    TRY(site_of(self, 2 * senders, &site, &ranks, why));
    for (int i = 0; i < senders; i++) {
        ranks[i] = between->source + i;
        ranks[senders + i] = (between->target + i) % self->gpus;
    }
    *shift = ARENA_NEW(site.memory, collective, 1);
    return *shift ? collective_shift(&site, 0, senders, senders, (int)greater(senders, 2), *shift, why)
                  : OUT_OF_MEMORY(why);
}

/* Between two ranks; the sends come first, and both by their tags. */
static status join_messages(joiner *self, const meeting *ends, int count, message *why)
{
    const meeting *receives = ends + count / 2;
    collective *shift;
    for (int i = 0; i < (count + 1) / 2; i++)
        if (count % 2 != 0 || ends[i].node->kind != CHAKRA_SEND || receives[i].node->kind != CHAKRA_RECEIVE ||
            ends[i].node->tag != receives[i].node->tag)
            return self->all_do_alike
                       ? BAD_INPUT(
                             why,
                             "if each of %d GPUs does as this rank does, sends and receives do not pair up; put every rank's file beside it, or say gpus",
                             self->gpus)
                       : BAD_INPUT(why, "what rank %d sends to rank %d is not what that receives",
                                   ends->source, ends->target);
    TRY(build_shift(self, ends, &shift, why));
    for (int i = 0; i < count / 2; i++) {
        self->graph->tasks[number_of(self, &ends[i])] =
            (graph_task){.runs = shift, .bytes = ends[i].node->bytes};
        if (!LIST_PUSH(self->site.memory, &self->dependencies,
                       (dependency){number_of(self, &ends[i]), number_of(self, &receives[i])}))
            return OUT_OF_MEMORY(why);
    }
    return STATUS_OK;
}

/* ---- All ---- */

static int by_place(const meeting *a, const meeting *b)
{
    const int kinds = (a->node->kind == CHAKRA_COLLECTIVE) - (b->node->kind == CHAKRA_COLLECTIVE);
    return kinds != 0               ? kinds
           : a->source != b->source ? a->source - b->source
           : a->target != b->target ? a->target - b->target
                                    : strcmp(a->node->group, b->node->group);
}

static int by_place_and_order(const void *a, const void *b)
{
    const chakra_node *own = ((const meeting *)a)->node, *other = ((const meeting *)b)->node;
    const int order = by_place(a, b), tags = own->kind == CHAKRA_COLLECTIVE ? 0 : own->tag - other->tag;
    return order != 0                 ? order
           : own->kind != other->kind ? (int)own->kind - (int)other->kind
           : tags != 0                ? tags
                                      : (int)(own - other);
}

static status list_meetings(const joiner *self, meeting *meetings, int *count, message *why)
{
    const char *group = NULL;
    for (const chakra_node *node = self->trace->nodes.items; node < LIST_END(&self->trace->nodes); node++) {
        const bool is_send = node->kind == CHAKRA_SEND;
        meeting found = {node, is_send ? node->rank : node->peer, is_send ? node->peer : node->rank};
        if (node->kind == CHAKRA_COLLECTIVE && self->all_do_alike && group && strcmp(group, node->group) != 0)
            return BAD_INPUT(
                why,
                "it has several process groups, and does not say who is in each; put every rank's file beside it");
        if (node->kind >= CHAKRA_SEND && (node->peer >= self->gpus || node->rank >= self->gpus))
            return BAD_INPUT(why, "rank %d exchanges messages with rank %d, and the job has %d GPUs",
                             node->rank, node->peer, self->gpus);
        if (node->kind == CHAKRA_COLLECTIVE) {
            group = node->group;
            found = (meeting){.node = node};
        } else if (self->all_do_alike) {
            found = (meeting){node, 0, (found.target - found.source + self->gpus) % self->gpus};
        }
        if (node->kind != CHAKRA_COMPUTE)
            meetings[(*count)++] = found;
    }
    qsort(meetings, (size_t)*count, sizeof *meetings, by_place_and_order);
    return STATUS_OK;
}

status chakra_join(const chakra_trace *trace, int rank_count, int gpus, const job_site *site,
                   task_graph *graph, message *why)
{
    const int count = trace->nodes.count;
    joiner self = {trace, gpus,  gpus > rank_count,
                   *site, graph, .task_of = ARENA_NEW(site->memory, int, count)};
    meeting *meetings = ARENA_NEW(site->memory, meeting, count);
    int meeting_count = 0;
    *graph = (task_graph){.count = count, .tasks = ARENA_NEW(site->memory, graph_task, count)};
    if (site->memory->exhausted)
        return OUT_OF_MEMORY(why);
    for (int n = 0; n < count; n++) {
        const chakra_node *node = &trace->nodes.items[n];
        graph->tasks[n] =
            (graph_task){.compute_s = node->duration_s, .worker = self.all_do_alike ? 0 : node->rank};
        self.task_of[n] = n;
    }
    TRY(list_meetings(&self, meetings, &meeting_count, why));
    for (int first = 0, next = 1; first < meeting_count; first = next) {
        while (next < meeting_count && by_place(&meetings[first], &meetings[next]) == 0)
            next++;
        TRY((meetings[first].node->kind == CHAKRA_COLLECTIVE ? join_group : join_messages)(
            &self, meetings + first, next - first, why));
    }
    for (const dependency *each = trace->dependencies.items; each < LIST_END(&trace->dependencies); each++)
        if (!LIST_PUSH(site->memory, &self.dependencies,
                       (dependency){self.task_of[each->earlier], self.task_of[each->later]}))
            return OUT_OF_MEMORY(why);
    TRY(ordering_build(count, self.dependencies.items, self.dependencies.count, site->memory, &graph->order,
                       why));
    return graph->order.in_cycle < 0
               ? STATUS_OK
               : BAD_INPUT(why, "the ranks wait for each other in a circle, rank %d among them",
                           trace->nodes.items[graph->order.in_cycle].rank);
}
