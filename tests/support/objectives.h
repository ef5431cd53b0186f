/* The standard test functions, on the unit cube and less their least value, and a loop that optimises one. */
#pragma once

#include "search/search.h"

typedef struct {
    const char *name;
    int dimensions;
    search_score (*regret)(const double *point);
} test_objective;

extern const test_objective branin, hartmann6;

typedef struct {
    const char *method;
    uint64_t seed;
    int trials, batch;
    double *points;  /* out, may be NULL: [trials][dimensions] */
    double *seconds; /* out, may be NULL: [trials] processor time of each proposal */
} test_search;

/* The least feasible regret found; NaN if the search failed. */
double optimise(const test_objective *objective, const test_search *plan);
