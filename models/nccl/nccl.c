#include "models/nccl/nccl.h"

const char *const collective_names[] = {
    "all-reduce", "all-gather", "reduce-scatter", "all-to-all", "broadcast", "send-receive", NULL};

const char *const nccl_algorithm_names[] = {"Ring", "Tree", "NVLS", "NVLSTree", NULL};

const char *const nccl_protocol_names[] = {"LL", "LL128", "Simple", NULL};
