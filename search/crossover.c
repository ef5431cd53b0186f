#include "search/crossover.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* With fewer, the drift cannot be spared a degree of freedom. */
enum { LEAST_ROUNDS_FOR_DRIFT = 4 };

static double difference_in(const double *values, int round)
{
    const double *pair = values + 2 * (size_t)round;
    return crossover_arm(round) ? pair[0] - pair[1] : pair[1] - pair[0];
}

/* A round's difference is the effect, plus the drift over one run if arm 0 came first and less it if not. So
 * the effect is the mean of the two orders' means, and the noise is what is left within each order (Hills and
 * Armitage, 1979). */
search_estimate crossover_estimate(const double *values, int round_count)
{
    double counts[2] = {0}, means[2] = {0}, squares = 0;
    if (round_count < LEAST_ROUNDS_FOR_DRIFT) {
        double differences[LEAST_ROUNDS_FOR_DRIFT];
        for (int round = 0; round < round_count; round++)
            differences[round] = difference_in(values, round);
        return search_estimate_mean(differences, round_count);
    }
    for (int round = 0; round < round_count; round++) {
        const int order = crossover_arm(round);
        const double difference = difference_in(values, round), surprise = difference - means[order];
        means[order] += surprise / ++counts[order];
        squares += surprise * (difference - means[order]);
    }
    const double mean = (means[0] + means[1]) / 2,
                 error = sqrt(squares / (round_count - 2) * (1 / counts[0] + 1 / counts[1])) / 2,
                 reach = gsl_cdf_tdist_Pinv(0.975, round_count - 2) * error;
    return (search_estimate){mean, error, mean - reach, mean + reach};
}
