#include "models/readers/flows/ns3_flows.h"

#include "models/parsing/words.h"
#include "models/workloads/flow_list/flow_list.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_COLUMNS = 5, LARGEST_PORT = 65535 };

static bool is_record(const word_line *line)
{
    return words_leading_numbers(line) >= LEAST_COLUMNS;
}

static bool recognises(const text_file *file)
{
    word_line line;
    words_open(&line, file);
    if (!words_next(&line, false) || line.count != 1 || words_leading_numbers(&line) != 1)
        return false;
    return strcmp(line.of[0], "0") == 0 || (words_next(&line, false) && is_record(&line));
}

/* Leaves the line after the count. */
static status open_list(const text_file *file, word_line *line, int *declared, message *why)
{
    words_open(line, file);
    (void)words_next(line, false);
    return words_count(line, 0, "the number of flows", 0, INT32_MAX, declared, why);
}

/* Six columns are HPCC's if the fourth can be a port and the fifth a size, and ns3-rdma's if each flow stops
 * after it starts. */
static status tell_dialect(const text_file *file, reading *found, dialect *speaks, message *why)
{
    word_line line;
    int declared;
    bool may_be_hpcc = true, may_be_ns3_rdma = true;
    TRY(open_list(file, &line, &declared, why));
    *speaks = found->hints.speaks;
    if (*speaks == DIALECT_SIMAI || *speaks == DIALECT_ASTRA)
        return BAD_INPUT(why, "%s is a flow list; expected the dialect hpcc, ns3-rdma or conweave",
                         file->path);
    for (int row = 0;
         *speaks == DIALECT_UNKNOWN && row < declared && words_next(&line, false) && is_record(&line);
         row++) {
        if (words_leading_numbers(&line) == LEAST_COLUMNS) {
            *speaks = row == 0 ? DIALECT_CONWEAVE : *speaks;
            break;
        }
        may_be_hpcc &= strtod(line.of[3], NULL) <= LARGEST_PORT && !strchr(line.of[4], '.');
        may_be_ns3_rdma &= strtod(line.of[5], NULL) > strtod(line.of[4], NULL);
    }
    if (*speaks == DIALECT_UNKNOWN && (declared == 0 || may_be_hpcc != may_be_ns3_rdma))
        *speaks = may_be_hpcc ? DIALECT_HPCC : DIALECT_NS3_RDMA;
    if (*speaks == DIALECT_UNKNOWN)
        message_set(
            &found->obstacle,
            "a flow's size could be the fifth column, in bytes, or the fourth, in packets; say which with dialect: hpcc or dialect: ns3-rdma");
    return STATUS_OK;
}

static status read_flow(const word_line *line, dialect speaks, ns3_flow *flow, message *why)
{
    const int columns = speaks == DIALECT_CONWEAVE ? LEAST_COLUMNS : LEAST_COLUMNS + 1,
              size_at = speaks == DIALECT_HPCC ? 4 : 3;
    *flow = (ns3_flow){.line = line->cursor.number};
    if (speaks != DIALECT_UNKNOWN && words_leading_numbers(line) != columns)
        return BAD_WORDS(line, why, "expected %d numbers in the dialect %s, found %d", columns,
                         dialect_names[speaks - 1], words_leading_numbers(line));
    TRY(words_count(line, 0, "the source", 0, FABRIC_MAX_NODES, &flow->source, why));
    TRY(words_count(line, 1, "the destination", 0, FABRIC_MAX_NODES, &flow->target, why));
    if (speaks == DIALECT_UNKNOWN)
        return STATUS_OK;
    TRY(words_quantity(line, size_at, "the size", UNIT_COUNT, 1, FLOW_MAX_BYTES, &flow->size, why));
    return words_quantity(line, size_at + 1, "the start, in seconds", UNIT_NUMBER, 0, FLOW_MAX_DELAY_S,
                          &flow->start_s, why);
}

static void sum_up(const text_file *file, reading *found, ns3_flow_list *list)
{
    double first_s = INFINITY, total = 0;
    for (int f = 0; f < list->flows.count; f++) {
        first_s = lesser(first_s, list->flows.items[f].start_s);
        total += list->flows.items[f].size;
    }
    for (int f = 0; f < list->flows.count; f++)
        list->flows.items[f].start_s -= first_s;
    reading_number(found, "flows", UNIT_COUNT, list->flows.count);
    if (list->flows.count == 0)
        message_set(&found->obstacle, "it has no flows, so there is nothing to simulate");
    if (list->flows.count == 0 || list->speaks == DIALECT_UNKNOWN)
        return;
    reading_text(found, "dialect", "%s", dialect_names[list->speaks - 1]);
    reading_number(found, list->speaks == DIALECT_NS3_RDMA ? "total_packets" : "total_bytes",
                   list->speaks == DIALECT_NS3_RDMA ? UNIT_COUNT : UNIT_BYTES, total);
    reading_number(found, "first_start_us", UNIT_TIME, 1e6 * first_s);
    if (list->speaks == DIALECT_NS3_RDMA)
        warnings_note(&found->noticed, "%s: sizes are in packets, as in ns3-rdma, and stop times are ignored",
                      file->path);
}

status ns3_flows_read(const text_file *file, reading *found, ns3_flow_list *list, message *why)
{
    word_line line;
    int declared, held = 0;
    *list = (ns3_flow_list){0};
    TRY(tell_dialect(file, found, &list->speaks, why));
    TRY(open_list(file, &line, &declared, why));
    for (ns3_flow flow;
         words_next(&line, false) && words_leading_numbers(&line) > (held < declared ? 0 : LEAST_COLUMNS - 1);
         held++) {
        if (held >= declared)
            continue;
        TRY(read_flow(&line, list->speaks, &flow, why));
        if (!LIST_PUSH(found->noticed.memory, &list->flows, flow))
            return OUT_OF_MEMORY(why);
    }
    if (held < declared)
        return BAD_WORDS(&line, why, "the first line declares %d flows, and the file holds %d", declared,
                         held);
    if (held > declared)
        warnings_note(
            &found->noticed,
            "%s: the first line declares %d flows, and the file holds %d; as in ns-3, the rest are ignored",
            file->path, declared, held);
    if (line.count > 0)
        warnings_note(&found->noticed, "%s:%d: the text after the flows is ignored", file->path,
                      line.cursor.number);
    sum_up(file, found, list);
    return STATUS_OK;
}

static status describe(const text_file *file, reading *found, message *why)
{
    ns3_flow_list list;
    return ns3_flows_read(file, found, &list, why);
}

const file_format ns3_flows_format = {"ns3-flows", "an ns-3 flow list", ROLE_FLOWS, recognises, describe};
