/* Minimises within bounds by NLopt's L-BFGS. */
#pragma once

#include "common/status.h"

typedef double (*smooth_function)(const double *point, double *gradient, void *context);
/* Leaves the best point that it met in `point`. */
status descend(smooth_function function, void *context, int dimensions, const double *low, const double *high,
               int evaluations, double *point, message *why);
