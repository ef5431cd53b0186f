#include "search/descent.h"

#include "search/space.h"

#include <math.h>
#include <nlopt.h>
#include <stdlib.h>
#include <string.h>

enum { REMEMBERED_STEPS = 10 };

typedef struct {
    smooth_function function;
    void *context;
    double least, *best;
    double *unused_gradient;
} descent;

/* NLopt does not always end on the best point that it saw, least of all when a line search fails. */
static double track_best(unsigned dimensions, const double *point, double *gradient, void *data)
{
    descent *state = data;

    const double value = state->function(point, gradient ? gradient : state->unused_gradient, state->context);
    if (value < state->least) {
        state->least = value;
        memcpy(state->best, point, dimensions * sizeof *point);
    }
    return value;
}

status descend(smooth_function function, void *context, int dimensions, const double *low, const double *high,
               int evaluations, double *point, message *why)
{
    double *moving = calloc(2 * (size_t)dimensions, sizeof *moving), least;
    if (!moving)
        return OUT_OF_MEMORY(why);
    descent state = {function, context, INFINITY, point, moving + dimensions};
    memcpy(moving, point, (size_t)dimensions * sizeof *point);
    nlopt_opt run = nlopt_create(NLOPT_LD_LBFGS, (unsigned)dimensions);
    const bool is_ready =
        run && nlopt_set_lower_bounds(run, low) > 0 && nlopt_set_upper_bounds(run, high) > 0 &&
        nlopt_set_vector_storage(run, REMEMBERED_STEPS) > 0 && nlopt_set_maxeval(run, evaluations) > 0 &&
        nlopt_set_ftol_abs(run, 1e-3) > 0 && nlopt_set_min_objective(run, track_best, &state) > 0;
    const nlopt_result result = is_ready ? nlopt_optimize(run, moving, &least) : NLOPT_OUT_OF_MEMORY;
    nlopt_destroy(run);
    free(moving);
    return result == NLOPT_OUT_OF_MEMORY ? OUT_OF_MEMORY(why) : STATUS_OK;
}
