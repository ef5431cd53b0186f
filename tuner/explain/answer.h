/* All that `explain` says of a job. */
#pragma once

#include "tuner/explain/interference.h"
#include "tuner/explain/pauses.h"

typedef struct {
    const char *workload;
    const char *subject; /* as a sentence names it: "the job", "the all-reduce of 1GB" */
    double iteration_time_us;
    int simulation_count;
    cause_summaries causes;
    pause_trace pause;
    interferences harms; /* it has no array unless there are several jobs together */
} explain_answer;

/* docs/reference/json.md lists the fields. */
extern const json_form explain_answer_form;

/* What it points at is in `memory`. */
status answer_inquiry(const inquiry *asked, arena *memory, explain_answer *answer, message *why);
