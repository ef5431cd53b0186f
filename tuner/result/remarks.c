#include "tuner/result/remarks.h"

#include "tuner/result/stragglers.h"

message confirmation_remark(const confirmation_summary *how)
{
    message text = {""};
    if (how->seed_count > 0)
        message_set(&text, "Simulated %son the %s engine, with %d seeds that played no part in the choice.",
                    how->traffic_share > 0 && how->traffic_share < 0.99 ? "in part " : "", how->engine,
                    how->seed_count);
    return text;
}

const char *calibration_remark(const study_result *result)
{
    return result->heading.is_calibrated
               ? "The scenario is calibrated."
               : "The scenario is not calibrated against a cluster; see 'rocetune calibrate'.";
}

const char *unstaged_remark(const study_result *result)
{
    return result->steps.count > 1 && !result->steps.items->gain
               ? "An earlier release measured this advice only as a whole, so a part of it may do worse than none."
               : "";
}

const char *weighting_remark(const sample_summary *taken)
{
    return taken->workloads.count > 1
               ? "A percentage is the weighted mean of the workloads' own, so it need not match the mean times."
               : "";
}

static unsigned applied_remedies(const sample_summary *taken)
{
    unsigned applied = 0;
    for (const workload_summary *each = taken->workloads.items; each < LIST_END(&taken->workloads); each++)
        for (int r = 0; each->training && r < each->training->remedies.count; r++)
            applied |= REMEDY_BIT(each->training->remedies.items[r]);
    return applied;
}

message remedies_remark(const sample_summary *taken, const char *whose)
{
    message names = {""}, text = {""};
    for (remedy each = REMEDY_RELAY; each <= REMEDY_REBALANCE; each++)
        if (applied_remedies(taken) & REMEDY_BIT(each))
            message_append(&names, "%s%s", *names.text ? ", " : "",
                           setting_table[SETTING_REMEDY].words[each]);
    if (*names.text)
        message_set(&text, "Remedies applied%s: %s.", whose, names.text);
    return text;
}

const char *training_remark(const sample_summary *taken)
{
    return changes_training(applied_remedies(taken)) ? ONLY_TIME_COUNTED : "";
}

message stragglers_remark(const sample_summary *taken)
{
    const bool is_named = taken->workloads.count > 1;
    message text = {""};
    for (const workload_summary *each = taken->workloads.items; each < LIST_END(&taken->workloads); each++)
        for (int s = 0; each->training && s < each->training->stragglers.count; s++) {
            const straggler_summary *slow = &each->training->stragglers.items[s];
            message_append(&text, "%s worker %d%s%s (%s)",
                           *text.text ? "," : "Stragglers today:", slow->worker, is_named ? " of " : "",
                           is_named ? each->name : "", slow->cause);
        }
    message_append(&text, "%s", *text.text ? "." : "");
    return text;
}
