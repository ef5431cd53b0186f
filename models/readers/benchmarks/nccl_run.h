/* Private: each form of nccl-tests' output hands its ranks and rows to a run_reader, which works out what
 * ran. So all forms of one run give the same result. */
#pragma once

#include "models/readers/benchmarks/nccl_results.h"
#include "models/readers/reading.h"

#define KIND_BIT(kind) (1U << (kind))

typedef struct {
    int rank, group;
    const char *host;
    int place; /* for sorting */
} listed_rank;

/* What is known of the run that is being read. */
typedef struct {
    nccl_log log;
    int named_kind; /* or -1 */
    LIST_OF(listed_rank) ranks;
    int stated_gpus;     /* by a form that lists no ranks, or 0 */
    interval bus_factor; /* that all rows allow */
    bool has_times;
    /* From the largest row. */
    double shares; /* size over count and the element's width, or 0 */
    bool has_redop, has_blank_redop, has_root;
} run_evidence;

typedef struct {
    const text_file *file;
    reading *found;
    nccl_runs *runs;
    run_evidence run;
    int rank_count, row_count; /* of all runs */
} run_reader;

/* Messages of these three do not say where. The host's name is copied. */
status run_add_rank(run_reader *reader, int rank, int group, const char *host, message *why);
status run_add_row(run_reader *reader, nccl_row row, message *why);
status run_end(run_reader *reader, message *why); /* keeps the run if it has times, and begins the next */

void run_begin(run_reader *reader);

/* By a program's name or a collective's, as in all_reduce_perf or AllReduce. A test that is not simulated is
 * an obstacle, and any other name is ignored. */
void run_name(run_reader *reader, const char *name);

void run_refuse_processor_time(run_reader *reader);
void run_refuse_unlisted_groups(run_reader *reader);

/* 0 for an unknown type. */
double nccl_element_bytes(const char *type);
