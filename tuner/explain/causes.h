/* An explanation's causes as JSON, each with a sentence for people. docs/explaining.md lists the fields. */
#pragma once

#include "tuner/explain/explanation.h"

extern const char *const cause_names[CAUSE_COUNT];

json_t *encode_causes(const explanation *found);

/* An encoded cause after its share: "48% of the iteration: ...". */
message cause_line(const json_t *encoded);

#define NO_CAUSE_FOUND \
    "No cause of delay costs 1% of the iteration. What is left is compute, and the time that the bytes need on the wire."
