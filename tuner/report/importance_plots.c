/* Which settings matter, by a regression over the trials. A setting's effect is the mean change in the
 * estimated time when it alone is moved across its range, from each of the points that were fitted. */
#include "search/regression.h"
#include "tuner/report/sections.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_TRIALS = 12, LEVELS = 5, SLICE_POINTS = 41, MOST_SLICES = 6, BAR_HEIGHT = 22 };

/* A setting gets a slice if its effect is at least this share of the largest. */
static const double NOTABLE_SHARE = 0.1;

typedef struct {
    int dimension;
    double effect;
} influence;

typedef struct {
    int dimensions, count;
    double *points, *changes; /* [count] fitted */
    int query_count;          /* for each dimension: LEVELS from each fitted point, then a slice */
    double *queries, *estimates;
} regression;

static int compare_effects(const void *a, const void *b)
{
    const influence *first = a, *second = b;
    return first->effect != second->effect ? (first->effect < second->effect ? 1 : -1)
                                           : first->dimension - second->dimension;
}

/* Trials from all through the search, the best among them. Far slower ones are capped, so that they do not
 * drown the rest. */
static void choose_points(const page *self, regression *fit)
{
    const size_t row_bytes = (size_t)fit->dimensions * sizeof(double);
    const double cap = self->changes.high + (self->changes.high - self->changes.low);
    for (int i = 0; i < fit->count; i++) {
        /* The early trials are spread widest, so they are taken most densely. */
        const double share = (double)i / fit->count;
        const plotted_trial *trial =
            &self->trials.items[i + (int)(share * share * (self->trials.count - fit->count))];
        trial = i == fit->count - 1 ? self->best : trial;
        memcpy(fit->points + (size_t)i * (size_t)fit->dimensions, trial->point, row_bytes);
        fit->changes[i] = lesser(trial->change, cap);
    }
}

static void lay_queries(const page *self, regression *fit)
{
    double *query = fit->queries;
    for (int d = 0; d < fit->dimensions; d++)
        for (int q = 0; q < fit->query_count; q++, query += fit->dimensions) {
            const int step = q - LEVELS * fit->count;
            memcpy(query,
                   step < 0 ? fit->points + (size_t)(q / LEVELS) * (size_t)fit->dimensions
                            : self->best->point,
                   (size_t)fit->dimensions * sizeof *query);
            query[d] = parameter_snap(&self->space.space.parameters[d],
                                      step < 0 ? (q % LEVELS + 0.5) / LEVELS : step / (SLICE_POINTS - 1.0));
        }
}

static status regress(const page *self, regression *fit, message *why)
{
    arena *memory = self->out.memory;
    fit->dimensions = self->space.space.dimensions;
    fit->count = (int)lesser(self->trials.count, SEARCH_MOST_REGRESSED);
    fit->query_count = LEVELS * fit->count + SLICE_POINTS;
    const int total = fit->query_count * fit->dimensions;
    fit->points = ARENA_NEW(memory, double, fit->count * fit->dimensions);
    fit->changes = ARENA_NEW(memory, double, fit->count);
    fit->queries = ARENA_NEW(memory, double, total * fit->dimensions);
    fit->estimates = ARENA_NEW(memory, double, total);
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);
    choose_points(self, fit);
    lay_queries(self, fit);
    return search_regress(fit->dimensions, fit->points, fit->changes, fit->count, fit->queries, total,
                          fit->estimates, why);
}

static influence influence_of(const regression *fit, int dimension)
{
    influence found = {dimension, 0};
    const double *estimates = fit->estimates + (size_t)dimension * (size_t)fit->query_count;
    for (int i = 0; i < fit->count; i++, estimates += LEVELS) {
        interval range = NO_RANGE;
        for (int level = 0; level < LEVELS; level++)
            range = range_with(range, estimates[level]);
        found.effect += (range.high - range.low) / fit->count;
    }
    return found;
}

static const setting_key *key_of(const page *self, int dimension)
{
    const scenario *model = &self->subject->model;
    return &model->current.entries[model->tuning.varied[dimension].entry].key;
}

static void put_bars(page *self, const influence *ranked, int count)
{
    chart plot = {&self->out,
                  FULL_WIDTH,
                  84 + BAR_HEIGHT * count,
                  250,
                  .x = {"mean change in iteration time across the setting's range",
                        {0, greater(1.1 * ranked->effect, 1e-3)},
                        .unit = UNIT_FRACTION},
                  .y = {.range = {-count, 0}, .has_own_ticks = true}};
    chart_open(&plot, "Which settings matter");
    for (int i = 0; i < count; i++) {
        chart_y_tick(&plot, -i - 0.5, setting_key_text(key_of(self, ranked[i].dimension)).text);
        chart_segment(&plot, (pen){PEN_LINE, COLOUR_CHOSEN, 8}, NULL, (interval){0, ranked[i].effect},
                      (interval){-i - 0.5, -i - 0.5});
    }
    chart_close(&plot);
}

static void put_setting_ticks(const page *self, const chart *plot, int dimension)
{
    const setting_id id = key_of(self, dimension)->id;
    const search_parameter *parameter = &self->space.space.parameters[dimension];
    /* One dimension alone, without the rule between settings. */
    const search_space line = {.dimensions = 1, .parameters = {*parameter}};
    double earlier = NAN;
    for (int tick = 0; tick < LEVELS; tick++) {
        double value, at = parameter_snap(parameter, tick / (LEVELS - 1.0));
        space_decode(&line, &at, &value);
        if (value != earlier)
            chart_x_tick(
                plot, at,
                setting_value_text(id, setting_table[id].words
                                           ? self->subject->model.tuning.varied[dimension].choices[(int)value]
                                           : value)
                    .text);
        earlier = value;
    }
}

static void put_slice(page *self, const regression *fit, int dimension)
{
    const setting_text name = setting_key_text(key_of(self, dimension));
    chart plot = {&self->out, HALF_WIDTH, 250, .x = {name.text, {-0.04, 1.04}, .has_own_ticks = true},
                  .y = {"change in iteration time", self->changes, .unit = UNIT_FRACTION}};
    chart_open(&plot, name.text);
    put_setting_ticks(self, &plot, dimension);
    series dots = series_open(&plot, (pen){PEN_DOTS, COLOUR_OVER, 3}, "trials");
    for (const plotted_trial *each = self->trials.items; each < LIST_END(&self->trials); each++)
        series_add(&dots, each->point[dimension], each->change);
    series_close(&dots);
    series line = series_open(&plot, (pen){PEN_LINE, COLOUR_CHOSEN, 2}, "estimate");
    for (int q = (dimension + 1) * fit->query_count - SLICE_POINTS; q < (dimension + 1) * fit->query_count;
         q++)
        series_add(&line, fit->queries[q * fit->dimensions + dimension], fit->estimates[q]);
    series_close(&line);
    chart_dot(&plot, (pen){PEN_DOTS, COLOUR_FRONT, 9}, "best", self->best->point[dimension],
              self->best->change);
    const double today = self->trials.items->point[dimension];
    chart_segment(&plot, (pen){PEN_DASHES, COLOUR_CURRENT, 1}, "current", (interval){today, today},
                  self->changes);
    chart_close(&plot);
}

status section_importance(page *self, message *why)
{
    regression fit;
    influence ranked[MAX_VARIED] = {{0}};
    markup_add(&self->out, "<h2>Which settings matter</h2>\n");
    if (self->trials.count < LEAST_TRIALS || self->space.space.dimensions == 0) {
        markup_add(&self->out, "<p class=\"aside\">It takes at least %d trials to tell.</p>\n", LEAST_TRIALS);
        return STATUS_OK;
    }
    TRY(regress(self, &fit, why));
    for (int d = 0; d < fit.dimensions; d++)
        ranked[d] = influence_of(&fit, d);
    qsort(ranked, (size_t)fit.dimensions, sizeof *ranked, compare_effects);
    markup_add(
        &self->out,
        "<p class=\"aside\">Estimated by a regression on %d of the trials, with the far slower ones capped; not simulated. Each slice below moves one setting, with the "
        "others as in the best trial, %d. Its dots are all the trials, whatever their other settings.</p>\n",
        fit.count, self->best->number);
    put_bars(self, ranked, fit.dimensions);
    markup_add(&self->out, "<div class=\"row\">");
    for (int i = 0;
         i < lesser(fit.dimensions, MOST_SLICES) && ranked[i].effect >= NOTABLE_SHARE * ranked->effect; i++)
        put_slice(self, &fit, ranked[i].dimension);
    markup_add(&self->out, "</div>\n");
    return STATUS_OK;
}
