/* Plots as SVG. Each stands alone, with no style sheet or script. Values beyond an axis are drawn at its end.
 */
#pragma once

#include "common/units.h"
#include "tuner/report/markup.h"

#include <math.h>

/* From Okabe and Ito's palette, which the colour-blind can tell apart. */
#define COLOUR_CHOSEN "#0072b2"
#define COLOUR_CURRENT "#222222"
#define COLOUR_WITHIN "#56b4e9"
#define COLOUR_OVER "#bbbbbb"
#define COLOUR_LIMIT "#d55e00"
#define COLOUR_FRONT "#009e73"

enum { FULL_WIDTH = 920, HALF_WIDTH = 450 };

typedef struct {
    const char *title;
    interval range; /* from the left, or from the bottom */
    unit_kind unit; /* of the ticks that it makes; times are in microseconds */
    double knee;    /* above 0: linear up to about here, and logarithmic beyond */
    bool has_own_ticks;
} chart_axis;

typedef struct {
    markup *out;
    int width, height;
    int left; /* the room for labels; 0 for the usual */
    chart_axis x, y;
    double key_x; /* where the legend goes on */
} chart;

/* The title is for screen readers. */
void chart_open(chart *plot, const char *title);
void chart_close(const chart *plot);

void chart_x_tick(const chart *plot, double x, const char *label);
void chart_y_tick(const chart *plot, double y, const char *label);

typedef enum { PEN_DOTS, PEN_LINE, PEN_DASHES } pen_kind;

typedef struct {
    pen_kind kind;
    const char *colour;
    double width;
} pen;

/* A series is opened, given its points, and closed. With a name it has a place in the legend. */
typedef struct {
    const chart *plot;
    pen_kind kind;
    int count;
} series;

series series_open(chart *plot, pen style, const char *name);
void series_add(series *drawn, double x, double y); /* NaN is passed over */
void series_close(const series *drawn);

void chart_dot(chart *plot, pen style, const char *name, double x, double y);
void chart_segment(chart *plot, pen style, const char *name, interval x, interval y);

typedef enum { BESIDE, BELOW } label_side;

void chart_label(const chart *plot, double x, double y, label_side side, const char *colour,
                 const char *text);

/* Grown to hold the value, unless that is not finite. */
#define NO_RANGE ((interval){INFINITY, -INFINITY})
interval range_with(interval range, double value);

/* With a margin at both ends, and never empty. */
interval range_padded(interval range);
