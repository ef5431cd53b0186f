#include "models/readers/recorded/text_workload.h"

#include "models/parsing/names.h"
#include "models/parsing/words.h"
#include "models/readers/recorded/text_rows.h"
#include "models/readers/recorded/text_script.h"

#include <string.h>

enum { ROW_WORDS = 12, FIRST_PART_AT = 2, UPDATE_AT = 11, MAX_ROWS = MAX_SCRIPT_STEPS / PASS_COUNT };
static const double MAX_NS = 1e12, MAX_BYTES = 1e13;

static const char *const policies[] = {"DATA",
                                       "MICRO",
                                       "MODEL",
                                       "HYBRID_TRANSFORMER",
                                       "HYBRID_TRANSFORMER_FWD_IN_BCKWD",
                                       "HYBRID_DATA_MODEL",
                                       "HYBRID_MODEL_DATA",
                                       "HYBRID_DLRM",
                                       "HYBRID_CUSTOMIZED",
                                       NULL};

/* In the order of collective_kind. */
static const char *const operations[] = {"ALLREDUCE", "ALLGATHER", "REDUCESCATTER", "ALLTOALL", "BROADCAST",
                                         "NONE",      NULL};

typedef struct {
    word_line line;
    text_workload *read;
    reading *found;
    bool has_simai_marks;
    int broadcast_count, all_gather_count;
    double compute_ns, bytes[PASS_COUNT];
} workload_reader;

static bool recognises(const text_file *file)
{
    word_line line;
    words_open(&line, file);
    return words_next(&line, false) && names_find(policies, line.of[0]) >= 0 && words_next(&line, false) &&
           word_is_number(line.of[0]);
}

/* Moves `at` to the key's value, which may also follow its colon at once. */
static status read_header_key(workload_reader *reader, int *at, message *why)
{
    enum { TENSOR, EXPERT, PIPELINE, GPUS, VIRTUAL, ACCUMULATION, PIPELINE_BYTES, CHECKPOINTS, INITIATES };
    word_line *line = &reader->line;
    char *key = line->of[*at], *colon = strchrnul(key, ':');
    if (*colon && colon[1])
        line->of[*at] = colon + 1;
    else
        ++*at;
    *colon = '\0';
    const int index = names_find(KEYS("model_parallel_NPU_group", "ep", "pp", "all_gpus", "vpp", "ga",
                                      "pp_comm", "checkpoints", "checkpoint_initiates"),
                                 key);
    int *const sizes[] = {&reader->read->tensor, &reader->read->expert, &reader->read->pipeline,
                          &reader->read->gpus};
    reader->has_simai_marks |= index >= EXPERT && index <= PIPELINE_BYTES;
    if (index >= TENSOR && index <= GPUS)
        return words_count(line, *at, key, 1, FABRIC_MAX_NODES, sizes[index], why);
    if (index < 0)
        warnings_note(&reader->found->noticed, "%s: the header's '%.40s' is ignored", line->path, key);
    if (index == CHECKPOINTS && *at < line->count && strcmp(line->of[*at], "0") != 0)
        warnings_note(&reader->found->noticed, "%s: checkpoints are ignored, so nothing is computed twice",
                      line->path);
    return STATUS_OK;
}

static status read_header(workload_reader *reader, message *why)
{
    word_line *line = &reader->line;
    int policy;
    if (!words_next(line, false))
        return BAD_LINE(line->path, 1, why, "the file is empty");
    TRY(at_line(names_choose(policies, line->of[0], "policy", &policy, why), line->path, line->cursor.number,
                why));
    *reader->read = (text_workload){.policy = (row_policy)policy, .tensor = 1, .expert = 1, .pipeline = 1};
    for (int at = 1; at < line->count; at++)
        if (!word_is_number(line->of[at]))
            TRY(read_header_key(reader, &at, why));
    return STATUS_OK;
}

static bool cut_suffix(char *word, const char *suffix)
{
    const size_t length = strlen(word), cut = strlen(suffix);
    const bool has_it = length > cut && strcasecmp(word + length - cut, suffix) == 0;
    if (has_it)
        word[length - cut] = '\0';
    return has_it;
}

static status read_part(workload_reader *reader, row_pass pass, row_part *part, message *why)
{
    const word_line *line = &reader->line;
    const int at = FIRST_PART_AT + 3 * (int)pass;
    char *word = line->of[at + 1];
    int operation;
    part->group = cut_suffix(word, "_DP_EP") ? GROUP_SAME_EXPERTS
                  : cut_suffix(word, "_EP")  ? GROUP_EXPERTS
                                             : GROUP_BY_COLUMN;
    TRY(at_line(names_choose(operations, word, "operation", &operation, why), line->path, line->cursor.number,
                why));
    TRY(words_quantity(line, at, "a time in nanoseconds", UNIT_NUMBER, 0, MAX_NS, &part->compute_ns, why));
    TRY(words_quantity(line, at + 2, "a size in bytes", UNIT_COUNT, 0, MAX_BYTES, &part->bytes, why));
    reader->compute_ns += part->compute_ns;
    reader->bytes[pass] += operation <= BROADCAST ? part->bytes : 0;
    reader->has_simai_marks |= part->group != GROUP_BY_COLUMN;
    reader->broadcast_count += operation == BROADCAST;
    reader->all_gather_count += operation == ALL_GATHER && part->bytes > 0;
    part->kind = operation < BROADCAST ? (collective_kind)operation : ALL_REDUCE;
    part->bytes = operation < BROADCAST ? part->bytes : 0;
    return STATUS_OK;
}

static status read_row(workload_reader *reader, message *why)
{
    const word_line *line = &reader->line;
    const bool has_policy = reader->read->policy == POLICY_CUSTOMIZED;
    if (line->count < ROW_WORDS + has_policy)
        return BAD_WORDS(line, why, "expected %d fields, found %d", ROW_WORDS + has_policy, line->count);
    workload_row row = {0};
    int policy = (int)reader->read->policy;
    for (row_pass pass = FORWARD; pass < PASS_COUNT; pass++)
        TRY(read_part(reader, pass, &row.parts[pass], why));
    TRY(words_quantity(line, UPDATE_AT, "the update time", UNIT_NUMBER, 0, MAX_NS, &row.update_ns, why));
    if (has_policy)
        TRY(at_line(names_choose(policies, line->of[ROW_WORDS], "policy", &policy, why), line->path,
                    line->cursor.number, why));
    row.policy = (row_policy)policy;
    return LIST_PUSH(reader->found->noticed.memory, &reader->read->rows, row) ? STATUS_OK
                                                                              : OUT_OF_MEMORY(why);
}

static status read_rows(workload_reader *reader, message *why)
{
    word_line *line = &reader->line;
    int declared, held = 0;
    (void)words_next(line, false);
    TRY(words_count(line, 0, "the number of rows", 1, MAX_ROWS, &declared, why));
    for (; words_next(line, false) && line->count > 2 && word_is_number(line->of[1]); held++)
        if (held < declared)
            TRY(read_row(reader, why));
    const int first_unread = line->count > 0 ? line->cursor.number : 0;
    while (held < declared && words_next(line, false))
        if (line->count >= ROW_WORDS && word_is_number(line->of[1]))
            return BAD_LINE(line->path, first_unread, why,
                            "expected a row of %d fields, the second of them -1", ROW_WORDS);
    if (held == 0)
        return BAD_WORDS(line, why, "the second line declares %d rows, and the file holds 0", declared);
    if (held != declared)
        warnings_note(&reader->found->noticed,
                      "%s: the second line declares %d rows, and the file holds %d; the first %d are used",
                      line->path, declared, held, reader->read->rows.count);
    if (first_unread > 0)
        warnings_note(&reader->found->noticed, "%s:%d: the text after the rows is ignored", line->path,
                      first_unread);
    reading_number(reader->found, "rows", UNIT_COUNT, reader->read->rows.count);
    reading_number(reader->found, "rows_declared", UNIT_COUNT, declared);
    return STATUS_OK;
}

/* SimAI uses only two of the policies, and only SimAI has the newer keys and the expert groups. */
static status tell_dialect(workload_reader *reader, message *why)
{
    text_workload *read = reader->read;
    read->speaks = reader->found->hints.speaks;
    if (read->speaks > DIALECT_ASTRA)
        return BAD_INPUT(why, "%s is a text workload; expected the dialect simai or astra-sim",
                         reader->line.path);
    if (read->speaks == DIALECT_UNKNOWN &&
        (reader->has_simai_marks || (read->policy != POLICY_MICRO && read->policy != POLICY_RECOMPUTING)))
        read->speaks = reader->has_simai_marks ? DIALECT_SIMAI : DIALECT_ASTRA;
    if (read->speaks == DIALECT_UNKNOWN && reader->all_gather_count > 0)
        message_set(
            &reader->found->obstacle,
            "an all-gather's size is the gathered total in SimAI and AICB, and one rank's share in ASTRA-sim, and this file could be either; say which with dialect: simai or dialect: astra-sim");
    return STATUS_OK;
}

static void sum_up(const workload_reader *reader)
{
    static const char *const totals[] = {"forward_bytes", "input_gradient_bytes", "weight_gradient_bytes"};
    const text_workload *read = reader->read;
    reading *found = reader->found;
    reading_text(found, "policy", "%s", policies[read->policy]);
    reading_text(found, "dialect", "%s",
                 read->speaks ? dialect_names[read->speaks - 1] : "simai or astra-sim");
    if (read->policy == POLICY_TRANSFORMER || read->policy == POLICY_RECOMPUTING)
        reading_number(found, "tensor", UNIT_COUNT, read->tensor);
    if (read->gpus > 0) {
        reading_number(found, "expert", UNIT_COUNT, read->expert);
        reading_number(found, "pipeline", UNIT_COUNT, read->pipeline);
        reading_number(found, "gpus", UNIT_COUNT, read->gpus);
    }
    reading_number(found, "compute_time_us", UNIT_TIME, reader->compute_ns / 1e3);
    for (row_pass pass = FORWARD; pass < PASS_COUNT; pass++)
        reading_number(found, totals[pass], UNIT_BYTES, reader->bytes[pass]);

    const char *path = reader->line.path;
    if (reader->broadcast_count > 0)
        warnings_note(&found->noticed, "%s: BROADCAST is skipped, as in SimAI; the file has %d", path,
                      reader->broadcast_count);
    if (read->pipeline > 1)
        warnings_note(
            &found->noticed,
            "%s: all %d stages run the rows at once; the pipeline's sends and idle time are not in them, and are left out",
            path, read->pipeline);
    if (read->policy == POLICY_MICRO && read->rows.count > 1)
        warnings_note(&found->noticed, "%s: all %d rows are run, where SimAI runs only the first", path,
                      read->rows.count);
    if (read->policy == POLICY_DLRM)
        warnings_note(&found->noticed, "%s: the first row's exchange does not overlap the bottom MLP here",
                      path);
}

status text_workload_read(const text_file *file, const script_frame *frame, reading *found, script *listed,
                          message *why)
{
    text_workload read = {0};
    workload_reader reader = {.read = &read, .found = found};
    words_open(&reader.line, file);
    TRY(read_header(&reader, why));
    TRY(read_rows(&reader, why));
    TRY(tell_dialect(&reader, why));
    sum_up(&reader);
    return frame && !*found->obstacle.text
               ? text_workload_script(&read, frame, file->path, found, listed, why)
               : STATUS_OK;
}

static status describe(const text_file *file, reading *found, message *why)
{
    return text_workload_read(file, NULL, found, NULL, why);
}

const file_format text_workload_format = {"text-workload", "a SimAI, AICB or ASTRA-sim 1.0 workload",
                                          ROLE_SCRIPT, recognises, describe};
