#include "tuner/report/chart.h"

#include <math.h>
#include <string.h>

enum {
    TOP = 30,
    RIGHT = 24,
    BOTTOM = 44,
    USUAL_LEFT = 92,
    LETTER_WIDTH = 7,
    X_TICK_SPACING = 110,
    Y_TICK_SPACING = 50
};

interval range_with(interval range, double value)
{
    return isfinite(value) ? (interval){lesser(range.low, value), greater(range.high, value)} : range;
}

interval range_padded(interval range)
{
    if (range.low > range.high)
        return (interval){0, 1};
    const double margin = greater(0.06 * (range.high - range.low), greater(2e-3 * fabs(range.high), 1e-3));
    return (interval){range.low - margin, range.high + margin};
}

/* ---- Axes ---- */

static double warped(const chart_axis *axis, double value)
{
    return axis->knee > 0 ? asinh(value / axis->knee) : value;
}

static double share_along(const chart_axis *axis, double value)
{
    const double low = warped(axis, axis->range.low), high = warped(axis, axis->range.high);
    return high > low ? clamped((warped(axis, value) - low) / (high - low), 0, 1) : 0.5;
}

static double x_at(const chart *plot, double x)
{
    return plot->left + share_along(&plot->x, x) * (plot->width - plot->left - RIGHT);
}

static double y_at(const chart *plot, double y)
{
    return plot->height - BOTTOM - share_along(&plot->y, y) * (plot->height - TOP - BOTTOM);
}

static void put_text(const chart *plot, double x, double y, const char *attributes, const char *text)
{
    markup_add(plot->out, "<text x=\"%.0f\" y=\"%.0f\" %s>%s</text>\n", x, y, attributes,
               escaped(plot->out, text));
}

void chart_x_tick(const chart *plot, double x, const char *label)
{
    markup_add(plot->out, "<path d=\"M%.1f %dV%d\" stroke=\"#e6e6e6\"/>", x_at(plot, x), TOP,
               plot->height - BOTTOM);
    put_text(plot, x_at(plot, x), plot->height - BOTTOM + 16, "text-anchor=\"middle\"", label);
}

void chart_y_tick(const chart *plot, double y, const char *label)
{
    markup_add(plot->out, "<path d=\"M%d %.1fH%d\" stroke=\"#e6e6e6\"/>", plot->left, y_at(plot, y),
               plot->width - RIGHT);
    put_text(plot, plot->left - 9, y_at(plot, y) + 4, "text-anchor=\"end\"", label);
}

static unit_text tick_text(const chart_axis *axis, double value)
{
    if (value == 0)
        return (unit_text){"0"};
    return axis->unit == UNIT_TIME ? units_rounded(value / 1e6, UNIT_TIME) : units_rounded(value, axis->unit);
}

/* At multiples of 1, 2 or 5 times a power of ten, or beyond a knee at the powers themselves. */
static void put_ticks(const chart *plot, const chart_axis *axis, double most,
                      void (*tick)(const chart *, double, const char *))
{
    const interval range = axis->range;
    if (axis->has_own_ticks || !(range.high > range.low))
        return;
    if (axis->knee > 0) {
        tick(plot, 0, "0");
        for (int power = (int)ceil(log10(axis->knee)); pow(10, power) <= range.high; power++)
            tick(plot, pow(10, power), tick_text(axis, pow(10, power)).text);
        return;
    }
    const double least = greater((range.high - range.low) / most, axis->unit == UNIT_COUNT),
                 power = pow(10, floor(log10(least)));
    const double step = power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
    const double first = ceil(range.low / step);
    for (int i = 0; i <= most && (first + i) * step <= range.high; i++)
        tick(plot, (first + i) * step, tick_text(axis, (first + i) * step).text);
}

void chart_open(chart *plot, const char *title)
{
    plot->left = plot->left ? plot->left : USUAL_LEFT;
    plot->key_x = plot->left;
    markup_add(
        plot->out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" aria-label=\"%s\" viewBox=\"0 0 %d %d\" width=\"%d\" "
        "font-family=\"sans-serif\" font-size=\"12\" fill=\"#444\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
        escaped(plot->out, title), plot->width, plot->height, plot->width);
    put_ticks(plot, &plot->x, (plot->width - plot->left) / (double)X_TICK_SPACING + 2, chart_x_tick);
    put_ticks(plot, &plot->y, (plot->height - TOP - BOTTOM) / (double)Y_TICK_SPACING + 2, chart_y_tick);
    markup_add(plot->out, "<path d=\"M%d %dV%dH%d\" stroke=\"#999\" fill=\"none\"/>\n", plot->left, TOP,
               plot->height - BOTTOM, plot->width - RIGHT);
    put_text(plot, (plot->left + plot->width - RIGHT) / 2.0, plot->height - 8, "text-anchor=\"middle\"",
             plot->x.title);
    if (plot->y.title)
        put_text(plot, (BOTTOM - TOP - plot->height) / 2.0, 14,
                 "text-anchor=\"middle\" transform=\"rotate(-90)\"", plot->y.title);
}

void chart_close(const chart *plot)
{
    markup_add(plot->out, "</svg>\n");
}

/* ---- Marks ---- */

/* A dot is a stroke of no length with round ends, so that thousands make one short path. */
static void open_path(const chart *plot, pen style)
{
    markup_add(
        plot->out,
        "<path fill=\"none\" stroke=\"%s\" stroke-width=\"%g\" stroke-linecap=\"round\" stroke-linejoin=\"round\"%s d=\"",
        style.colour, style.width, style.kind == PEN_DASHES ? " stroke-dasharray=\"5 5\"" : "");
}

series series_open(chart *plot, pen style, const char *name)
{
    if (name) {
        const int length = style.kind == PEN_DOTS ? 0 : 16;
        open_path(plot, style);
        markup_add(plot->out, "M%.0f 14h%d\"/>", plot->key_x + 4, length);
        put_text(plot, plot->key_x + length + 14, 18, "", name);
        plot->key_x += length + 26 + LETTER_WIDTH * (double)strlen(name);
    }
    open_path(plot, style);
    return (series){plot, style.kind, 0};
}

void series_add(series *drawn, double x, double y)
{
    const bool is_dot = drawn->kind == PEN_DOTS;
    if (!isnan(x) && !isnan(y))
        markup_add(drawn->plot->out, "%c%.1f %.1f%s", drawn->count++ == 0 || is_dot ? 'M' : 'L',
                   x_at(drawn->plot, x), y_at(drawn->plot, y), is_dot ? "h0" : "");
}

void series_close(const series *drawn)
{
    markup_add(drawn->plot->out, "\"/>\n");
}

void chart_dot(chart *plot, pen style, const char *name, double x, double y)
{
    series drawn = series_open(plot, style, name);
    series_add(&drawn, x, y);
    series_close(&drawn);
}

void chart_segment(chart *plot, pen style, const char *name, interval x, interval y)
{
    series drawn = series_open(plot, style, name);
    series_add(&drawn, x.low, y.low);
    series_add(&drawn, x.high, y.high);
    series_close(&drawn);
}

void chart_label(const chart *plot, double x, double y, label_side side, const char *colour, const char *text)
{
    const bool goes_left = x_at(plot, x) + 10 + LETTER_WIDTH * (double)strlen(text) > plot->width;
    char attributes[160];
    text_format(attributes, sizeof attributes,
                "fill=\"%s\" text-anchor=\"%s\" stroke=\"#fff\" stroke-width=\"3\" paint-order=\"stroke\"",
                colour,
                side == BELOW ? "middle"
                : goes_left   ? "end"
                              : "start");
    if (!isnan(x) && !isnan(y))
        put_text(plot,
                 x_at(plot, x) + (side == BELOW ? 0
                                  : goes_left   ? -7
                                                : 7),
                 y_at(plot, y) + (side == BELOW ? 16 : -5), attributes, text);
}
