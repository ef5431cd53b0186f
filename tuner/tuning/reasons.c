#include "tuner/tuning/reasons.h"

#include "models/guards/open_facts.h"

message gain_text(search_estimate gain)
{
    message text;
    message_set(&text, "%.2f%% (95%% interval %.2f%% to %.2f%%)", 100 * gain.mean, 100 * gain.low,
                100 * gain.high);
    return text;
}

/* "shorten the iteration by ...", with `ending` after the verb. */
static message effect_text(search_estimate gain, const char *ending)
{
    const search_estimate loss = {.mean = -gain.mean, .low = -gain.high, .high = -gain.low};
    message text;
    message_set(&text, "%s%s the iteration by %s", gain.mean < 0 ? "lengthen" : "shorten", ending,
                gain_text(gain.mean < 0 ? loss : gain).text);
    return text;
}

static message workload_text(const scenario *model, int job_index)
{
    const job *work = &model->jobs[job_index];
    message text = {""};
    if (model->job_count > 1)
        message_set(&text, " for %s %s", work->sweep.name ? "size" : "workload",
                    work->sweep.name ? units_exact(work->sweep.bytes, UNIT_BYTES).text : work->name);
    return text;
}

message guard_job_text(const scenario *model, int job_index)
{
    const job *work = &model->jobs[job_index];
    message text;
    if (work->assumed)
        message_set(&text, "%s with %s", scenario_has_several_workloads(model) ? work->name : "the job",
                    work->assumed->hard_case);
    else
        message_set(&text, "%s", work->name);
    return text;
}

message breach_text(const scenario *model, const tightest_limit *breach)
{
    message text = {"the fabric stalls"};
    if (breach->metric == METRIC_OVERFLOW)
        message_set(&text, "%s overflow the PFC headroom", metric_text(breach->metric, breach->value).text);
    else if (breach->metric == METRIC_ITERATION_TIME)
        message_set(&text, "the time%s%s grows by %.1f%% against a limit of %g%%",
                    breach->harmed ? " of " : "", breach->harmed ? breach->harmed : "", 100 * breach->value,
                    100 * breach->limit);
    else if (breach->metric != METRIC_COUNT)
        message_set(&text, "%s is %s against a limit of %s",
                    breach->metric == METRIC_PAUSE_TIME        ? "pause time"
                    : breach->metric == METRIC_SHORT_FLOW_TAIL ? "short flows' slowdown"
                                                               : "queueing delay",
                    metric_text(breach->metric, breach->value).text,
                    metric_text(breach->metric, breach->limit).text);
    if (breach->job < model->job_count)
        message_append(&text, "%s", workload_text(model, breach->job).text);
    else if (breach->metric == METRIC_COUNT)
        message_append(&text, " on a guard");
    else
        message_append(&text, " on the guard '%s'", guard_job_text(model, breach->job).text);
    return text;
}

message guard_names(const scenario *model, unsigned guards)
{
    message names = {""};
    for (int g = 0; g < model->tuning.guard_count; g++)
        if (guards >> g & 1)
            message_append(&names, "%s%s", *names.text ? ", " : "", model->tuning.guards[g].name);
    return names;
}

message objection_text(const scenario *model, const objection *found)
{
    message text;
    message_set(&text, "%schanging %s", found->is_halfway ? "halfway through " : "",
                place_text(found->where));
    if (found->kind == OBJECTION_BREAKS_LIMIT)
        message_append(&text, "%s %s", found->is_halfway ? "," : " means that",
                       breach_text(model, &found->breach).text);
    else if (found->kind == OBJECTION_STALLS)
        message_append(&text, "%s the fabric stalls: %s", found->is_halfway ? "," : " means that",
                       found->stall);
    else if (found->kind == OBJECTION_UNTRIED)
        message_append(&text, " could not be tried within tune.confirm");
    else if (found->is_halfway)
        message_append(&text, ", the iteration is %.2f%% longer than today", -100 * found->gain.mean);
    else if (found->kind == OBJECTION_TOO_SMALL)
        message_append(&text, " gains %s, and under %g%% is not worth it", gain_text(found->gain).text,
                       100 * place_worth(model, found->where));
    else
        message_append(&text, " gains %s, which %s", gain_text(found->gain).text,
                       found->kind == OBJECTION_UNSURE ? "may be nothing" : "is no gain");
    return text;
}

message choice_reason(const scenario *model, int trial, const entrant *chosen)
{
    const comparison *result = &chosen->versus_current;
    message reason;
    if (chosen->taken.stall)
        message_set(&reason, "Trial %d stalled on a fresh seed: %s.", trial, chosen->taken.stall);
    else
        message_set(&reason, "Trial %d %s, and %s.", trial, effect_text(result->gain, "s").text,
                    is_safe(result) ? "keeps the limits" : breach_text(model, &result->tightest).text);
    return reason;
}

static message reason_to_change(const verdict *reached)
{
    const int count = reached->steps.count;
    message reason;
    if (count == 1)
        message_set(&reason, "One step ");
    else
        message_set(&reason, "%d steps ", count);
    message_append(&reason, "%s, and %s",
                   effect_text(verdict_advice(reached)->versus_current.gain, count == 1 ? "s" : "").text,
                   count == 1 ? "keeps the limits" : "keep the limits");
    message_append(&reason, !keeps_limits(&reached->current.versus_current)
                                ? ", which the current settings break."
                            : count > 1 ? ". You can stop after any of them."
                                        : ".");
    return reason;
}

message verdict_reason(const scenario *model, const verdict *reached)
{
    const objection *found = &reached->to_all;
    const message saving = gain_text(found->gain);
    message reason = {""};
    if (reached->steps.count > 0)
        return reason_to_change(reached);
    switch (found->kind) {
    case OBJECTION_NOTHING_TO_TRY:
        message_set(&reason, "The study had no other settings to offer.");
        break;
    case OBJECTION_CANNOT_ACT:
        message_set(&reason, FLEET_CANNOT_HELP);
        break;
    case OBJECTION_NO_DIFFERENCE:
        message_set(&reason, "No change that was tried made the iteration enough shorter to be worth it.");
        break;
    case OBJECTION_UNSURE:
        message_set(&reason, "The best settings found gain %s, which may be nothing.", saving.text);
        break;
    case OBJECTION_SLOWER:
        message_set(&reason, "The best other settings are slower: their gain is %s.", saving.text);
        break;
    case OBJECTION_TOO_SMALL:
        message_set(&reason, "The best settings found gain %s, and under %g%% is not worth a change to %s.",
                    saving.text, 100 * place_worth(model, found->where), place_text(found->where));
        break;
    case OBJECTION_BREAKS_LIMIT:
        message_set(&reason, "The best settings found gain %s, but %s.", saving.text,
                    breach_text(model, &found->breach).text);
        break;
    case OBJECTION_STALLS:
        message_set(&reason, "The best settings found stalled on a fresh seed: %s.", found->stall);
        break;
    case NO_OBJECTION:
    case OBJECTION_UNTRIED:
        message_set(&reason, "The best settings found gain %s, but no first step towards them will do: %s.",
                    saving.text, objection_text(model, &reached->steps.to_more).text);
        break;
    }
    return reason;
}
