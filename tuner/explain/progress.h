/* The time that an inquiry has left, from the pace of its simulations so far. Every call takes a null meter,
 * and any thread may make it. */
#pragma once

#include "models/evaluation/run_options.h"

#include <pthread.h>

/* Set the first three fields, and zero the rest. */
typedef struct {
    /* Told one call at a time. The time is NaN until a simulation has ended, or a long one has come some way.
     */
    void (*tell)(const char *activity, double seconds_left);
    int thread_count;
    pthread_mutex_t lock;

    const char *activity;
    double expected, done; /* simulations; one under way counts in part */
    double busy_s;         /* that threads have spent on those done */
} progress_meter;

/* So many simulations are still to come, for this activity and those after it. */
void meter_expect(progress_meter *meter, const char *activity, double simulation_count);

typedef struct {
    progress_meter *meter;
    double run_bytes, share_done, heard_s;
} metered_run;

/* Makes the options report to the meter, until meter_end. The run must not move meanwhile. */
void meter_begin(progress_meter *meter, double run_bytes, metered_run *run, run_options *options);
void meter_end(metered_run *run);
