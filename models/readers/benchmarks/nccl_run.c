/* From a run's ranks and rows to the collective, the GPUs and the groups that made them. */
#include "models/readers/benchmarks/nccl_run.h"

#include "models/parsing/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double PRINTED_ERROR = 0.005; /* of a bandwidth with two decimals */

double nccl_element_bytes(const char *type)
{
    const int index = names_find(KEYS("int8", "uint8", "f8e4m3", "f8e5m2", "fp8_e4m3", "fp8_e5m2", "half",
                                      "bfloat16", "int32", "uint32", "float", "int64", "uint64", "double"),
                                 type);
    return index < 0 ? 0 : index < 6 ? 1 : index < 8 ? 2 : index < 11 ? 4 : 8;
}

/* ---- Gathering ---- */

void run_begin(run_reader *reader)
{
    reader->run = (run_evidence){.log.groups = 1, .named_kind = -1, .bus_factor = {0, INFINITY}};
}

void run_name(run_reader *reader, const char *name)
{
    char bare[32];
    size_t length = 0;
    for (name = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
         *name && strncmp(name, "_perf", 5) != 0 && length + 1 < sizeof bare; name++)
        if (*name != '_')
            bare[length++] = *name;
    bare[length] = '\0';
    const int kind = names_find(
        KEYS("allreduce", "allgather", "reducescatter", "alltoall", "broadcast", "sendrecv", "reduce"), bare);
    if (kind >= 0)
        reader->run.named_kind = kind > SEND_RECEIVE ? BROADCAST : kind;
    else if (names_find(KEYS("gather", "scatter", "hypercube", "alltoallv", "allreducebias"), bare) >= 0)
        message_set(&reader->found->obstacle, "it is a test of %s, which is not simulated", bare);
}

void run_refuse_processor_time(run_reader *reader)
{
    message_set(&reader->found->obstacle,
                "it reports processor time; run the test again without --report_cputime");
}

void run_refuse_unlisted_groups(run_reader *reader)
{
    message_set(
        &reader->found->obstacle,
        "its ranks ran in several groups side by side, and it does not list the group of each; give the test's own output with all its Rank lines, or run it again without NCCL_TESTS_SPLIT or its mask");
}

status run_add_rank(run_reader *reader, int rank, int group, const char *host, message *why)
{
    arena *memory = reader->found->noticed.memory;
    if (reader->run.ranks.count == FABRIC_MAX_NODES || rank >= FABRIC_MAX_NODES)
        return BAD_INPUT(why, "a run has more than %d ranks", FABRIC_MAX_NODES);
    const listed_rank added = {rank, group, .host = arena_copy_text(memory, host, strlen(host))};
    reader->rank_count++;
    return added.host && LIST_PUSH(memory, &reader->run.ranks, added) ? STATUS_OK : OUT_OF_MEMORY(why);
}

/* Long times are printed whole, and short ones with a decimal or two. */
static void narrow_bus_factor(interval *factor, nccl_row row)
{
    const double algbw = row.bytes / row.time_us / 1e3,
                 time_error = (row.time_us >= 1e4 ? 0.5 : 0.05) / row.time_us;
    factor->low = greater(factor->low, (row.busbw - PRINTED_ERROR) / algbw * (1 - time_error));
    factor->high = lesser(factor->high, (row.busbw + PRINTED_ERROR) / algbw * (1 + time_error));
}

status run_add_row(run_reader *reader, nccl_row row, message *why)
{
    if (reader->row_count++ == NCCL_MAX_ROWS)
        return BAD_INPUT(why, "more than %d rows", NCCL_MAX_ROWS);
    if (row.bytes > 0 && row.time_us > 0) {
        narrow_bus_factor(&reader->run.bus_factor, row);
        reader->run.has_times = true;
    }
    return LIST_PUSH(reader->found->noticed.memory, &reader->run.log.rows, row) ? STATUS_OK
                                                                                : OUT_OF_MEMORY(why);
}

/* ---- Ranks ---- */

typedef struct {
    int listed;          /* one more than the highest rank; 0 if there is none */
    int in_first_group;  /* of those that are listed */
    int gpus_per_server; /* 0 if all are on one host, and -1 if the list does not tell */
    int on_first_host;
    bool is_whole, is_dealt_in_turn;
} rank_survey;

/* The first rank on another host tells how many share one, unless the hosts take turns. */
static rank_survey survey_ranks(const run_evidence *run)
{
    rank_survey seen = {.is_whole = true};
    for (const listed_rank *first = run->ranks.items, *each = first; each < LIST_END(&run->ranks); each++) {
        const bool is_on_first_host = strcmp(each->host, first->host) == 0;
        seen.on_first_host += is_on_first_host;
        seen.in_first_group += each->group == first->group;
        seen.is_whole &= each->rank == each - first;
        seen.is_dealt_in_turn |= is_on_first_host && seen.gpus_per_server != 0;
        if (!is_on_first_host && seen.gpus_per_server == 0)
            seen.gpus_per_server = each->rank == seen.listed ? each->rank : -1;
        seen.listed = each->rank >= seen.listed ? each->rank + 1 : seen.listed;
    }
    return seen;
}

static int compare_places(const void *a, const void *b)
{
    const listed_rank *first = a, *second = b;
    return first->place != second->place ? first->place - second->place : first->rank - second->rank;
}

static int compare_hosts(const void *a, const void *b)
{
    const int order = strcmp(((const listed_rank *)a)->host, ((const listed_rank *)b)->host);
    return order != 0 ? order : compare_places(a, b);
}

static int compare_groups(const void *a, const void *b)
{
    const listed_rank *first = a, *second = b;
    return first->group != second->group ? first->group - second->group : compare_places(a, b);
}

/* Servers are numbered in the order of their first ranks. False if the servers, or the groups, differ in
 * size. */
static bool list_members(listed_rank *ranks, int count, int per_server, int per_group, int *members)
{
    bool is_even = count % per_server == 0 && count % per_group == 0;
    qsort(ranks, (size_t)count, sizeof *ranks, compare_hosts);
    for (int r = 0; r < count; r++) {
        is_even &= r == 0 || (strcmp(ranks[r].host, ranks[r - 1].host) != 0) == (r % per_server == 0);
        ranks[r].place = ranks[r - r % per_server].rank;
    }
    qsort(ranks, (size_t)count, sizeof *ranks, compare_places);
    for (int r = 0; r < count; r++)
        ranks[r].place = r;
    qsort(ranks, (size_t)count, sizeof *ranks, compare_groups);
    for (int r = 0; r < count; r++) {
        is_even &= r == 0 || (ranks[r].group != ranks[r - 1].group) == (r % per_group == 0);
        members[r] = ranks[r].place;
    }
    return is_even;
}

/* ---- What ran. `listed` counts the ranks of one group, and is 0 if none is known. ---- */

/* Only the newest logs name their collective. Else the columns narrow it down. */
static unsigned tell_kinds(const run_evidence *run, int listed)
{
    if (run->named_kind >= 0)
        return KIND_BIT(run->named_kind);
    if (run->shares > 1.5)
        return run->has_redop ? KIND_BIT(REDUCE_SCATTER)
                              : KIND_BIT(ALL_TO_ALL) | (run->has_blank_redop ? 0 : KIND_BIT(ALL_GATHER));
    if (run->has_root)
        return KIND_BIT(BROADCAST);
    /* Between two ranks an all-reduce moves just what an exchange does. */
    if (run->bus_factor.low > 1)
        return KIND_BIT(ALL_REDUCE);
    const bool may_reduce = listed <= 2 || run->bus_factor.high >= 4.0 / 3;
    return KIND_BIT(SEND_RECEIVE) | (may_reduce ? KIND_BIT(ALL_REDUCE) : 0);
}

/* An all-reduce's bus factor is 2 (n - 1) / n. */
static interval tell_gpus(const run_evidence *run, int listed)
{
    const interval gpus = {greater(listed, 2), listed > 0 ? listed : FABRIC_MAX_NODES};
    if (run->shares > 1.5)
        return (interval){round(run->shares), round(run->shares)};
    if (run->log.kinds != KIND_BIT(ALL_REDUCE) || run->bus_factor.low >= 2)
        return gpus;
    const interval by_factor = {ceil(2 / (2 - run->bus_factor.low) - 1e-9),
                                floor(2 / greater(2 - run->bus_factor.high, 2.0 / FABRIC_MAX_NODES) + 1e-9)};
    const bool agrees =
        by_factor.low > by_factor.high || (listed > 0 && by_factor.low <= listed && listed <= by_factor.high);
    return agrees ? gpus : (interval){greater(by_factor.low, 2), greater(by_factor.high, 2)};
}

/* The rows are those of one group, so they show whether the list is cut short. */
static status settle_groups(run_reader *reader, const rank_survey *seen, message *why)
{
    nccl_log *log = &reader->run.log;
    const int count = reader->run.ranks.count;
    if (!seen->is_whole || seen->on_first_host < 1 || seen->in_first_group < 1 ||
        log->gpus.high != seen->in_first_group) {
        run_refuse_unlisted_groups(reader);
        return STATUS_OK;
    }
    int *members = ARENA_NEW(reader->found->noticed.memory, int, count);
    if (!members)
        return OUT_OF_MEMORY(why);
    if (!list_members(reader->run.ranks.items, count, seen->on_first_host, seen->in_first_group, members))
        message_set(
            &reader->found->obstacle,
            "its ranks ran in several groups side by side, and its groups or servers differ in size, which is not simulated");
    else if (seen->in_first_group < 2)
        message_set(&reader->found->obstacle, "each of its groups had one GPU, so nothing was sent");
    log->members = members;
    log->groups = count / seen->in_first_group;
    log->gpus = (interval){count, count};
    return STATUS_OK;
}

static status sum_up(run_reader *reader, message *why)
{
    run_evidence *run = &reader->run;
    nccl_log *log = &run->log;
    rank_survey seen = survey_ranks(run);
    const bool is_split = seen.in_first_group < run->ranks.count;
    const int listed = is_split ? seen.in_first_group : seen.listed + run->stated_gpus;
    log->kinds = tell_kinds(run, listed);
    log->gpus = tell_gpus(run, listed);
    if (is_split)
        TRY(settle_groups(reader, &seen, why));
    else if (log->gpus.high < listed)
        run_refuse_unlisted_groups(reader);
    else if (log->gpus.high < 2)
        message_set(&reader->found->obstacle, "it ran on one GPU, so nothing was sent");
    if (seen.is_dealt_in_turn)
        seen.gpus_per_server = run->ranks.count == log->gpus.high ? seen.on_first_host : -1;
    if (run->ranks.count > 0)
        log->gpus_per_server = seen.gpus_per_server == 0 && seen.listed == log->gpus.high
                                   ? seen.listed
                                   : (int)greater(seen.gpus_per_server, 0);
    log->is_on_one_server = log->gpus_per_server == log->gpus.high;
    return STATUS_OK;
}

status run_end(run_reader *reader, message *why)
{
    if (reader->run.has_times) {
        if (reader->runs->count == NCCL_MAX_RUNS)
            return BAD_INPUT(why, "it holds more than %d runs", NCCL_MAX_RUNS);
        TRY(sum_up(reader, why));
        if (!LIST_PUSH(reader->found->noticed.memory, reader->runs, reader->run.log))
            return OUT_OF_MEMORY(why);
    }
    run_begin(reader);
    return STATUS_OK;
}
