/* Plots of the semifinal, in which the finalists and the baselines ran on the same seeds. */
#include "tuner/report/sections.h"

#include "tuner/report/gain_rows.h"
#include "tuner/result/remarks.h"

/* ---- Baselines ---- */

typedef struct {
    char name[80];
    search_estimate gain;
} lead;

static double half_width(search_estimate gain)
{
    return (gain.high - gain.low) / 2;
}

/* Both gains are over the current settings, but on different seeds, so their errors add in squares. */
static lead lead_over(const json_t *baseline, search_estimate advised, bool is_current)
{
    const search_estimate own = is_current ? (search_estimate){0} : gain_of(baseline);
    const double ratio = (1 - advised.mean) / (1 - own.mean);
    const double spread =
        ratio * hypot(half_width(advised) / (1 - advised.mean), half_width(own) / (1 - own.mean));
    lead found = {.gain = {.mean = 1 - ratio, .low = 1 - ratio - spread, .high = 1 - ratio + spread}};
    text_format(found.name, sizeof found.name, "%s%s", text_member(baseline, "name"),
                json_object_get(baseline, "stall")                         ? " (stalls)"
                : json_is_true(json_object_get(baseline, "within_limits")) ? ""
                                                                           : " (breaks a limit)");
    return found;
}

void section_baselines(page *self)
{
    const json_t *baselines = json_object_get(self->result, "baselines");
    const int count = (int)lesser((double)json_array_size(baselines), MAX_BASELINES);
    lead leads[MAX_BASELINES];
    interval range = NO_RANGE;
    for (int i = 0; i < count; i++) {
        leads[i] = lead_over(json_array_get(baselines, (size_t)i), gain_of(self->result), i == 0);
        range = range_with_gain(range, leads[i].gain);
    }
    markup_add(
        &self->out,
        "<h2>Gain over each baseline</h2>\n<p class=\"aside\">The share of each baseline's iteration time that the %s settings "
        "save, with its 95%% interval. The vendors' presets ran on %.0f seeds each.</p>\n",
        self->is_change ? "advised" : "current",
        number_member(json_object_get(self->result, "confirmation"), "heat_seeds"));
    chart plot = gain_rows_open(&self->out, count, range, "time saved", "Gain over each baseline");
    for (int i = 0; i < count; i++)
        chart_label(&plot, leads[i].gain.mean,
                    gain_rows_put(&plot, i, leads[i].name, leads[i].gain, COLOUR_CHOSEN, NULL), BESIDE,
                    COLOUR_CHOSEN, cell_percent(leads[i].gain.mean).text);
    chart_close(&plot);
}

/* ---- Finalists ---- */

void section_engines(page *self)
{
    const json_t *finalists = json_object_get(self->result, "finalists"), *each;
    const bool is_on_packets = semifinal_was_on_packets(self->result);
    interval range = NO_RANGE;
    size_t i;
    json_array_foreach (finalists, i, each)
        range = range_with(range_with_gain(range, gain_of(each)), number_member(each, "fluid_gain"));
    if (json_array_size(finalists) == 0)
        return;
    markup_add(
        &self->out,
        "<h2>Fluid against packets</h2>\n<p class=\"aside\">%s The fluid figures are the best of many, so they tend to flatter.</p>\n",
        is_on_packets
            ? "Each finalist's gain in the search, and when it ran again on the packet engine with other seeds."
            : "The budget for packets did not reach the finalists, so they ran again on the fluid engine, with other seeds.");
    chart plot = gain_rows_open(&self->out, (int)json_array_size(finalists), range,
                                "time saved over the current settings", "Fluid against packet results");
    json_array_foreach (finalists, i, each) {
        char name[80];
        text_format(name, sizeof name, "%s%s", text_member(each, "name"),
                    json_is_true(json_object_get(each, "within_limits")) ? "" : " (breaks a limit)");
        const double y = gain_rows_put(&plot, (int)i, name, gain_of(each), COLOUR_CHOSEN,
                                       i > 0           ? NULL
                                       : is_on_packets ? "packets, with 95% interval"
                                                       : "again, with 95% interval");
        chart_dot(&plot, (pen){PEN_DOTS, COLOUR_LIMIT, 6}, i > 0 ? NULL : "fluid, in the search",
                  number_member(each, "fluid_gain"), y);
    }
    chart_close(&plot);
}
