#include "search/correction.h"

#include "common/units.h"
#include "search/libraries.h"

#include <gsl/gsl_linalg.h>
#include <string.h>

/* Standard deviations of the parts and of one observation, and how far the parts reach in the unit cube. */
static const double GENERAL_ERROR = 0.3, CONTEXT_ERROR = 0.2, LOCAL_ERROR = 0.07;
static const double PRIOR_NOISE = 0.1, PRIOR_OBSERVATIONS = 4, LEAST_NOISE = 0.03;
static const double CONTEXT_REACH = 0.3, LOCAL_REACH = 0.12, POOLING_REACH = 0.03;

/* Beyond so many, a site's mean favours the recent, so that it can follow a drift. */
enum { MOST_POOLED = 50 };

static double squared_distance(const double *a, const double *b, int dimensions)
{
    double total = 0;
    for (int d = 0; d < dimensions; d++)
        total += (a[d] - b[d]) * (a[d] - b[d]);
    return total;
}

static double bell(double height, double squared, double reach)
{
    return height * height * exp(-squared / (2 * reach * reach));
}

static double covariance(const correction *self, const double *a, const double *b)
{
    return GENERAL_ERROR * GENERAL_ERROR +
           bell(CONTEXT_ERROR, squared_distance(a, b, self->context_dimensions), CONTEXT_REACH) +
           bell(LOCAL_ERROR, squared_distance(a, b, self->dimensions), LOCAL_REACH);
}

static correction_site *site_for(correction *self, const double *point)
{
    correction_site *stalest = self->sites;
    for (correction_site *site = self->sites; site < self->sites + self->site_count; site++) {
        if (squared_distance(site->point, point, self->dimensions) < POOLING_REACH * POOLING_REACH)
            return site;
        stalest = site->seen_at < stalest->seen_at ? site : stalest;
    }
    correction_site *added =
        self->site_count < CORRECTION_CAPACITY ? &self->sites[self->site_count++] : stalest;
    *added = (correction_site){0};
    memcpy(added->point, point, (size_t)self->dimensions * sizeof *point);
    return added;
}

static double noise_variance_of(const correction *self)
{
    return greater((PRIOR_OBSERVATIONS * PRIOR_NOISE * PRIOR_NOISE + self->scatter) /
                       (PRIOR_OBSERVATIONS + self->scatter_count),
                   LEAST_NOISE * LEAST_NOISE);
}

static void solve_weights(correction *self)
{
    const size_t count = (size_t)self->site_count;
    const double noise_variance = noise_variance_of(self);
    double cells[CORRECTION_CAPACITY * CORRECTION_CAPACITY], weights[CORRECTION_CAPACITY];
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++)
            cells[i * count + j] = covariance(self, self->sites[i].point, self->sites[j].point) +
                                   (i == j ? noise_variance / self->sites[i].count : 0);
        weights[i] = self->sites[i].mean_error;
    }
    gsl_matrix_view matrix = gsl_matrix_view_array(cells, count, count);
    gsl_vector_view solution = gsl_vector_view_array(weights, count);
    search_prepare_libraries();
    const bool is_solved = gsl_linalg_cholesky_decomp1(&matrix.matrix) == GSL_SUCCESS &&
                           gsl_linalg_cholesky_svx(&matrix.matrix, &solution.vector) == GSL_SUCCESS;
    for (size_t i = 0; i < count; i++)
        self->sites[i].weight = is_solved ? weights[i] : 0; /* the noise keeps the matrix definite */
}

void correction_observe(correction *self, const double *point, double error)
{
    correction_site *site = site_for(self, point);
    self->scatter +=
        (error - site->mean_error) * (error - site->mean_error) * site->count / (site->count + 1);
    self->scatter_count += site->count > 0;
    site->count += site->count < MOST_POOLED;
    site->mean_error += (error - site->mean_error) / site->count;
    site->seen_at = ++self->observation_count;
    solve_weights(self);
}

double correction_at(const correction *self, const double *point)
{
    double error = 0;
    for (const correction_site *site = self->sites; site < self->sites + self->site_count; site++)
        error += site->weight * covariance(self, site->point, point);
    return error;
}

/* A running mean with weight 1 / n is as steady as a plain mean of 2 n. */
double correction_standard_error(const correction *self, double count)
{
    return self->site_count > 0 ? sqrt(noise_variance_of(self) / lesser(count, 2 * MOST_POOLED)) : 0;
}
