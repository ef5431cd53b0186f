/* Plots of the semifinal, in which the finalists and the baselines ran on the same seeds. */
#include "tuner/report/sections.h"

#include "tuner/report/gain_rows.h"
#include "tuner/result/tables.h"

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
static lead lead_over(const entrant_summary *baseline, search_estimate advised, bool is_current)
{
    const search_estimate own = is_current ? (search_estimate){0} : baseline->gain;
    const double ratio = (1 - advised.mean) / (1 - own.mean);
    const double spread =
        ratio * hypot(half_width(advised) / (1 - advised.mean), half_width(own) / (1 - own.mean));
    lead found = {.gain = {.mean = 1 - ratio, .low = 1 - ratio - spread, .high = 1 - ratio + spread}};
    const char *fault = fate_text(baseline);
    text_format(found.name, sizeof found.name, *fault ? "%s (%s)" : "%s", baseline->name, fault);
    return found;
}

void section_baselines(page *self)
{
    const entrant_summaries *baselines = &self->result.baselines;
    const int count = (int)lesser(baselines->count, MAX_BASELINES);
    lead leads[MAX_BASELINES];
    interval range = NO_RANGE;
    for (int i = 0; i < count; i++) {
        leads[i] = lead_over(&baselines->items[i], self->result.gain, i == 0);
        range = range_with_gain(range, leads[i].gain);
    }
    markup_add(
        &self->out,
        "<h2>Gain over each baseline</h2>\n<p class=\"aside\">The share of each baseline's iteration time that the %s settings "
        "save, with its 95%% interval. The vendors' presets ran on %d seeds each.</p>\n",
        self->result.is_change ? "advised" : "current", self->result.confirmation.semifinal_seed_count);
    chart plot = gain_rows_open(&self->out, count, range, "time saved", "Gain over each baseline");
    for (int i = 0; i < count; i++)
        chart_label(&plot, leads[i].gain.mean,
                    gain_rows_put(&plot, i, leads[i].name, leads[i].gain, COLOUR_CHOSEN, NULL), BESIDE,
                    COLOUR_CHOSEN, cell_percent(leads[i].gain.mean).text);
    chart_close(&plot);
}

/* ---- Finalists ---- */

static double fluid_gain_of(const entrant_summary *finalist)
{
    return finalist->trial ? finalist->trial->fluid_gain : NAN;
}

void section_engines(page *self)
{
    const entrant_summaries *finalists = &self->result.finalists;
    const bool is_on_packets = self->result.confirmation.is_semifinal_on_packets;
    interval range = NO_RANGE;
    for (const entrant_summary *each = finalists->items; each < LIST_END(finalists); each++)
        range = range_with(range_with_gain(range, each->gain), fluid_gain_of(each));
    if (finalists->count == 0)
        return;
    markup_add(
        &self->out,
        "<h2>Fluid against packets</h2>\n<p class=\"aside\">%s The fluid figures are the best of many, so they tend to flatter.</p>\n",
        is_on_packets
            ? "Each finalist's gain in the search, and when it ran again on the packet engine with other seeds."
            : "The budget for packets did not reach the finalists, so they ran again on the fluid engine, with other seeds.");
    chart plot = gain_rows_open(&self->out, finalists->count, range, "time saved over the current settings",
                                "Fluid against packet results");
    for (int i = 0; i < finalists->count; i++) {
        const entrant_summary *each = &finalists->items[i];
        char name[80];
        text_format(name, sizeof name, "%s%s", each->name, each->is_within_limits ? "" : " (breaks a limit)");
        const double y = gain_rows_put(&plot, i, name, each->gain, COLOUR_CHOSEN,
                                       i > 0           ? NULL
                                       : is_on_packets ? "packets, with 95% interval"
                                                       : "again, with 95% interval");
        chart_dot(&plot, (pen){PEN_DOTS, COLOUR_LIMIT, 6}, i > 0 ? NULL : "fluid, in the search",
                  fluid_gain_of(each), y);
    }
    chart_close(&plot);
}
