#include "search/perceptron.h"

#include "common/random.h"
#include "search/descent.h"
#include "search/libraries.h"

#include <gsl/gsl_cblas.h>
#include <math.h>
#include <string.h>

/* Every layer's input ends with a constant 1, which carries its biases. */
enum { UNITS = 24, WIDTH = UNITS + 1, FIT_EVALUATIONS = 1500 };

static const double LARGEST_WEIGHT = 50, INPUT_GAIN = 3;
static const double TYPICAL_ERROR = 0.03,
                    WEIGHT_DECAY = 0.02; /* of the pseudo-Huber loss, and of the prior */

/* Where each layer's weights begin. A layer is [inputs][UNITS]. */
typedef struct {
    int inputs, second, output, end;
} layout;

static layout layout_for(int dimensions)
{
    const int inputs = dimensions + 1, second = inputs * UNITS, output = second + WIDTH * UNITS;
    return (layout){inputs, second, output, output + WIDTH};
}

int perceptron_weight_count(int dimensions)
{
    return layout_for(dimensions).end;
}

/* The layers' outputs for some points, a row for each. */
typedef struct {
    int count;
    double *inputs, *first, *second, *outputs;
} activity;

static void set_inputs(int dimensions, const double *point, double *row)
{
    for (int d = 0; d < dimensions; d++)
        row[d] = INPUT_GAIN * (point[d] - 0.5);
    row[dimensions] = 1;
}

/* The activation is h = x / sqrt(1 + x^2), whose slope is (1 - h^2)^(3/2). */
static void run_layer(int count, const double *inputs, int input_count, const double *weights,
                      double *outputs)
{
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, count, UNITS, input_count, 1, inputs, input_count,
                weights, UNITS, 0, outputs, WIDTH);
    for (double *row = outputs; row < outputs + (size_t)count * WIDTH; row += WIDTH) {
        for (int unit = 0; unit < UNITS; unit++)
            row[unit] /= sqrt(1 + row[unit] * row[unit]);
        row[UNITS] = 1;
    }
}

static void run_forward(layout at, const double *weights, const activity *rows)
{
    run_layer(rows->count, rows->inputs, at.inputs, weights, rows->first);
    run_layer(rows->count, rows->first, WIDTH, weights + at.second, rows->second);
    cblas_dgemv(CblasRowMajor, CblasNoTrans, rows->count, WIDTH, 1, rows->second, WIDTH, weights + at.output,
                1, 0, rows->outputs, 1);
}

double perceptron_predict(const perceptron *net, const double *point)
{
    const layout at = layout_for(net->dimensions);
    double inputs[PERCEPTRON_MAX_DIMENSIONS + 1], first[WIDTH], second[WIDTH], output = 0, total = 0;
    search_prepare_libraries();
    set_inputs(net->dimensions, point, inputs);
    for (int member = 0; member < net->member_count; member++) {
        run_forward(at, net->weights + (size_t)member * (size_t)at.end,
                    &(activity){1, inputs, first, second, &output});
        total += output;
    }
    return total / net->member_count;
}

typedef struct {
    layout at;
    activity rows;
    const double *values;
    double *blame; /* [count][WIDTH] the loss's slope at the first layer */
} fitting;

static double slope_at(double output)
{
    const double rest = 1 - output * output;
    return rest * sqrt(rest);
}

/* Each layer's outputs are overwritten with its slopes once nothing needs them. */
static double loss_of(const double *weights, double *gradient, void *context)
{
    const fitting *fit = context;
    const activity *rows = &fit->rows;
    const layout at = fit->at;
    double loss = 0;
    run_forward(at, weights, rows);
    for (int i = 0; i < rows->count; i++) {
        const double error = (rows->outputs[i] - fit->values[i]) / TYPICAL_ERROR,
                     root = sqrt(1 + error * error);
        loss += root - 1;
        rows->outputs[i] = error / root / TYPICAL_ERROR;
    }
    for (int w = 0; w < at.end; w++) {
        loss += WEIGHT_DECAY * weights[w] * weights[w];
        gradient[w] = 2 * WEIGHT_DECAY * weights[w];
    }
    cblas_dgemv(CblasRowMajor, CblasTrans, rows->count, WIDTH, 1, rows->second, WIDTH, rows->outputs, 1, 1,
                gradient + at.output, 1);
    for (size_t i = 0; i < (size_t)rows->count; i++)
        for (size_t unit = 0; unit < UNITS; unit++)
            rows->second[i * WIDTH + unit] =
                rows->outputs[i] * (weights + at.output)[unit] * slope_at(rows->second[i * WIDTH + unit]);
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, WIDTH, UNITS, rows->count, 1, rows->first, WIDTH,
                rows->second, WIDTH, 1, gradient + at.second, UNITS);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, rows->count, UNITS, UNITS, 1, rows->second, WIDTH,
                weights + at.second, UNITS, 0, fit->blame, WIDTH);
    for (size_t cell = 0; cell < (size_t)rows->count * WIDTH; cell++)
        fit->blame[cell] *= slope_at(rows->first[cell]);
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, at.inputs, UNITS, rows->count, 1, rows->inputs,
                at.inputs, fit->blame, WIDTH, 1, gradient, UNITS);
    return loss;
}

static status fit_in(arena *memory, int dimensions, const perceptron_data *data, random_stream random,
                     double *weights, message *why)
{
    const layout at = layout_for(dimensions);
    const size_t count = (size_t)data->count;
    fitting fit = {at,
                   {data->count, ARENA_NEW(memory, double, count *(size_t)at.inputs),
                    ARENA_NEW(memory, double, count *WIDTH), ARENA_NEW(memory, double, count *WIDTH),
                    ARENA_NEW(memory, double, count)},
                   data->values,
                   ARENA_NEW(memory, double, count *WIDTH)};
    double *low = ARENA_NEW(memory, double, at.end), *high = ARENA_NEW(memory, double, at.end);
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);
    for (size_t i = 0; i < count; i++)
        set_inputs(dimensions, data->points + i * (size_t)dimensions,
                   fit.rows.inputs + i * (size_t)at.inputs);
    for (int w = 0; w < at.end; w++) {
        weights[w] = random_normal(&random) / sqrt(w < at.second ? at.inputs : WIDTH);
        low[w] = -LARGEST_WEIGHT;
        high[w] = LARGEST_WEIGHT;
    }
    return descend(loss_of, &fit, at.end, low, high, FIT_EVALUATIONS, weights, why);
}

status perceptron_fit(const perceptron *net, int member, const perceptron_data *data, uint64_t seed,
                      message *why)
{
    arena memory = {0};
    search_prepare_libraries();
    double *weights = net->weights + (size_t)member * (size_t)perceptron_weight_count(net->dimensions);
    const status code =
        fit_in(&memory, net->dimensions, data, random_open(seed, (uint64_t)member), weights, why);
    arena_release(&memory);
    return code;
}
