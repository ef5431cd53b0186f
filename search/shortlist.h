/* Finding the best of a few arms by dear and noisy measurements, when a model has already scored them all.
 * Values are logarithms of times, and an arm's score is its value less that of arm 0. */
#pragma once

#include "search/estimate.h"
#include "search/search.h"

enum { SHORTLIST_CAPACITY = 32 };

typedef struct {
    double point[SEARCH_MAX_DIMENSIONS]; /* in the unit cube */
    double score, error;                 /* by the model, and the standard error of its own noise */
    bool is_barred;                      /* from being measured again */
} shortlist_arm;

typedef struct {
    int arm;
    double value; /* NaN if it could not be measured */
} shortlist_run;

typedef struct {
    int dimensions, arm_count, run_count;
    shortlist_arm arms[SHORTLIST_CAPACITY];
    const shortlist_run *runs; /* in their order */
} shortlist;

typedef struct {
    search_estimate scores[SHORTLIST_CAPACITY];
    int next; /* the arm whose measurement would tell most; 0 only if all others are barred */
} shortlist_belief;

shortlist_belief shortlist_believe(const shortlist *list);
