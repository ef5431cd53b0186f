#include "tuner/measuring/account.h"

#include "tuner/samples/codec.h"

#include <math.h>
#include <string.h>

#define ROW(...) take(context, (const char *const[]){__VA_ARGS__, NULL})

static bool is_true(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static const json_t *arm_of(const json_t *result, size_t index)
{
    return json_array_get(json_object_get(result, "arms"), index);
}

bool experiment_is_search(const json_t *result)
{
    return strcmp(text_member(result, "kind"), "search") == 0;
}

static void append_change(message *text, const json_t *measured)
{
    const json_t *gain = json_object_get(measured, "gain");
    const double predicted = number_member(measured, "predicted_gain");
    message_append(text, "the time changes by %s", cell_percent(-number_member(gain, "mean")).text);
    if (*change_interval(gain).text)
        message_append(text, " (95%% interval %s)", change_interval(gain).text);
    message_append(text, isnan(predicted) ? "." : ", and the simulator predicted %s.",
                   cell_percent(-predicted).text);
}

static void describe_verification(const json_t *result, message *text)
{
    const double rounds = number_member(result, "rounds"), runs = number_member(result, "runs"),
                 from = number_member(arm_of(result, 0), "steps"),
                 to = number_member(arm_of(result, 1), "steps");
    const cell subject = from == 0 ? cell_of("the advice up to step %.0f against today's settings", to)
                         : to == from + 1
                             ? cell_of("step %.0f against the steps before it", to)
                             : cell_of("steps %.0f to %.0f against those before them", from + 1, to);
    if (rounds == 0) {
        message_set(text, "The study advises no change here, so there is nothing to verify.");
    } else if (!is_true(result, "applied")) {
        message_set(text, "The plan is to measure %s, in %.0f round%s of one run each, in a balanced order. ",
                    subject.text, rounds, rounds == 1 ? "" : "s");
        if (!isnan(number_member(result, "predicted_gain")))
            message_append(text, "The simulator predicts that the time changes by %s.",
                           cell_percent(-number_member(result, "predicted_gain")).text);
    } else {
        message_set(text, "%s: %s. Measured %s, in %.0f of %.0f runs",
                    is_true(result, "finished") ? "Outcome" : "Not finished", text_member(result, "outcome"),
                    subject.text, runs, 2 * rounds);
        message_append(text, runs < 2 ? "." : ": ");
        if (runs >= 2)
            append_change(text, result);
    }
}

static void describe_search(const json_t *result, message *text)
{
    const json_t *best = json_object_get(result, "best");
    const size_t safe_count = json_array_size(json_object_get(result, "arms")) - 1;
    if (safe_count == 0) {
        message_set(
            text,
            "No settings that the inventory can change simulate as safe and promising, so there is nothing to measure.");
    } else if (!is_true(result, "applied")) {
        message_set(
            text,
            "The plan is to measure %.0f trials among these %zu, which simulate as safe, with today's settings in between.",
            number_member(result, "trials"), safe_count);
    } else {
        message_set(text, "%s %.0f runs on the cluster: %s. ",
                    is_true(result, "finished") ? "Verdict of" : "Not finished after",
                    number_member(result, "runs"),
                    is_true(result, "finished") ? text_member(result, "verdict") : "no verdict");
        message_append(
            text, json_is_object(best) ? "The best is %s, under which " : "No trial has measured well.%s",
            text_member(best, "name"));
        if (json_is_object(best))
            append_change(text, best);
    }
}

message experiment_sentences(const json_t *result)
{
    message text;
    (experiment_is_search(result) ? describe_search : describe_verification)(result, &text);
    if (number_member(result, "runs") > 0)
        message_append(
            &text, is_true(result, "applied") ? " Each run gave %s." : " It goes on from runs that gave %s.",
            text_member(result, "form"));
    return text;
}

void table_of_differences(const json_t *result, row_taker take, void *context)
{
    const json_t *before = arm_of(result, 0),
                 *after = experiment_is_search(result) ? json_object_get(result, "best") : arm_of(result, 1);
    const char *name;
    const json_t *value;
    int count = 0;
    json_object_foreach (json_object_get(after, "settings"), name, value) {
        setting_change change;
        json_t *key = json_string(name);
        if (decode_change(key, before, after, &change) &&
            strcmp(change.before.text, change.after.text) != 0) {
            if (count++ == 0)
                ROW("setting", text_member(before, "name"), text_member(after, "name"));
            ROW(name, change.before.text, change.after.text);
        }
        json_decref(key);
    }
}

void table_of_arms(const json_t *result, row_taker take, void *context)
{
    const json_t *arm;
    size_t a;
    int count = 0;
    json_array_foreach (json_object_get(result, "arms"), a, arm) {
        const json_t *gain = json_object_get(arm, "gain");
        const bool is_measured = number_member(arm, "runs") > 0;
        if (a == 0 || !experiment_is_search(result) || (!is_measured && is_true(result, "applied")))
            continue;
        if (count++ == 0)
            ROW("change in time", "simulated", "runs", "with the runs", "95% interval");
        ROW(text_member(arm, "name"), cell_percent(-number_member(arm, "predicted_gain")).text,
            cell_of("%.0f", number_member(arm, "runs")).text,
            is_true(arm, "barred") ? "measured badly"
            : is_measured          ? cell_percent(-number_member(gain, "mean")).text
                                   : "",
            is_measured && !is_true(arm, "barred") ? change_interval(gain).text : "");
    }
}

void table_of_measurements(const json_t *result, row_taker take, void *context)
{
    const json_t *each;
    size_t i;
    json_array_foreach (json_object_get(result, "measurements"), i, each) {
        const double time_us = number_member(each, "time_us");
        if (i == 0)
            ROW("run", "settings", "time", "ended");
        ROW(cell_of("%zu", i + 1).text, text_member(each, "arm"),
            isnan(time_us) ? "failed" : units_rounded(time_us / 1e6, UNIT_TIME).text,
            text_member(each, "at"));
    }
}
