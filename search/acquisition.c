#include "search/acquisition.h"

#include "search/descent.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sf_erf.h>
#include <math.h>

enum { CLIMB_EVALUATIONS = 25 };

static const double LOG_ROOT_TWO_PI = 0.9189385332046727, FAR_TAIL = -1e4;

/* pdf(z) / cdf(z). */
static double inverse_mills_ratio(double z)
{
    return z > 30 ? 0 : z < FAR_TAIL ? -z : gsl_sf_hazard(-z);
}

/* The improvement is deviation * h(z), where h = pdf + z cdf and h' = cdf. */
log_term log_expected_improvement(gp_belief belief, double incumbent)
{
    const double z = (incumbent - belief.mean) / belief.deviation, log_pdf = -z * z / 2 - LOG_ROOT_TWO_PI;
    double log_h, slope; /* of log h */
    if (z > -1) {
        const double cdf = gsl_cdf_ugaussian_P(z), h = gsl_ran_ugaussian_pdf(z) + z * cdf;
        log_h = log(h);
        slope = cdf / h;
    } else if (z > FAR_TAIL) {
        const double ratio = inverse_mills_ratio(z);
        log_h = log_pdf + log1p(z / ratio);
        slope = 1 / (ratio + z);
    } else {
        log_h = log_pdf - 2 * log(-z);
        slope = -z - 2 / z;
    }
    return (log_term){log(belief.deviation) + log_h, -slope / belief.deviation,
                      (1 - slope * z) / belief.deviation};
}

log_term log_chance_feasible(gp_belief belief)
{
    const double z = -belief.mean / belief.deviation, ratio = inverse_mills_ratio(z);
    const double value = z > -1 ? log(gsl_cdf_ugaussian_P(z)) : -z * z / 2 - LOG_ROOT_TWO_PI - log(ratio);
    return (log_term){value, -ratio / belief.deviation, -ratio * z / belief.deviation};
}

static log_term term_of(const acquisition *goal, const gaussian_process *gp, gp_belief belief)
{
    return gp == goal->objective ? log_expected_improvement(belief, goal->incumbent)
                                 : log_chance_feasible(belief);
}

void acquisition_score(const acquisition *goal, const double *points, int count, gp_belief *beliefs,
                       double *promise)
{
    gaussian_process *const processes[] = {goal->objective, goal->excess};
    for (int i = 0; i < count; i++)
        promise[i] = 0;
    for (int p = 0; p < COUNT_OF(processes); p++) {
        if (!processes[p])
            continue;
        gp_predict(processes[p], points, count, beliefs);
        for (int i = 0; i < count; i++)
            promise[i] += term_of(goal, processes[p], beliefs[i]).value;
    }
}

static double minus_promise(const double *point, double *gradient, void *context)
{
    const acquisition *goal = context;
    const gaussian_process *const processes[] = {goal->objective, goal->excess};
    double value = 0, of_mean[SEARCH_MAX_DIMENSIONS], of_deviation[SEARCH_MAX_DIMENSIONS];
    for (int p = 0, used = 0; p < COUNT_OF(processes); p++) {
        if (!processes[p])
            continue;
        const log_term term =
            term_of(goal, processes[p], gp_predict_sloped(processes[p], point, of_mean, of_deviation));
        value -= term.value;
        for (int d = 0; d < processes[p]->dimensions; d++)
            gradient[d] =
                (used ? gradient[d] : 0) - term.by_mean * of_mean[d] - term.by_deviation * of_deviation[d];
        used++;
    }
    return value;
}

status acquisition_climb(acquisition *goal, const search_space *space, double *point, message *why)
{
    double low[SEARCH_MAX_DIMENSIONS], high[SEARCH_MAX_DIMENSIONS];
    bool can_move = false;
    for (int d = 0; d < space->dimensions; d++) {
        const bool is_fixed = parameter_is_coarse(&space->parameters[d]);
        low[d] = is_fixed ? point[d] : 0;
        high[d] = is_fixed ? point[d] : 1;
        can_move |= !is_fixed;
    }
    return can_move
               ? descend(minus_promise, goal, space->dimensions, low, high, CLIMB_EVALUATIONS, point, why)
               : STATUS_OK;
}
