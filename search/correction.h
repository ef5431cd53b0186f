/* What a model gets wrong, learnt one observation at a time. It is a Gaussian process of three parts: an
 * error that holds everywhere, one that follows the first few coordinates (the context), and a local one. So
 * a model that is off by the same share everywhere keeps its order of points. Errors are in logarithms. */
#pragma once

#include "search/perceptron.h"

enum { CORRECTION_CAPACITY = 48 };

typedef struct {
    double point[PERCEPTRON_MAX_DIMENSIONS];
    double mean_error, weight;
    int count;
    int64_t seen_at;
} correction_site;

/* Set the first two, and zero the rest. */
typedef struct {
    int dimensions, context_dimensions;
    int site_count;
    int64_t observation_count;
    double scatter, scatter_count; /* squared differences within sites, which tell the noise */
    correction_site sites[CORRECTION_CAPACITY];
} correction;

/* Observations at nearly one point are pooled; when there is no room, the longest unseen are forgotten. */
void correction_observe(correction *self, const double *point, double error);

double correction_at(const correction *self, const double *point);

/* Of the error at a point that has had so many observations. Zero while there are none anywhere. */
double correction_standard_error(const correction *self, double count);
