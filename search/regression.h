/* Regression by a Gaussian process, for values that are known, with noise, at a few points of the cube. */
#pragma once

#include "search/process.h"

enum { SEARCH_MOST_REGRESSED = GP_CAPACITY };

/* Of more points than the most it takes the last. */
status search_regress(int dimensions, const double *points, const double *values, int count,
                      const double *queries, int query_count, double *estimates, message *why);
