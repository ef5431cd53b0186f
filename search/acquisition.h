/* What a point promises: the log of its expected improvement, plus the log of its chance to be feasible
 * (Ament et al., 2023). Logs keep a gradient where the improvement itself would round to zero. */
#pragma once

#include "search/process.h"

typedef struct {
    gaussian_process *objective; /* NULL until some point is feasible */
    gaussian_process *excess;    /* NULL while every point is */
    double incumbent;            /* the objective to improve on */
} acquisition;

/* A logarithm, and its derivatives by the belief's mean and deviation. */
typedef struct {
    double value, by_mean, by_deviation;
} log_term;

log_term log_expected_improvement(gp_belief belief, double incumbent);
log_term log_chance_feasible(gp_belief belief);

/* `beliefs` is scratch for `count` entries. */
void acquisition_score(const acquisition *goal, const double *points, int count, gp_belief *beliefs,
                       double *promise);

/* Moves the point uphill in all but the space's coarse parameters. */
status acquisition_climb(acquisition *goal, const search_space *space, double *point, message *why);
