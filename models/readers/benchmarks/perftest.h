/* The output of perftest's bandwidth tests: ib_write_bw, ib_read_bw and ib_send_bw. */
#pragma once

#include "models/readers/reading.h"

typedef struct {
    double bytes;
    double average_bps; /* of payload; a bidirectional test's is the sum of both ways */
} perftest_row;

/* Tests with the same banner make one run, so a client and its server do. */
typedef struct {
    setting_text test;      /* "RDMA_Write", or "" without a banner */
    setting_text link_type; /* "Ethernet", "IB" or "" */
    bool is_bidirectional;
    bool is_loopback;
    int queue_pairs, mtu_bytes; /* or 0 */
    LIST_OF(perftest_row) rows; /* one for each size, rising; the median where a size is repeated */
} perftest_run;

typedef LIST_OF(perftest_run) perftest_runs;

enum { PERFTEST_MAX_RUNS = 64, PERFTEST_MAX_ROWS = 100000 };

extern const file_format perftest_format;

/* There is a run, and each has a row. Latency tests are refused. */
status perftest_read(const text_file *file, reading *found, perftest_runs *runs, message *why);
