#include "models/readers/layers/pipedream.h"

#include "common/units.h"
#include "models/parsing/ordering.h"
#include "models/readers/layers/profile.h"

#include <stdlib.h>
#include <string.h>

static const char SEPARATOR[] = " -- ";

typedef struct {
    const char *name;
    int line;
    layer cost;
} graph_node;

typedef struct {
    const char *from, *to;
    int line;
} graph_edge;

typedef struct {
    const char *path;
    arena *memory;
    LIST_OF(graph_node) nodes;
    LIST_OF(graph_edge) edges;
    double loading_s;
} graph;

static bool recognises(const text_file *file)
{
    return strstr(file->text, " -- forward_compute_time=") != NULL;
}

static status read_field(const char *fields, const char *name, double high, double *value, message *why)
{
    const char *found = strstr(fields, name);
    if (!found || found[strlen(name)] != '=')
        return BAD_INPUT(why, "expected %s=NUMBER", name);
    found += strlen(name) + 1;
    char number[48];
    text_format(number, sizeof number, "%.*s", (int)lesser((double)strcspn(found, ","), sizeof number - 1),
                found);
    if (units_parse_within(number, UNIT_NUMBER, 0, high, value, why) == STATUS_OK)
        return STATUS_OK;
    message_prepend(why, "%s: ", name);
    return STATUS_BAD_INPUT;
}

static status read_cost(graph *model, const char *description, const char *fields, layer *cost, message *why)
{
    TRY(read_field(fields, "forward_compute_time", LAYER_MAX_S * 1e3, &cost->forward_s, why));
    TRY(read_field(fields, "backward_compute_time", LAYER_MAX_S * 1e3, &cost->backward_s, why));
    TRY(read_field(fields, "parameter_size", LAYER_MAX_BYTES, &cost->gradient_bytes, why));
    /* An Input node's time is data loading, which runs beside the GPU. */
    const bool is_input = strncmp(description, "Input", strlen("Input")) == 0;
    model->loading_s += is_input ? cost->forward_s / 1e3 : 0;
    cost->forward_s = is_input ? 0 : cost->forward_s / 1e3;
    cost->backward_s /= 1e3;
    return STATUS_OK;
}

static status read_line(graph *model, const line_cursor *cursor, message *why)
{
    char *text = arena_copy_text(model->memory, cursor->start, cursor->length);
    if (!text)
        return OUT_OF_MEMORY(why);
    text += strspn(text, " \t");
    if (*text == '\0' || *text == '#')
        return STATUS_OK;
    char *second = strstr(text, SEPARATOR);
    if (!second)
        return BAD_INPUT(why, "expected 'NODE -- DESCRIPTION -- TIMES AND SIZES' or 'NODE -- NODE'");
    *second = '\0';
    second += strlen(SEPARATOR);

    const char *fields = strstr(second, SEPARATOR);
    if (!fields) {
        second[strcspn(second, " \t")] = '\0';
        const graph_edge edge = {text, second, cursor->number};
        return LIST_PUSH(model->memory, &model->edges, edge) ? STATUS_OK : OUT_OF_MEMORY(why);
    }
    graph_node node = {.name = text, .line = cursor->number};
    TRY(read_cost(model, second, fields, &node.cost, why));
    return LIST_PUSH(model->memory, &model->nodes, node) ? STATUS_OK : OUT_OF_MEMORY(why);
}

/* Where branches leave the order open, node9 runs before node10: the profiler numbers nodes as they run. */
static int compare_nodes(const void *a, const void *b)
{
    return strverscmp(((const graph_node *)a)->name, ((const graph_node *)b)->name);
}

static status order_nodes(graph *model, ordering *order, message *why)
{
    const int count = model->nodes.count;
    graph_node *nodes = model->nodes.items;
    named_item *names = ARENA_NEW(model->memory, named_item, count);
    dependency *edges = ARENA_NEW(model->memory, dependency, model->edges.count);
    if (!names || !edges)
        return OUT_OF_MEMORY(why);
    qsort(nodes, (size_t)count, sizeof *nodes, compare_nodes);
    for (int n = 0; n < count; n++)
        names[n] = (named_item){nodes[n].name, n};
    const named_item *twin = named_items_sort(names, count);
    if (twin)
        return BAD_LINE(model->path, nodes[twin->number].line, why, "'%.80s' is described twice", twin->name);

    for (int e = 0; e < model->edges.count; e++) {
        const graph_edge *edge = &model->edges.items[e];
        edges[e] = (dependency){named_items_find(names, count, edge->from),
                                named_items_find(names, count, edge->to)};
        if (edges[e].earlier < 0 || edges[e].later < 0)
            return BAD_LINE(model->path, edge->line, why, "no line describes the node '%.80s'",
                            edges[e].earlier < 0 ? edge->from : edge->to);
    }
    TRY(ordering_build(count, edges, model->edges.count, model->memory, order, why));
    if (order->in_cycle >= 0)
        return BAD_LINE(model->path, nodes[order->in_cycle].line, why,
                        "the edges lead from '%.80s' back to itself", nodes[order->in_cycle].name);
    return STATUS_OK;
}

status pipedream_read(const text_file *file, reading *found, layer_list *layers, message *why)
{
    arena *memory = found->noticed.memory;
    graph model = {.path = file->path, .memory = memory};
    for (line_cursor cursor = lines_of(file); lines_next(&cursor);)
        TRY(at_line(read_line(&model, &cursor, why), file->path, cursor.number, why));
    if (model.nodes.count == 0)
        return BAD_LINE(file->path, 1, why, "the profile describes no node");
    ordering order;
    TRY(order_nodes(&model, &order, why));
    for (int i = 0; i < model.nodes.count; i++)
        if (!LIST_PUSH(memory, layers, model.nodes.items[order.order[i]].cost))
            return OUT_OF_MEMORY(why);
    reading_number(found, "edges", UNIT_COUNT, model.edges.count);
    reading_number(found, "ignored_data_loading_us", UNIT_TIME, 1e6 * model.loading_s);
    return STATUS_OK;
}

static status describe(const text_file *file, reading *found, message *why)
{
    layer_list layers = {0};
    TRY(pipedream_read(file, found, &layers, why));
    layers_describe(&layers, found);
    return STATUS_OK;
}

const file_format pipedream_format = {"pipedream", "a PipeDream profile", ROLE_LAYERS, recognises, describe};
