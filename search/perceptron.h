/* Regression on thousands of points of the unit cube, which is too many for a Gaussian process: the mean of a
 * few small neural networks, each with two hidden layers. */
#pragma once

#include "common/arena.h"
#include "common/status.h"

#include <stdint.h>

enum { PERCEPTRON_MAX_DIMENSIONS = 8, PERCEPTRON_MAX_MEMBERS = 8 };

typedef struct {
    int dimensions, member_count;
    double *weights; /* [member_count][perceptron_weight_count] */
} perceptron;

int perceptron_weight_count(int dimensions);

typedef struct {
    int count;
    const double *points; /* [count][dimensions] */
    const double *values; /* [count] best near 0, with errors of a few hundredths; larger ones count less */
} perceptron_data;

/* Fits one member from a start that the seed draws. Members may be fitted on several threads at once. */
status perceptron_fit(const perceptron *net, int member, const perceptron_data *data, uint64_t seed,
                      message *why);

double perceptron_predict(const perceptron *net, const double *point);
