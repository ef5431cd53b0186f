#include "tuner/tuning/passed_over.h"

#include "tuner/tuning/reasons.h"

#include <math.h>

enum { MOST_NAMED = 4 };

const entrant *last_judged(const advice *found, const entrant *each)
{
    for (int i = 1; i < found->rivals.final.count; i++)
        if (settings_equal(&each->taken.values, &found->rivals.final.of[i].taken.values))
            return &found->rivals.final.of[i];
    return each;
}

static bool led_onward(const advice *found, int trial)
{
    const proposal *judged = &found->judged;
    return trial >= 0 && trial == judged->onward_trial && judged->steps.count > judged->onward_from;
}

entrant_fate fate_of(const advice *found, const entrant *each)
{
    const entrant *last = last_judged(found, each);
    const comparison *result = &last->versus_current;
    const bool is_winner =
        last != each && settings_equal(&each->taken.values, &found->judged.winner.taken.values);
    if ((is_winner && found->reached.steps.count > 0) || led_onward(found, each->trial))
        return FATE_LED_TO_ADVICE;
    return last->taken.stall       ? FATE_STALLS
           : !keeps_limits(result) ? FATE_BREAKS_LIMIT
           : !each->is_allowed     ? FATE_NOT_ALLOWED
           : result->broken_guards ? FATE_BREAKS_GUARD
           : !is_safe(result)      ? FATE_NO_SAFE_STEPS
           : is_winner             ? FATE_FAILED_VERDICT
           : last != each          ? FATE_LOST_FINAL
                                   : FATE_LOST_SEMIFINAL;
}

/* A smaller lead over the advice would not be worth a change, and needs no excuse. */
static double notable_gain(const scenario *model, const advice *found)
{
    return verdict_advice(&found->reached)->versus_current.gain.mean +
           greater(model->tuning.worth, LEAST_GAIN);
}

/* ---- Trials ---- */

typedef enum { BY_LIMIT, BY_GUARD, BY_STEPS, BY_CHECKS, BY_RIVALS, HINDRANCE_COUNT } hindrance;

static hindrance hindrance_of(const trial_set *trials, int number, double notable)
{
    const search_score *believed = &trials->believed[number];
    return !trials->keeps_limits[number]                                    ? BY_LIMIT
           : trials->broken_guards[number]                                  ? BY_GUARD
           : trials->fluid[number].excess > 0                               ? BY_STEPS
           : believed->excess > 0 || -expm1(believed->objective) <= notable ? BY_CHECKS
                                                                            : BY_RIVALS;
}

void note_faster_trials(const trial_set *trials, const advice *found, note_taker *notes)
{
    static const char *const phrases[HINDRANCE_COUNT] = {
        "broke a limit", "broke a guard", "had no safe order of steps",
        "would be slower or unsafe on packets, to judge by the trials that were checked there",
        "did not reach the final, or did not pass it and the verdict"};
    const double notable = notable_gain(trials->model, found);
    int counts[HINDRANCE_COUNT] = {0}, total = 0, fastest = 0;
    unsigned guards = 0;
    for (int n = 1; n < trials->count; n++) {
        if (!(-expm1(trials->fluid[n].objective) > notable) ||
            (n == found->judged.winner.trial && found->reached.steps.count > 0) || led_onward(found, n))
            continue;
        const hindrance kind = hindrance_of(trials, n, notable);
        counts[kind]++;
        guards |= kind == BY_GUARD ? trials->broken_guards[n] : 0;
        if (total++ == 0 || trials->fluid[n].objective < trials->fluid[fastest].objective)
            fastest = n;
    }
    if (total == 0)
        return;
    message text;
    message_set(&text,
                "%d trial%s looked faster than the advice on the fluid engine, with a gain of up to %.2f%%",
                total, total == 1 ? "" : "s", -100 * expm1(trials->fluid[fastest].objective));
    const char *joint = ": ";
    for (hindrance kind = 0; kind < HINDRANCE_COUNT; kind++) {
        if (counts[kind] == 0)
            continue;
        message_append(&text, "%s%d %s", joint, counts[kind], phrases[kind]);
        if (kind == BY_GUARD)
            message_append(&text, " (%s)", guard_names(trials->model, guards).text);
        joint = "; ";
    }
    message_append(&text, ". 'rocetune confirm --trial %d' judges the fastest.", fastest);
    add_note(notes, "faster-trials", &text);
}

/* ---- Baselines and finalists ---- */

static void append_fate(const scenario *model, const advice *found, const entrant *each, message *text)
{
    const comparison *last = &last_judged(found, each)->versus_current;
    const double advised = 100 * advice_gain_in_final(found), own = 100 * last->gain.mean;
    switch (fate_of(found, each)) {
    case FATE_LED_TO_ADVICE:
        message_append(
            text,
            "led to the advice, which keeps only the changes that are safe and gain for sure (in the "
            "final it gained %.2f%%, and the advice %.2f%%)",
            own, advised);
        break;
    case FATE_STALLS:
        message_append(text, "stalled in the final");
        break;
    case FATE_BREAKS_LIMIT:
        message_append(text, "broke a limit");
        break;
    case FATE_NOT_ALLOWED:
        message_append(text, "lies outside tune.vary or tune.ranges");
        break;
    case FATE_BREAKS_GUARD:
        message_append(text, "broke a guard (%s)", guard_names(model, last->broken_guards).text);
        break;
    case FATE_NO_SAFE_STEPS:
        message_append(text, "had no safe order of steps");
        break;
    case FATE_FAILED_VERDICT:
        message_append(text, "won the final, but did not pass the verdict");
        break;
    case FATE_LOST_FINAL:
        message_append(text, "gained %.2f%% in the final, against the advice's %.2f%%%s", own, advised,
                       own > advised ? ", and the winner had more room under the limits or better steps"
                                     : "");
        break;
    case FATE_LOST_SEMIFINAL:
    case FATE_COUNT:
        message_append(text, "lost its place in the final to others that were faster or safer");
    }
}

void note_passed_over(const scenario *model, const advice *found, note_taker *notes)
{
    const double notable = notable_gain(model, found);
    bool is_named[COUNT_OF(found->rivals.semifinal)] = {0};
    message text = {""};
    for (int named = 0; named < MOST_NAMED; named++) {
        int best = 0;
        for (int i = 1; i < found->rivals.semifinal_count; i++) {
            const double gain = found->rivals.semifinal[i].versus_current.gain.mean;
            if (!is_named[i] && gain > notable &&
                (best == 0 || gain > found->rivals.semifinal[best].versus_current.gain.mean))
                best = i;
        }
        if (best == 0)
            break;
        const entrant *each = &found->rivals.semifinal[best];
        is_named[best] = true;
        message_append(&text, "%s%s (%+.2f%%) ",
                       named > 0 ? "; " : "Faster than the advice on the semifinal's few seeds: ", each->name,
                       -100 * each->versus_current.gain.mean);
        append_fate(model, found, each, &text);
    }
    if (!*text.text)
        return;
    message_append(&text, ".");
    add_note(notes, "passed-over", &text);
}
