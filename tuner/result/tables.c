#include "tuner/result/tables.h"

#include <math.h>

cell metric_cell(metric_id id, double value)
{
    return cell_of("%s", isnan(value) ? "-" : metric_text(id, value).text);
}

cell change_interval(search_estimate gain)
{
    return isnan(gain.low) ? (cell){""}
                           : cell_of("%s to %s", cell_percent(-gain.high).text, cell_percent(-gain.low).text);
}

const char *fault_text(const sample_summary *taken, bool is_within_limits)
{
    return taken->stall ? "stalls" : is_within_limits ? "" : "breaks a limit";
}

const char *fate_text(const entrant_summary *each)
{
    static const char *const texts[FATE_COUNT] = {[FATE_LOST_SEMIFINAL] = "",
                                                  [FATE_STALLS] = "stalls",
                                                  [FATE_BREAKS_LIMIT] = "breaks a limit",
                                                  [FATE_NOT_ALLOWED] = "outside the search",
                                                  [FATE_BREAKS_GUARD] = "breaks a guard",
                                                  [FATE_NO_SAFE_STEPS] = "has no safe steps",
                                                  [FATE_LOST_FINAL] = "lost the final",
                                                  [FATE_FAILED_VERDICT] = "failed the verdict",
                                                  [FATE_LED_TO_ADVICE] = "led to the advice"};
    return each->fate ? texts[*each->fate] : fault_text(&each->taken, each->is_within_limits);
}

cell step_title(const study_result *result, int index)
{
    const step_summary *each = &result->steps.items[index];
    return cell_of("%s %d: %s%s", each->gain ? "Step" : "Part", index + 1, place_text(each->where),
                   each->preset ? cell_of(" (preset %.32s)", each->preset).text : "");
}

void table_of_steps(const study_result *result, row_sink rows)
{
    const metrics *today = &result->current.measured;
    for (int k = 0; k < result->steps.count && result->steps.items[k].gain; k++) {
        const step_summary *each = &result->steps.items[k];
        const metrics *after = &each->after.measured;
        if (k == 0) {
            PUT_ROW(rows, "After", "iteration", "change", "95% interval", "in all", "halfway", "PFC pause",
                    "peak queue");
            PUT_ROW(rows, "today", cell_from(today, METRIC_ITERATION_TIME).text, "", "", "", "",
                    cell_from(today, METRIC_PAUSE_TIME).text, cell_from(today, METRIC_PEAK_QUEUE).text);
        }
        PUT_ROW(rows, cell_of("step %d", k + 1).text, cell_from(after, METRIC_ITERATION_TIME).text,
                cell_percent(-each->gain->mean).text, change_interval(*each->gain).text,
                cell_percent(-each->total_gain.mean).text,
                cell_percent(each->halfway ? -each->halfway->total_gain.mean : NAN).text,
                cell_from(after, METRIC_PAUSE_TIME).text, cell_from(after, METRIC_PEAK_QUEUE).text);
    }
}

static void put_guard(const guard_summary *guarded, row_sink rows)
{
    const guard_course *course = guarded->course;
    if (!course) {
        PUT_ROW(rows, guarded->name, "stalls today", "-", "-", "-");
        return;
    }
    double slowest_us = NAN, pause_us = NAN;
    for (const guard_figures *after = course->steps.items; after < LIST_END(&course->steps); after++) {
        slowest_us = fmax(slowest_us, after->iteration_time_us);
        pause_us = fmax(pause_us, after->pause_time_us);
    }
    PUT_ROW(rows, guarded->name, cell_percent(slowest_us / course->current.iteration_time_us - 1).text,
            metric_cell(METRIC_PAUSE_TIME, course->current.pause_time_us).text,
            metric_cell(METRIC_PAUSE_TIME, pause_us).text,
            metric_cell(METRIC_PAUSE_TIME, course->pause_limit_us).text);
}

void table_of_guards(const study_result *result, row_sink rows)
{
    if (result->guards.count > 0)
        PUT_ROW(rows, "Guard, at its worst step", "time", "pause today", "pause", "limit");
    for (const guard_summary *each = result->guards.items; each < LIST_END(&result->guards); each++)
        put_guard(each, rows);
}

/* The first is the current settings. */
void table_of_baselines(const study_result *result, row_sink rows)
{
    if (result->baselines.count > 1)
        PUT_ROW(rows, cell_of("Baselines, %d seeds", result->confirmation.semifinal_seed_count).text,
                "change");
    for (int i = 1; i < result->baselines.count; i++) {
        const entrant_summary *each = &result->baselines.items[i];
        PUT_ROW(rows, each->name, cell_percent(-each->gain.mean).text, fate_text(each));
    }
}
