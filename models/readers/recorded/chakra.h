/* Chakra execution traces: one file for each rank, of operations that depend on each other. */
#pragma once

#include "models/readers/reading.h"
#include "models/workloads/recorded/graph.h"

enum { CHAKRA_MAX_NODES = 3000000 /* in all ranks' files */, CHAKRA_MAX_RANKS = 4096 };

typedef enum { CHAKRA_COMPUTE, CHAKRA_COLLECTIVE, CHAKRA_SEND, CHAKRA_RECEIVE } chakra_kind;

typedef struct {
    chakra_kind kind;
    collective_kind collective;
    double duration_s, bytes;
    int rank, peer, tag;
    const char *group; /* of a collective: its process group's name, or "" */
} chakra_node;

/* Zeroed at first. Each rank's nodes follow the last rank's, in an order that they can run in. */
typedef struct {
    LIST_OF(chakra_node) nodes;
    LIST_OF(dependency) dependencies; /* inside ranks, those between a stream's nodes included */
} chakra_trace;

/* Adds one rank's file. */
status chakra_read(const text_file *file, int rank, reading *found, chakra_trace *trace, message *why);

extern const file_format chakra_format;
