#include "search/process.h"

#include "common/units.h"
#include "search/descent.h"

#include <gsl/gsl_cblas.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_statistics_double.h>
#include <string.h>

enum { N = GP_CAPACITY, FIT_EVALUATIONS = 30, JITTER_ATTEMPTS = 8 };

static const double UNFIT_COST = 1e9, LEAST_VARIANCE = 1e-14;

/* A normal prior on a logarithm, and the bounds of the fit. */
typedef struct {
    double mean, deviation, low, high;
} prior;

/* Length scales grow with the root of the dimension, as distances do (Hvarfner, Hellsten and Nardi, 2024).
 * The noise's prior is wide, since an objective may be exact or rough. */
static prior prior_of(int index, int dimensions)
{
    if (index < dimensions)
        return (prior){log(0.3 * sqrt(dimensions)), 1, log(0.02), log(50)};
    return index == dimensions ? (prior){0, 1.5, -4, 8} : (prior){-6, 4, log(1e-9), 1};
}

gaussian_process *gp_create(int dimensions, arena *memory)
{
    gaussian_process *gp = ARENA_NEW(memory, gaussian_process, 1);
    if (!gp)
        return NULL;
    gp->dimensions = dimensions;
    gp->points = ARENA_NEW(memory, double, (size_t)dimensions *N);
    gp->factor = ARENA_NEW(memory, double, (size_t)N *N);
    gp->slopes = ARENA_NEW(memory, double, (size_t)N *N);
    gp->block = ARENA_NEW(memory, double, (size_t)N *N);
    return memory->exhausted ? NULL : gp;
}

static double *row_of(double *matrix, int row)
{
    return matrix + (size_t)row * N;
}

void gp_add(gaussian_process *gp, const double *point, double value)
{
    for (int d = 0; d < gp->dimensions; d++)
        row_of(gp->points, d)[gp->count] = point[d];
    gp->values[gp->count++] = value;
}

void gp_standardise(gaussian_process *gp)
{
    gp->centre = gsl_stats_mean(gp->values, 1, (size_t)gp->count);
    gp->spread = greater(gsl_stats_sd_with_fixed_mean(gp->values, 1, (size_t)gp->count, gp->centre), 1e-9);
}

/* With r^2 = sum of stiffness * offset^2, k = signal (1 + r + r^2 / 3) e^-r. Fills `count` entries of the
 * kernel and of its slope, -2 dk/d(r^2) = signal (1 + r) e^-r / 3. */
static void kernel_row(const gaussian_process *gp, const double *point, size_t stride, int count,
                       double *restrict kernel, double *restrict slope)
{
    memset(kernel, 0, (size_t)count * sizeof *kernel);
    for (int d = 0; d < gp->dimensions; d++) {
        const double *known = row_of(gp->points, d), own = point[(size_t)d * stride],
                     stiffness = gp->stiffness[d];
        for (int i = 0; i < count; i++)
            kernel[i] += stiffness * (known[i] - own) * (known[i] - own);
    }
    for (int i = 0; i < count; i++) {
        const double r = sqrt(kernel[i]), decay = gp->signal * exp(-r);
        slope[i] = (1 + r) * decay * (1.0 / 3);
        kernel[i] = (1 + r + kernel[i] * (1.0 / 3)) * decay;
    }
}

static gsl_matrix_view square(double *matrix, int count)
{
    return gsl_matrix_view_array_with_tda(matrix, (size_t)count, (size_t)count, N);
}

static void solve(const gaussian_process *gp, enum CBLAS_TRANSPOSE transpose, double *vector)
{
    cblas_dtrsv(CblasRowMajor, CblasLower, transpose, CblasNonUnit, gp->count, gp->factor, N, vector, 1);
}

/* False if rounding has made the kernel matrix indefinite. GSL lets NaN through, so the result is checked. */
static bool factorise(gaussian_process *gp, double jitter)
{
    for (int d = 0; d < gp->dimensions; d++)
        gp->stiffness[d] = 5 * exp(-2 * gp->shape.logs[d]);
    gp->signal = exp(gp->shape.logs[gp->dimensions]);
    gp->noise = exp(gp->shape.logs[gp->dimensions + 1]) + jitter;
    for (int i = 0; i < gp->count; i++) {
        kernel_row(gp, gp->points + i, N, i, row_of(gp->factor, i), row_of(gp->slopes, i));
        row_of(gp->factor, i)[i] = gp->signal + gp->noise;
        gp->weights[i] = (gp->values[i] - gp->centre) / gp->spread;
    }
    gsl_matrix_view factor = square(gp->factor, gp->count);
    if (gsl_linalg_cholesky_decomp1(&factor.matrix) != GSL_SUCCESS)
        return false;
    solve(gp, CblasNoTrans, gp->weights);
    solve(gp, CblasTrans, gp->weights);
    return isfinite(cblas_dasum(gp->count, gp->weights, 1));
}

status gp_condition(gaussian_process *gp, message *why)
{
    for (int attempt = 0; attempt < JITTER_ATTEMPTS; attempt++)
        if (factorise(gp, attempt == 0 ? 0 : 1e-9 * pow(10, attempt)))
            return STATUS_OK;
    return FAIL(STATUS_FAILED, why, "the Gaussian process cannot be fitted to these results");
}

/* ---- Fitting ---- */

/* d(cost)/d(theta) = trace(W dK/d(theta)) / 2, where W = K^-1 - weights weights'. */
static bool likelihood_gradient(gaussian_process *gp, double misfit, double *gradient)
{
    const int dimensions = gp->dimensions;
    for (int i = 0; i < gp->count; i++)
        memcpy(row_of(gp->block, i), row_of(gp->factor, i), (size_t)(i + 1) * sizeof(double));
    gsl_matrix_view inverse = square(gp->block, gp->count);
    if (gsl_linalg_cholesky_invert(&inverse.matrix) != GSL_SUCCESS)
        return false;

    double trace = 0;
    for (int i = 0; i < gp->count; i++) {
        double *pull = row_of(gp->block, i), squares[N];
        trace += pull[i] - gp->weights[i] * gp->weights[i];
        for (int j = 0; j < i; j++)
            pull[j] = (pull[j] - gp->weights[i] * gp->weights[j]) * row_of(gp->slopes, i)[j];
        for (int d = 0; d < dimensions; d++) {
            const double *known = row_of(gp->points, d);
            for (int j = 0; j < i; j++)
                squares[j] = (known[j] - known[i]) * (known[j] - known[i]);
            gradient[d] += gp->stiffness[d] * cblas_ddot(i, pull, 1, squares, 1);
        }
    }
    gradient[dimensions + 1] += gp->noise * trace / 2;
    gradient[dimensions] += (gp->count - misfit - gp->noise * trace) / 2; /* as trace(W K) = count - misfit */
    return true;
}

double gp_shape_cost(gaussian_process *gp, double *gradient)
{
    double cost = 0, misfit = 0;
    for (int k = 0; k < gp->dimensions + 2; k++) {
        const prior belief = prior_of(k, gp->dimensions);
        const double z = (gp->shape.logs[k] - belief.mean) / belief.deviation;
        cost += z * z / 2;
        if (gradient)
            gradient[k] = z / belief.deviation;
    }
    if (!factorise(gp, 0))
        return UNFIT_COST;
    for (int i = 0; i < gp->count; i++) {
        misfit += gp->weights[i] * (gp->values[i] - gp->centre) / gp->spread;
        cost += log(row_of(gp->factor, i)[i]);
    }
    return !gradient || likelihood_gradient(gp, misfit, gradient) ? cost + misfit / 2 : UNFIT_COST;
}

/* Per point, so that the descent's first step and its tolerance suit any count. */
static double mean_shape_cost(const double *logs, double *gradient, void *context)
{
    gaussian_process *gp = context;
    memcpy(gp->shape.logs, logs, (size_t)(gp->dimensions + 2) * sizeof *logs);
    const double cost = gp_shape_cost(gp, gradient);
    cblas_dscal(gp->dimensions + 2, 1.0 / gp->count, gradient, 1);
    return cost / gp->count;
}

status gp_fit(gaussian_process *gp, message *why)
{
    gp_shape best = {{0}}, low = best, high = best;
    for (int k = 0; k < gp->dimensions + 2; k++) {
        const prior belief = prior_of(k, gp->dimensions);
        best.logs[k] = belief.mean;
        low.logs[k] = belief.low;
        high.logs[k] = belief.high;
    }
    TRY(descend(mean_shape_cost, gp, gp->dimensions + 2, low.logs, high.logs, FIT_EVALUATIONS, best.logs,
                why));
    gp->shape = best;
    return STATUS_OK;
}

/* ---- Predicting ---- */

/* `solved` is L^-1 k. */
static gp_belief belief_from(const gaussian_process *gp, double standard_mean, const double *solved)
{
    const double variance = gp->signal - cblas_ddot(gp->count, solved, 1, solved, 1);
    return (gp_belief){gp->centre + gp->spread * standard_mean,
                       gp->spread * sqrt(greater(variance, LEAST_VARIANCE))};
}

void gp_predict(gaussian_process *gp, const double *points, int count, gp_belief *beliefs)
{
    for (int first = 0; first < count; first += N) {
        const int rows = count - first < N ? count - first : N;
        double means[N], slope[N];
        for (int q = 0; q < rows; q++) {
            kernel_row(gp, points + (size_t)(first + q) * (size_t)gp->dimensions, 1, gp->count,
                       row_of(gp->block, q), slope);
            means[q] = cblas_ddot(gp->count, row_of(gp->block, q), 1, gp->weights, 1);
        }
        cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, rows, gp->count, 1,
                    gp->factor, N, gp->block, N);
        for (int q = 0; q < rows; q++)
            beliefs[first + q] = belief_from(gp, means[q], row_of(gp->block, q));
    }
}

gp_belief gp_predict_sloped(const gaussian_process *gp, const double *point, double *mean_gradient,
                            double *deviation_gradient)
{
    double solved[N], slope[N], change[N];
    kernel_row(gp, point, 1, gp->count, solved, slope);
    const double standard_mean = cblas_ddot(gp->count, solved, 1, gp->weights, 1);
    solve(gp, CblasNoTrans, solved);
    const gp_belief belief = belief_from(gp, standard_mean, solved);
    solve(gp, CblasTrans, solved);
    for (int d = 0; d < gp->dimensions; d++) {
        const double *known = row_of(gp->points, d);
        for (int i = 0; i < gp->count; i++)
            change[i] = slope[i] * (known[i] - point[d]);
        const double scale = gp->stiffness[d] * gp->spread;
        mean_gradient[d] = scale * cblas_ddot(gp->count, change, 1, gp->weights, 1);
        deviation_gradient[d] =
            -scale * gp->spread / belief.deviation * cblas_ddot(gp->count, change, 1, solved, 1);
    }
    return belief;
}

double gp_fitted_mean(const gaussian_process *gp, int index)
{
    return gp->values[index] - gp->spread * gp->noise * gp->weights[index];
}
