#include "tuner/result/account.h"

#include "tuner/result/tables.h"

#include <math.h>
#include <string.h>

static void append_change(message *text, search_estimate gain, double predicted)
{
    message_append(text, "the time changes by %s", cell_percent(-gain.mean).text);
    if (*change_interval(gain).text)
        message_append(text, " (95%% interval %s)", change_interval(gain).text);
    message_append(text, isnan(predicted) ? "." : ", and the simulator predicted %s.",
                   cell_percent(-predicted).text);
}

static void describe_verification(const experiment_result *result, message *text)
{
    const int rounds = result->round_count, runs = result->measurements.count,
              from = result->arms.items[0].step_count, to = result->arms.items[1].step_count;
    const cell subject = from == 0        ? cell_of("the advice up to step %d against today's settings", to)
                         : to == from + 1 ? cell_of("step %d against the steps before it", to)
                                          : cell_of("steps %d to %d against those before them", from + 1, to);
    if (rounds == 0) {
        message_set(text, "The study advises no change here, so there is nothing to verify.");
    } else if (!result->is_applied) {
        message_set(text, "The plan is to measure %s, in %d round%s of one run each, in a balanced order. ",
                    subject.text, rounds, rounds == 1 ? "" : "s");
        if (!isnan(result->predicted_gain))
            message_append(text, "The simulator predicts that the time changes by %s.",
                           cell_percent(-result->predicted_gain).text);
    } else {
        message_set(text, "%s: %s. Measured %s, over %d run%s",
                    result->is_finished ? "Outcome" : "Not finished", result->outcome, subject.text, runs,
                    runs == 1 ? "" : "s");
        if (runs < 2 * rounds)
            message_append(text, " (the plan has %d)", 2 * rounds);
        message_append(text, runs < 2 ? "." : ": ");
        if (runs >= 2)
            append_change(text, result->gain, result->predicted_gain);
    }
}

static void describe_search(const experiment_result *result, message *text)
{
    const arm_summary *best = result->best;
    const int safe_count = result->arms.count - 1;
    if (safe_count == 0) {
        message_set(
            text,
            "No settings that the inventory can change simulate as safe and promising, so there is nothing to measure.");
    } else if (!result->is_applied) {
        message_set(
            text,
            "The plan is to measure %d trials among these %d, which simulate as safe, with today's settings in between.",
            result->trial_count, safe_count);
    } else {
        message_set(text, "%s %d runs on the cluster: %s. ",
                    result->is_finished ? "Verdict of" : "Not finished after", result->measurements.count,
                    result->is_finished ? verdict_form.words[result->is_change] : "no verdict");
        message_append(text, best ? "The best is %s, under which " : "No trial has measured well.%s",
                       best ? best->name : "");
        if (best)
            append_change(text, best->gain, best->predicted_gain);
    }
}

message experiment_sentences(const experiment_result *result)
{
    message text;
    (result->is_search ? describe_search : describe_verification)(result, &text);
    if (result->measurements.count > 0)
        message_append(&text,
                       result->is_applied ? " Each run gave %s." : " It goes on from runs that gave %s.",
                       result->form);
    return text;
}

void table_of_differences(const experiment_result *result, row_sink rows)
{
    const arm_summary *before = &result->arms.items[0],
                      *after = result->is_search ? result->best : &result->arms.items[1];
    int count = 0;
    for (int i = 0; after && i < after->values.count; i++) {
        const setting_text name = setting_key_text(&after->values.items[i].key);
        setting_change change;
        if (!setting_list_change(name.text, &before->values, &after->values, &change) ||
            strcmp(change.before.text, change.after.text) == 0)
            continue;
        if (count++ == 0)
            PUT_ROW(rows, "setting", before->name, after->name);
        PUT_ROW(rows, name.text, change.before.text, change.after.text);
    }
}

void table_of_arms(const experiment_result *result, row_sink rows)
{
    int count = 0;
    for (int a = 1; result->is_search && a < result->arms.count; a++) {
        const arm_summary *arm = &result->arms.items[a];
        const bool is_measured = arm->run_count > 0;
        if (!is_measured && result->is_applied)
            continue;
        if (count++ == 0)
            PUT_ROW(rows, "change in time", "simulated", "runs", "with the runs", "95% interval");
        PUT_ROW(rows, arm->name, cell_percent(-arm->predicted_gain).text, cell_of("%d", arm->run_count).text,
                arm->is_barred ? "measured badly"
                : is_measured  ? cell_percent(-arm->gain.mean).text
                               : "",
                is_measured && !arm->is_barred ? change_interval(arm->gain).text : "");
    }
}

void table_of_measurements(const experiment_result *result, row_sink rows)
{
    if (result->measurements.count > 0)
        PUT_ROW(rows, "run", "settings", "time", "ended");
    for (int i = 0; i < result->measurements.count; i++) {
        const measurement_summary *each = &result->measurements.items[i];
        PUT_ROW(rows, cell_of("%d", i + 1).text, each->arm,
                isnan(each->time_us) ? "failed" : units_rounded(each->time_us / 1e6, UNIT_TIME).text,
                each->at);
    }
}
