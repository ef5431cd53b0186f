/* A Gaussian process on the unit cube: a Matern-5/2 kernel with a length scale for each dimension, on
 * standardised values. Its capacity is fixed, so nothing is allocated after gp_create. */
#pragma once

#include "common/arena.h"
#include "common/status.h"
#include "search/space.h"

enum { GP_CAPACITY = 160 };

/* Natural logarithms: of each length scale, then of the signal's and the noise's variance. */
typedef struct {
    double logs[SEARCH_MAX_DIMENSIONS + 2];
} gp_shape;

typedef struct {
    int dimensions, count;
    double *points; /* [dimensions][GP_CAPACITY], so that kernels run along a row */
    double values[GP_CAPACITY];
    double centre, spread; /* that standardise the values */

    gp_shape shape;
    double stiffness[SEARCH_MAX_DIMENSIONS]; /* 5 / length^2 */
    double signal, noise;
    double weights[GP_CAPACITY]; /* K^-1 y */
    double *factor;              /* [GP_CAPACITY][GP_CAPACITY] K = L L', in the lower triangle */
    double *slopes;              /* the same size: -2 dk/d(r^2) between points */
    double *block;               /* the same size: scratch */
} gaussian_process;

/* NULL when memory runs out. */
gaussian_process *gp_create(int dimensions, arena *memory);

/* At most GP_CAPACITY points, with finite values. Set count to 0 to start again. */
void gp_add(gaussian_process *gp, const double *point, double value);
void gp_standardise(gaussian_process *gp);

/* Sets the shape to the most probable one for the points, always starting from the prior's. */
status gp_fit(gaussian_process *gp, message *why);

/* Makes the process ready to predict, with its present shape and points. */
status gp_condition(gaussian_process *gp, message *why);

/* Of the underlying function, without the noise, in the values' own units. */
typedef struct {
    double mean, deviation;
} gp_belief;

void gp_predict(gaussian_process *gp, const double *points, int count, gp_belief *beliefs);

/* The same for one point, with the gradients of both. */
gp_belief gp_predict_sloped(const gaussian_process *gp, const double *point, double *mean_gradient,
                            double *deviation_gradient);

/* The mean at the process's own point `index`. */
double gp_fitted_mean(const gaussian_process *gp, int index);

/* Minus the log of the posterior of gp->shape, and its gradient unless that is NULL. */
double gp_shape_cost(gaussian_process *gp, double *gradient);
