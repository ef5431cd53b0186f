/* Means of samples. */
#pragma once

/* The mean of some samples, with its standard error and its 95% interval by Student's t. */
typedef struct {
    double mean, error, low, high;
} search_estimate;

/* From one sample, the error and the interval are unbounded. */
search_estimate search_estimate_mean(const double *samples, int count);
