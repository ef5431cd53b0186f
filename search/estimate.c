#include "search/estimate.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

search_estimate search_estimate_mean(const double *samples, int count)
{
    const double mean = gsl_stats_mean(samples, 1, (size_t)count);
    if (count < 2)
        return (search_estimate){mean, INFINITY, -INFINITY, INFINITY};
    const double error = gsl_stats_sd_m(samples, 1, (size_t)count, mean) / sqrt(count);
    const double reach = gsl_cdf_tdist_Pinv(0.975, count - 1) * error;
    return (search_estimate){mean, error, mean - reach, mean + reach};
}
