#include "tuner/report/gain_rows.h"

enum { ROW_HEIGHT = 26, MARGINS_HEIGHT = 84, NAMES_WIDTH = 250 };

interval range_with_gain(interval range, search_estimate gain)
{
    return range_with(range_with(range_with(range, gain.mean), gain.low), gain.high);
}

chart gain_rows_open(markup *out, int count, interval range, const char *axis_title, const char *title)
{
    chart plot = {out,
                  FULL_WIDTH,
                  MARGINS_HEIGHT + ROW_HEIGHT * count,
                  NAMES_WIDTH,
                  .x = {axis_title, range_padded(range_with(range, 0)), .unit = UNIT_FRACTION},
                  .y = {.range = {-count, 0}, .has_own_ticks = true}};
    chart_open(&plot, title);
    chart_segment(&plot, (pen){PEN_LINE, "#777777", 1}, NULL, (interval){0, 0}, plot.y.range);
    return plot;
}

double gain_rows_put(chart *plot, int row, const char *name, search_estimate gain, const char *colour,
                     const char *key)
{
    const double y = -row - 0.5;
    chart_y_tick(plot, y, name);
    chart_segment(plot, (pen){PEN_LINE, colour, 2}, NULL, (interval){gain.low, gain.high}, (interval){y, y});
    chart_dot(plot, (pen){PEN_DOTS, colour, 9}, key, gain.mean, y);
    return y;
}
