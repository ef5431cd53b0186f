/* The least of a cheap function over the unit cube, by NLopt's DIRECT and then Subplex. */
#pragma once

#include "common/status.h"

typedef double (*search_cost)(const double *point, const void *context);
status search_minimise(search_cost cost, const void *context, int dimensions, double *point, message *why);
