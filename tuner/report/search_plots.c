/* Plots of all the trials: time against pause, and the progress of the search. */
#include "tuner/report/sections.h"

#include <stdlib.h>

enum { MOST_NAMED_TRADE_OFFS = 6 };

/* The pause axis is linear up to this share of the iteration time. */
static const double PAUSE_KNEE_SHARE = 0.001;

/* A trade-off is named only if it is faster than the one before by this share of the plot's height. */
static const double NAMED_SPACING = 0.04;

static void put_trials(const page *self, chart *plot, double (*x_of)(const plotted_trial *))
{
    for (int is_within = 0; is_within < 2; is_within++) {
        series dots = series_open(
            plot,
            (pen){PEN_DOTS, is_within ? COLOUR_WITHIN : COLOUR_OVER, self->trials.count > 500 ? 3.5 : 5},
            is_within ? "within the limits" : "over a limit");
        for (const plotted_trial *each = self->trials.items; each < LIST_END(&self->trials); each++)
            if (each->is_within_limits == is_within)
                series_add(&dots, x_of(each), each->change);
        series_close(&dots);
    }
}

/* The trials ran on other seeds and another engine than the verdict, so their times are shown as changes. */
static void open_with_times(const page *self, chart *plot, const char *title)
{
    plot->y = (chart_axis){self->subject->model.job_count > 1 ? "mean change in iteration time"
                                                              : "change in iteration time",
                           self->changes, .unit = UNIT_FRACTION};
    chart_open(plot, title);
}

/* ---- Trade-offs ---- */

static double pause_of(const plotted_trial *trial)
{
    return trial->pause_us;
}

static int compare_pauses(const void *a, const void *b)
{
    const plotted_trial *first = a, *second = b;
    const double difference = first->pause_us != second->pause_us ? first->pause_us - second->pause_us
                              : first->change != second->change   ? first->change - second->change
                                                                  : first->number - second->number;
    return (difference > 0) - (difference < 0);
}

/* The trials that no other beats in both time and pause, by rising pause. Returns how many. */
static int find_front(const page *self, plotted_trial *front)
{
    int count = 0;
    for (int i = 0; i < self->trials.count; i++)
        front[i] = self->trials.items[i];
    qsort(front, (size_t)self->trials.count, sizeof *front, compare_pauses);
    for (int i = 0; i < self->trials.count; i++)
        if (count == 0 || front[i].change < front[count - 1].change)
            front[count++] = front[i];
    return count;
}

static void put_front(chart *plot, const plotted_trial *front, int count)
{
    series steps = series_open(plot, (pen){PEN_LINE, COLOUR_FRONT, 1.5}, NULL);
    for (int i = 0; i < count; i++) {
        series_add(&steps, front[i].pause_us, front[i > 0 ? i - 1 : 0].change);
        series_add(&steps, front[i].pause_us, front[i].change);
    }
    series_close(&steps);
    series dots = series_open(plot, (pen){PEN_DOTS, COLOUR_FRONT, 8}, "best trade-offs");
    for (int i = 0; i < count; i++)
        series_add(&dots, front[i].pause_us, front[i].change);
    series_close(&dots);
}

/* Keeps the one with the least pause, the best within the limits, and those that are clearly faster than the
 * one before. Returns how many. */
static int thin_front(const page *self, plotted_trial *front, int count)
{
    const double spacing = greater(NAMED_SPACING * (self->changes.high - self->changes.low),
                                   (lesser(front->change, self->changes.high) - front[count - 1].change) /
                                       MOST_NAMED_TRADE_OFFS);
    int kept = 1;
    for (int i = 1; i < count; i++)
        if (front[i].number == self->best->number || front[i].change < front[kept - 1].change - spacing)
            front[kept++] = front[i];
    for (int i = 0; i < kept; i++)
        if (front[i].number == self->best->number)
            return kept;
    front[kept] = *self->best; /* another limit than the mean pause has put it off the front */
    return kept + 1;
}

static void list_front(page *self, const plotted_trial *front, int count)
{
    markup_add(&self->out, "<table id=\"trade-offs\">");
    MARKUP_ROW(&self->out, "th", "Trial", "Change in time", "PFC pause", "Limits");
    for (const plotted_trial *each = front; each < front + count; each++)
        MARKUP_ROW(&self->out, "td", units_exact(each->number, UNIT_COUNT).text,
                   cell_percent(each->change).text, metric_text(METRIC_PAUSE_TIME, each->pause_us).text,
                   each->is_within_limits ? "kept" : "broken");
    markup_add(&self->out, "</table>\n<p class=\"aside\">");
    const trial_summary *source = self->result.challenger.trial;
    if (self->result.is_change && source)
        markup_add(&self->out,
                   "The advice comes from trial %d, less any changes that proved needless or unsafe. ",
                   source->number);
    markup_add(
        &self->out,
        "To take one of these in place of the advice, run <code>rocetune confirm --study %lld --trial N</code>, "
        "and give the same options to <code>export</code> and <code>push</code>.</p>\n",
        (long long)self->subject->record.id);
}

void section_trade_offs(page *self)
{
    const scenario *model = &self->subject->model;
    const double limit_us = limit_on(model, METRIC_PAUSE_TIME, &self->current),
                 knee_us = PAUSE_KNEE_SHARE * self->best->time_us;
    plotted_trial *front = ARENA_NEW(self->out.memory, plotted_trial, self->trials.count);
    if (!front)
        return;
    interval pauses = range_with((interval){0, 10 * knee_us}, limit_us);
    for (const plotted_trial *each = self->trials.items; each < LIST_END(&self->trials); each++)
        pauses = range_with(pauses, each->pause_us);
    markup_add(
        &self->out,
        "<h2>Iteration time against pause time</h2>\n<p class=\"aside\">Every complete trial, %d in all, on the fluid engine. Lower and further "
        "left is better. The slowest are drawn at the top edge.%s</p>\n",
        self->trials.count,
        model->job_count > 1 ? " Both axes are weighted means; the limit holds for each workload alone."
                             : "");

    chart plot = {&self->out, FULL_WIDTH, 400,
                  .x = {"PFC pause per iteration, summed over links",
                        {-0.15 * knee_us, 1.3 * pauses.high},
                        .unit = UNIT_TIME,
                        .knee = knee_us}};
    open_with_times(self, &plot, "Iteration time against pause time");
    put_trials(self, &plot, pause_of);
    if (isfinite(limit_us))
        chart_segment(&plot, (pen){PEN_DASHES, COLOUR_LIMIT, 1.5}, "pause limit",
                      (interval){limit_us, limit_us}, self->changes);
    int count = find_front(self, front);
    put_front(&plot, front, count);
    chart_dot(&plot, (pen){PEN_DOTS, COLOUR_CURRENT, 10}, NULL, self->current.of[METRIC_PAUSE_TIME], 0);
    chart_label(&plot, self->current.of[METRIC_PAUSE_TIME], 0, BESIDE, COLOUR_CURRENT, "current");
    count = thin_front(self, front, count);
    for (const plotted_trial *each = front; each < front + count; each++)
        if (each->number > 0 && each->change < self->changes.high)
            chart_label(&plot, each->pause_us, each->change, BELOW, "#006b4e",
                        units_exact(each->number, UNIT_COUNT).text);
    chart_close(&plot);
    list_front(self, front, count);
}

/* ---- Progress ---- */

static double number_of(const plotted_trial *trial)
{
    return trial->number;
}

void section_progress(page *self)
{
    const double last = LIST_END(&self->trials)[-1].number;
    markup_add(
        &self->out,
        "<h2>Progress of the search</h2>\n<p class=\"aside\">If the line is still falling at the right, more trials may pay: "
        "<code>rocetune resume --trials N</code>.</p>\n");
    chart plot = {&self->out, FULL_WIDTH, 280,
                  .x = {"trial", {-0.01 * last, greater(1.01 * last, 1)}, .unit = UNIT_COUNT}};
    open_with_times(self, &plot, "Progress of the search");
    put_trials(self, &plot, number_of);
    series line = series_open(&plot, (pen){PEN_LINE, COLOUR_CHOSEN, 2}, "best so far within the limits");
    double least = NAN;
    for (const plotted_trial *each = self->trials.items; each < LIST_END(&self->trials); each++)
        if (each->is_within_limits && !(each->change >= least)) {
            series_add(&line, each->number, least);
            least = each->change;
            series_add(&line, each->number, least);
        }
    series_add(&line, last, least);
    series_close(&line);
    chart_close(&plot);
}
