#include "search/minimise.h"

#include "common/units.h"
#include "search/space.h"

#include <nlopt.h>

enum { GLOBAL_EVALUATIONS = 3000, LOCAL_EVALUATIONS = 1000 };

typedef struct {
    search_cost cost;
    const void *context;
} problem;

static double evaluate(unsigned dimensions, const double *point, double *gradient, void *data)
{
    (void)dimensions, (void)gradient;
    const problem *posed = data;
    return posed->cost(point, posed->context);
}

static status run_once(nlopt_algorithm algorithm, int evaluations, problem *posed, int dimensions,
                       double *point, message *why)
{
    double least;
    nlopt_opt run = nlopt_create(algorithm, (unsigned)dimensions);
    const bool is_ready = run && nlopt_set_lower_bounds1(run, 0) > 0 && nlopt_set_upper_bounds1(run, 1) > 0 &&
                          nlopt_set_initial_step1(run, 0.01) > 0 && nlopt_set_maxeval(run, evaluations) > 0 &&
                          nlopt_set_min_objective(run, evaluate, posed) > 0;
    const nlopt_result result = is_ready ? nlopt_optimize(run, point, &least) : NLOPT_OUT_OF_MEMORY;
    nlopt_destroy(run);
    return result > 0 || result == NLOPT_ROUNDOFF_LIMITED
               ? STATUS_OK
               : FAIL(STATUS_FAILED, why, "NLopt failed with code %d", (int)result);
}

status search_minimise(search_cost cost, const void *context, int dimensions, double *point, message *why)
{
    problem posed = {cost, context};
    for (int d = 0; d < dimensions; d++)
        point[d] = 0.5;
    TRY(run_once(NLOPT_GN_DIRECT_L, GLOBAL_EVALUATIONS, &posed, dimensions, point, why));
    for (int d = 0; d < dimensions; d++)
        point[d] = clamped(point[d], 0, 1); /* DIRECT may round its way out of the cube */
    return run_once(NLOPT_LN_SBPLX, LOCAL_EVALUATIONS, &posed, dimensions, point, why);
}
