/* Private: the rows of a text workload, as they are written. */
#pragma once

#include "models/readers/reading.h"
#include "models/workloads/recorded/script.h"

typedef enum {
    POLICY_DATA,
    POLICY_MICRO,
    POLICY_MODEL,
    POLICY_TRANSFORMER,
    POLICY_RECOMPUTING,
    POLICY_DATA_MODEL,
    POLICY_MODEL_DATA,
    POLICY_DLRM,
    POLICY_CUSTOMIZED
} row_policy;
typedef enum { FORWARD, INPUT_GRADIENT, WEIGHT_GRADIENT, PASS_COUNT } row_pass;
typedef enum { GROUP_BY_COLUMN, GROUP_EXPERTS, GROUP_SAME_EXPERTS } row_group;

typedef struct {
    double compute_ns, bytes; /* 0 bytes for no collective */
    collective_kind kind;
    row_group group;
} row_part;

typedef struct {
    row_part parts[PASS_COUNT];
    double update_ns;
    row_policy policy;
} workload_row;

typedef struct {
    row_policy policy;
    dialect speaks;
    int tensor, expert, pipeline, gpus; /* the last is 0 if the header lacks it */
    LIST_OF(workload_row) rows;
} text_workload;
