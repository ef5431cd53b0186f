#include "tuner/report/comparison.h"

#include "tuner/report/gain_rows.h"
#include "tuner/text/layout.h"

const char *comparison_plot(const alternative_summaries *alternatives, arena *memory)
{
    markup out = {.memory = memory};
    interval range = NO_RANGE;
    for (const alternative_summary *each = alternatives->items; each < LIST_END(alternatives); each++)
        range = range_with_gain(range, each->gain);
    markup_add(&out, PLOT_MARK);
    chart plot = gain_rows_open(&out, alternatives->count, range, "time saved, with its 95% interval",
                                "Gain of each alternative");
    for (int i = 0; i < alternatives->count; i++) {
        const alternative_summary *each = &alternatives->items[i];
        const search_estimate gain = each->gain;
        const double y = gain_rows_put(&plot, i, cell_of("%.34s", each->name).text, gain,
                                       i == 0 ? COLOUR_CURRENT : COLOUR_CHOSEN, NULL);
        if (i > 0 && !each->taken.stall)
            chart_label(&plot, gain.mean, y, BESIDE, COLOUR_CHOSEN, cell_percent(gain.mean).text);
    }
    chart_close(&plot);
    return markup_finish(&out);
}
