#include "search/space.h"

#include "common/units.h"

#include <math.h>
#include <string.h>

enum { COARSE_LEVELS = 8, RELIEF_STEPS = 64 };

static double warp(const search_parameter *parameter, double value)
{
    if (parameter->scale == SCALE_LOG)
        return log(value + (parameter->low == 0 ? parameter->step : 0));
    return parameter->scale == SCALE_LOG_FROM_TOP ? -log(parameter->top - value) : value;
}

static double unwarp(const search_parameter *parameter, double warped)
{
    if (parameter->scale == SCALE_LOG)
        return exp(warped) - (parameter->low == 0 ? parameter->step : 0);
    return parameter->scale == SCALE_LOG_FROM_TOP ? parameter->top - exp(-warped) : warped;
}

/* The cube reaches nearly half a step past each bound, so that the bounds are drawn as often as the rest. */
static void warped_bounds(const search_parameter *parameter, double *low, double *high)
{
    *low = warp(parameter, parameter->low - 0.49 * parameter->step);
    *high = warp(parameter, parameter->high + 0.49 * parameter->step);
}

static double decode(const search_parameter *parameter, double coordinate)
{
    double low, high, step = parameter->step;
    warped_bounds(parameter, &low, &high);
    double value = unwarp(parameter, low + coordinate * (high - low));
    const double slack = 1e-6 * step; /* a bound decodes to itself, however many digits it has */
    if (coordinate <= 0 || value <= parameter->low + slack)
        return parameter->low;
    if (coordinate >= 1 || value >= parameter->high - slack)
        return parameter->high;
    if (step >= 1) {
        while (parameter->scale == SCALE_LOG && value >= 1000 * step)
            step *= 10;
        value = round(value / step) * step;
    } else if (step > 0) {
        value = round(value / step) / round(1 / step); /* 7 / 100, since 7 * 0.01 is another number */
    }
    return clamped(value, parameter->low, parameter->high) + 0.0;
}

static double encode(const search_parameter *parameter, double value)
{
    double low, high;
    warped_bounds(parameter, &low, &high);
    if (value < parameter->low || value > parameter->high)
        return value < parameter->low ? 0 : 1;
    return high <= low ? 0.5 : clamped((warp(parameter, value) - low) / (high - low), 0, 1);
}

void space_decode(const search_space *space, const double *point, double *values)
{
    for (int moved = 0; moved <= RELIEF_STEPS; moved++) {
        for (int d = 0; d < space->dimensions; d++) {
            const search_parameter *parameter = &space->parameters[d];
            if (moved == 0 || parameter->relief != 0)
                values[d] = decode(parameter, point[d] + (double)(parameter->relief * moved) / RELIEF_STEPS);
        }
        if (!space->allows || space->allows(space->context, values))
            return;
    }
}

void space_encode(const search_space *space, const double *values, double *point)
{
    for (int d = 0; d < space->dimensions; d++)
        point[d] = encode(&space->parameters[d], values[d]);
}

void space_snap(const search_space *space, double *point)
{
    double values[SEARCH_MAX_DIMENSIONS] = {0};
    space_decode(space, point, values);
    space_encode(space, values, point);
}

double parameter_snap(const search_parameter *parameter, double coordinate)
{
    return encode(parameter, decode(parameter, coordinate));
}

bool parameter_is_coarse(const search_parameter *parameter)
{
    return parameter->high - parameter->low < COARSE_LEVELS * parameter->step;
}
