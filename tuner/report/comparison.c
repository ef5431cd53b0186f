#include "tuner/report/comparison.h"

#include "tuner/report/gain_rows.h"
#include "tuner/text/layout.h"

const char *comparison_plot(const json_t *alternatives, arena *memory)
{
    markup out = {.memory = memory};
    interval range = NO_RANGE;
    const json_t *each;
    size_t i;
    json_array_foreach (alternatives, i, each)
        range = range_with_gain(range, gain_of(each));
    markup_add(&out, PLOT_MARK);
    chart plot = gain_rows_open(&out, (int)json_array_size(alternatives), range,
                                "time saved, with its 95% interval", "Gain of each alternative");
    json_array_foreach (alternatives, i, each) {
        const search_estimate gain = gain_of(each);
        const double y = gain_rows_put(&plot, (int)i, cell_of("%.34s", text_member(each, "name")).text, gain,
                                       i == 0 ? COLOUR_CURRENT : COLOUR_CHOSEN, NULL);
        if (i > 0 && !json_object_get(each, "stall"))
            chart_label(&plot, gain.mean, y, BESIDE, COLOUR_CHOSEN, cell_percent(gain.mean).text);
    }
    chart_close(&plot);
    return markup_finish(&out);
}
