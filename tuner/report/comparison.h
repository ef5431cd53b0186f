/* A plot of `compare`'s alternatives, as an SVG file. */
#pragma once

#include "tuner/result/summary.h"

#define PLOT_MARK "<!-- rocetune comparison -->\n"

/* NULL when memory runs out. */
const char *comparison_plot(const alternative_summaries *alternatives, arena *memory);
