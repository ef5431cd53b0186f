/* Follows a running job, and says after each of its reports which partition and credit to use. */
#pragma once

#include "search/correction.h"
#include "tuner/adapt/predictor.h"

/* Zero marks what a report leaves out: a condition is then as before, and the schedule the one
 * last advised. */
typedef struct {
    conditions found;
    schedule used;
    double iteration_time_us;
} job_report;

typedef enum {
    ADVICE_CHANGE,
    ADVICE_BEST_ALREADY,
    ADVICE_UNDER_THRESHOLD,
    ADVICE_NOT_REPAID,
    ADVICE_SETTLING
} advice_reason;

typedef struct {
    schedule next;
    advice_reason reason;
    double predicted_us; /* of `next` */
    double gain; /* over the schedule in use, of the candidate that is taken, or else of the fastest */
    bool is_extrapolated;
} answer;

/* A measurement with its noise smoothed away. */
typedef struct {
    double value;
    double outlier; /* the latest report, if it was far off; else 0 */
    int count;
    double mean_deviation; /* of recent reports from the value, in their logarithm */
} belief;

typedef struct {
    const predictor *model;
    correction errors;
    belief bandwidth_bps, compute_speed;
    int workers;
    schedule used;
    bool was_surprised;          /* by the latest time */
    double reports_since_change; /* infinite until the first change of a phase */
} adviser;

/* It starts from the scenario's own conditions and schedule. */
adviser adviser_open(const predictor *model);

answer adviser_hear(adviser *self, const job_report *heard);
