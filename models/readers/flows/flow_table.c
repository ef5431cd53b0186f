#include "models/readers/flows/flow_table.h"

#include "models/parsing/names.h"
#include "models/parsing/table.h"
#include "models/readers/reading.h"

#include <string.h>

enum { ID, SRC, DST, BYTES, DELAY_US, AFTER, PATH, URGENCY };
static const char *const columns[] = {"id",    "src",  "dst",     "bytes", "delay_us",
                                      "after", "path", "urgency", NULL};

static const char *const LIST_SEPARATORS = " \t,;";

enum { CYCLE_NAMES_SHOWN = 8 };

typedef struct {
    const char *id;
    char *after;
    int line;
} flow_row;

typedef struct {
    table_reader table;
    fabric *net;
    arena *memory;
    LIST_OF(flow_row) rows;
    LIST_OF(listed_flow) flows;
    LIST_OF(dependency) dependencies;
} flow_reader;

static status read_host(const flow_reader *reader, int column, int *host, message *why)
{
    const sim_network *network = &reader->net->network;
    double id;
    TRY(table_quantity(&reader->table, column, UNIT_COUNT, 0, network->node_count - 1, &id, why));
    *host = (int)id;
    if (network->nodes[*host].is_switch)
        return table_blame(BAD_INPUT(why, "node %d is a switch; expected a host", *host), &reader->table,
                           column, why);
    return STATUS_OK;
}

static status read_path(const flow_reader *reader, demand *wanted, message *why)
{
    int path[SIM_MAX_HOPS];
    char *state = NULL;
    for (char *word = strtok_r(table_cell(&reader->table, PATH), LIST_SEPARATORS, &state); word;
         word = strtok_r(NULL, LIST_SEPARATORS, &state)) {
        double id;
        TRY(units_parse_within(word, UNIT_COUNT, 0, reader->net->network.node_count - 1, &id, why));
        if (wanted->path_length == SIM_MAX_HOPS - 1)
            return BAD_INPUT(why, "expected at most %d switches", SIM_MAX_HOPS - 1);
        path[wanted->path_length++] = (int)id;
    }
    int *kept = ARENA_NEW(reader->memory, int, wanted->path_length);
    if (!kept)
        return OUT_OF_MEMORY(why);
    wanted->path = memcpy(kept, path, (size_t)wanted->path_length * sizeof *path);
    return STATUS_OK;
}

static status read_flow(flow_reader *reader, job *work, message *why)
{
    const table_reader *table = &reader->table;
    demand wanted = {0};
    double bytes, delay_us = 0, urgency = 0;
    TRY(read_host(reader, SRC, &wanted.source, why));
    TRY(read_host(reader, DST, &wanted.target, why));
    TRY(table_quantity(table, BYTES, UNIT_BYTES, 1, FLOW_MAX_BYTES, &bytes, why));
    if (*table_cell(table, DELAY_US))
        TRY(table_quantity(table, DELAY_US, UNIT_NUMBER, 0, 1e6 * FLOW_MAX_DELAY_S, &delay_us, why));
    if (*table_cell(table, URGENCY))
        TRY(table_quantity(table, URGENCY, UNIT_COUNT, 0, SIM_URGENCIES - 1, &urgency, why));
    TRY(table_blame(read_path(reader, &wanted, why), table, PATH, why));
    TRY(at_line(routing_prepare(reader->net, reader->memory, &wanted, why), table->file->path, table->line,
                why));

    char *id = table_cell(table, ID);
    if (!*id && (id = arena_take(reader->memory, 12, 1)) != NULL)
        text_format(id, 12, "%d", reader->rows.count);
    const listed_flow flow = {
        .bytes = bytes, .delay_ps = sim_from_seconds(delay_us / 1e6), .urgency = (int)urgency};
    if (!id ||
        !LIST_PUSH(reader->memory, &reader->rows, (flow_row){id, table_cell(table, AFTER), table->line}) ||
        !LIST_PUSH(reader->memory, &reader->flows, flow) ||
        !LIST_PUSH(reader->memory, &work->demands, wanted))
        return OUT_OF_MEMORY(why);
    return STATUS_OK;
}

static status link_flows(flow_reader *reader, message *why)
{
    const char *path = reader->table.file->path;
    const flow_row *rows = reader->rows.items;
    const int count = reader->rows.count;
    named_item *ids = ARENA_NEW(reader->memory, named_item, count);
    if (!ids)
        return OUT_OF_MEMORY(why);
    for (int f = 0; f < count; f++)
        ids[f] = (named_item){rows[f].id, f};
    const named_item *twin = named_items_sort(ids, count);
    if (twin)
        return BAD_LINE(path, rows[twin->number].line, why, "id: '%.80s' is taken by an earlier flow",
                        twin->name);

    for (int f = 0; f < count; f++) {
        char *state = NULL;
        for (char *id = strtok_r(rows[f].after, LIST_SEPARATORS, &state); id;
             id = strtok_r(NULL, LIST_SEPARATORS, &state)) {
            const int earlier = named_items_find(ids, count, id);
            if (earlier < 0)
                return BAD_LINE(path, rows[f].line, why, "after: no flow has the id '%.80s'", id);
            if (!LIST_PUSH(reader->memory, &reader->dependencies, (dependency){earlier, f}))
                return OUT_OF_MEMORY(why);
        }
    }
    return STATUS_OK;
}

static status refuse_cycle(const flow_reader *reader, const ordering *order, message *why)
{
    const flow_row *rows = reader->rows.items;
    int flow = order->in_cycle, shown = 0;
    message_set(why, "after: a dependency cycle, so these flows never start: %.40s", rows[flow].id);
    do {
        flow = order->blocker[flow];
        message_append(why, " waits for %.40s", rows[flow].id);
    } while (flow != order->in_cycle && ++shown < CYCLE_NAMES_SHOWN);
    if (flow != order->in_cycle)
        message_append(why, ", and so on");
    return at_line(STATUS_BAD_INPUT, reader->table.file->path, rows[order->in_cycle].line, why);
}

static status open_table(table_reader *table, const text_file *file, arena *memory, warnings *noticed,
                         message *why)
{
    TRY(table_open(table, file, columns, memory, noticed, why));
    for (int column = SRC; column <= BYTES; column++)
        TRY(table_require(table, column, why));
    return STATUS_OK;
}

status flow_table_read(const text_file *file, fabric *net, arena *memory, warnings *noticed, job *work,
                       message *why)
{
    flow_reader reader = {.net = net, .memory = memory};
    TRY(open_table(&reader.table, file, memory, noticed, why));
    for (bool found = true; found;) {
        TRY(table_next_row(&reader.table, &found, why));
        if (found)
            TRY(read_flow(&reader, work, why));
    }
    if (reader.rows.count == 0)
        return BAD_LINE(file->path, reader.table.line, why,
                        "the table has no rows; expected at least one flow");

    ordering order;
    TRY(link_flows(&reader, why));
    TRY(ordering_build(reader.rows.count, reader.dependencies.items, reader.dependencies.count, memory,
                       &order, why));
    if (order.in_cycle >= 0)
        return refuse_cycle(&reader, &order, why);
    return flow_list_compile(reader.flows.items, reader.flows.count, &order, memory, work, why);
}

static bool recognises(const text_file *file)
{
    return table_recognises(file, KEYS("src", "dst", "bytes"));
}

/* Hosts and paths can be checked only against a fabric. */
static status describe(const text_file *file, reading *found, message *why)
{
    table_reader table;
    double count = 0, total_bytes = 0, bytes;
    TRY(open_table(&table, file, found->noticed.memory, &found->noticed, why));
    for (bool has_row = true; has_row;) {
        TRY(table_next_row(&table, &has_row, why));
        if (!has_row)
            continue;
        TRY(table_quantity(&table, BYTES, UNIT_BYTES, 1, FLOW_MAX_BYTES, &bytes, why));
        count++;
        total_bytes += bytes;
    }
    reading_number(found, "flows", UNIT_COUNT, count);
    reading_number(found, "total_bytes", UNIT_BYTES, total_bytes);
    return STATUS_OK;
}

const file_format flow_table_format = {"flow-table", "a CSV table of flows", ROLE_FLOWS, recognises,
                                       describe};
