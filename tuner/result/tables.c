#include "tuner/result/tables.h"

#include "models/parsing/names.h"
#include "tuner/result/places.h"

#include <math.h>

#define ROW(...) take(context, (const char *const[]){__VA_ARGS__, NULL})

cell metric_cell(const json_t *object, metric_id id)
{
    const double value = number_member(object, metric_table[id].name);
    return cell_of("%s", isnan(value) ? "-" : metric_text(id, value).text);
}

cell change_interval(const json_t *gain)
{
    if (isnan(number_member(gain, "low")))
        return (cell){""};
    return cell_of("%s to %s", cell_percent(-number_member(gain, "high")).text,
                   cell_percent(-number_member(gain, "low")).text);
}

static cell change_of(const json_t *object, const char *gain_name)
{
    return cell_percent(-number_member(json_object_get(object, gain_name), "mean"));
}

place_id step_place(const json_t *step)
{
    const int where = names_find(place_names, text_member(step, "where"));
    return where < 0 ? PLACE_JOB : (place_id)where;
}

const char *unstaged_remark(const json_t *result)
{
    const json_t *steps = json_object_get(result, "steps");
    return json_array_size(steps) > 1 && json_is_null(json_object_get(json_array_get(steps, 0), "gain"))
               ? "An earlier release measured this advice only as a whole, so a part of it may do worse than none."
               : "";
}

cell step_title(const json_t *result, size_t index)
{
    const json_t *each = json_array_get(json_object_get(result, "steps"), index);
    const char *preset = text_member(each, "preset");
    return cell_of("%s %zu: %s%s", json_is_null(json_object_get(each, "gain")) ? "Part" : "Step", index + 1,
                   place_text(step_place(each)), *preset ? cell_of(" (preset %.32s)", preset).text : "");
}

void table_of_steps(const json_t *result, row_taker take, void *context)
{
    const json_t *steps = json_object_get(result, "steps"), *each;
    const json_t *today = json_object_get(json_object_get(result, "current"), "metrics");
    size_t k;
    if (!json_is_object(json_object_get(json_array_get(steps, 0), "gain")))
        return;
    ROW("After", "iteration", "change", "95% interval", "in all", "halfway", "PFC pause", "peak queue");
    ROW("today", metric_cell(today, METRIC_ITERATION_TIME).text, "", "", "", "",
        metric_cell(today, METRIC_PAUSE_TIME).text, metric_cell(today, METRIC_PEAK_QUEUE).text);
    json_array_foreach (steps, k, each) {
        const json_t *measured = json_object_get(each, "metrics");
        ROW(cell_of("step %zu", k + 1).text, metric_cell(measured, METRIC_ITERATION_TIME).text,
            change_of(each, "gain").text, change_interval(json_object_get(each, "gain")).text,
            change_of(each, "total_gain").text,
            change_of(json_object_get(each, "halfway"), "total_gain").text,
            metric_cell(measured, METRIC_PAUSE_TIME).text, metric_cell(measured, METRIC_PEAK_QUEUE).text);
    }
}

void table_of_guards(const json_t *result, row_taker take, void *context)
{
    const char *time_name = metric_table[METRIC_ITERATION_TIME].name;
    const json_t *guard_job, *after;
    size_t g, k;
    json_array_foreach (json_object_get(result, "guards"), g, guard_job) {
        const json_t *today = json_object_get(guard_job, "current");
        double slowest_us = NAN, pause_us = NAN;
        json_array_foreach (json_object_get(guard_job, "steps"), k, after) {
            slowest_us = fmax(slowest_us, number_member(after, time_name));
            pause_us = fmax(pause_us, number_member(after, metric_table[METRIC_PAUSE_TIME].name));
        }
        const double limit_us = number_member(guard_job, "pause_limit_us");
        if (g == 0)
            ROW("Guard, at its worst step", "time", "pause today", "pause", "limit");
        ROW(text_member(guard_job, "name"),
            today ? cell_percent(slowest_us / number_member(today, time_name) - 1).text : "stalls today",
            metric_cell(today, METRIC_PAUSE_TIME).text,
            isnan(pause_us) ? "-" : metric_text(METRIC_PAUSE_TIME, pause_us).text,
            isnan(limit_us) ? "-" : metric_text(METRIC_PAUSE_TIME, limit_us).text);
    }
}

void table_of_baselines(const json_t *result, row_taker take, void *context)
{
    const double seed_count = number_member(json_object_get(result, "confirmation"), "heat_seeds");
    const json_t *each;
    size_t i;
    json_array_foreach (json_object_get(result, "baselines"), i, each)
        if (json_array_size(json_object_get(result, "baselines")) == 1)
            return;
        else if (i == 0)
            ROW(cell_of("Baselines, %.0f seeds", seed_count).text, "change");
        else
            ROW(text_member(each, "name"), change_of(each, "gain").text,
                json_object_get(each, "stall")                         ? "stalls"
                : json_is_true(json_object_get(each, "within_limits")) ? ""
                                                                       : "breaks a limit");
}
