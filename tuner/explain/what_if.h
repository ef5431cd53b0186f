/* The job of an inquiry, simulated again with something changed. */
#pragma once

#include "tuner/explain/inquiry.h"

enum { MAX_WHAT_IF_CHANGES = 6 };

typedef struct {
    const char *changes[MAX_WHAT_IF_CHANGES + 1]; /* scenario keys and settings; NULL-ended */
    unsigned without;                             /* causes */
    unsigned absent;                              /* as in run_options */
    double time_us, error_us; /* NaN if it stalls, or the changes do not fit the scenario */
    double member_times_us[MAX_MEMBERS];
} what_if;

status what_if_run(const inquiry *asked, what_if *cases, int count, message *why);
