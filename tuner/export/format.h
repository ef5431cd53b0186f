/* The advice in the words of each place where it lives. What is written is what was simulated: a value
 * that the target cannot hold is refused, or for ns-3 named in a warning. */
#pragma once

#include "tuner/study/recommendation.h"

#include <stdio.h>

typedef struct {
    const recommendation *advised;
    int steps_done;
    int tier; /* with the speed, picks the switch ports; either may be 0 */
    double speed_bps;
    const char *profile; /* or NULL for the format's usual one */
    int queue;
    const char *workload; /* or NULL */
    warnings *noticed;
    FILE *stream; /* the caller checks it for errors */
} export_request;

/* A format checks all that it can refuse before it prints anything. */
typedef status (*export_format)(const export_request *request, message *why);

/* The first lines of formats that have comments. */
void export_print_heading(const export_request *request, const char *comment_mark, const char *subject);
