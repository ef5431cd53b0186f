/* A chart with a named row for each gain and its interval. */
#pragma once

#include "search/estimate.h"
#include "search/search.h"
#include "tuner/report/chart.h"

interval range_with_gain(interval range, search_estimate gain);

chart gain_rows_open(markup *out, int count, interval range, const char *axis_title, const char *title);

/* Returns the row's y. `key` names it in the legend, or is NULL. */
double gain_rows_put(chart *plot, int row, const char *name, search_estimate gain, const char *colour,
                     const char *key);
