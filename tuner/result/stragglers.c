#include "tuner/result/stragglers.h"

#include <string.h>

/* Over the seeds that name one worker. */
typedef struct {
    int first_seed, seed_count, compute_count, communication_count;
    double compute_total, communication_total;
} tally;

static int named_count(const evaluation *run)
{
    return run->straggler_count < NAMED_STRAGGLERS ? run->straggler_count : NAMED_STRAGGLERS;
}

static tally tally_of(const sample *taken, int job_index, int worker)
{
    tally found = {0};
    for (int s = taken->seed_count - 1; s >= 0; s--) {
        const evaluation *run = sample_run(taken, job_index, s);
        for (const worker_pace *pace = run->stragglers; pace < run->stragglers + named_count(run); pace++) {
            if (pace->worker != worker)
                continue;
            found.first_seed = s;
            found.seed_count++;
            found.compute_count += pace->is_slow_to_compute;
            found.communication_count += pace->is_slow_to_communicate;
            found.compute_total += pace->compute_ratio;
            found.communication_total += pace->communication_ratio;
        }
    }
    return found;
}

static json_t *encode_straggler(const synchronisation *sync, int worker, const tally *found)
{
    const bool by_compute = 2 * found->compute_count >= found->seed_count,
               by_link = 2 * found->communication_count >= found->seed_count;
    return json_pack("{si si ss so so si}", "worker", worker, "server", sync->workers[worker], "cause",
                     !by_link     ? "compute"
                     : by_compute ? "both"
                                  : "communication",
                     "compute_ratio", encode_number(found->compute_total / found->seed_count),
                     "communication_ratio", encode_number(found->communication_total / found->seed_count),
                     "seeds", found->seed_count);
}

json_t *encode_stragglers(const job *work, const sample *taken, int job_index)
{
    const synchronisation *sync = &training_of(work)->sync;
    json_t *named = json_array(), *applied = json_array();
    unsigned remedies = 0;
    for (int s = 0; s < taken->seed_count; s++) {
        const evaluation *run = sample_run(taken, job_index, s);
        remedies |= run->remedies;
        for (int i = 0; i < named_count(run) && 2 * s <= taken->seed_count; i++) {
            const int worker = run->stragglers[i].worker;
            const tally found = tally_of(taken, job_index, worker);
            if (found.first_seed == s && 2 * found.seed_count >= taken->seed_count && worker >= 0 &&
                worker < sync->worker_count)
                append_item(&named, encode_straggler(sync, worker, &found));
        }
    }
    for (remedy each = REMEDY_RELAY; each <= REMEDY_REBALANCE; each++)
        if (remedies & REMEDY_BIT(each))
            append_item(&applied, json_string(setting_table[SETTING_REMEDY].words[each]));
    return json_pack("{so so sb}", "stragglers", named, "remedies", applied, "changes_training",
                     changes_training(remedies));
}

static bool is_applied(const json_t *taken, remedy wanted)
{
    size_t w, r;
    const json_t *workload, *name;
    json_array_foreach (json_object_get(taken, "workloads"), w, workload)
        json_array_foreach (json_object_get(workload, "remedies"), r, name)
            if (json_is_string(name) &&
                strcmp(json_string_value(name), setting_table[SETTING_REMEDY].words[wanted]) == 0)
                return true;
    return false;
}

message remedies_remark(const json_t *taken, const char *whose)
{
    message names = {""}, text = {""};
    for (remedy each = REMEDY_RELAY; each <= REMEDY_REBALANCE; each++)
        if (is_applied(taken, each))
            message_append(&names, "%s%s", *names.text ? ", " : "",
                           setting_table[SETTING_REMEDY].words[each]);
    if (*names.text)
        message_set(&text, "Remedies applied%s: %s.", whose, names.text);
    return text;
}

const char *training_remark(const json_t *taken)
{
    return is_applied(taken, REMEDY_WITHHOLD) || is_applied(taken, REMEDY_REBALANCE) ? ONLY_TIME_COUNTED : "";
}

message stragglers_remark(const json_t *taken)
{
    const json_t *workloads = json_object_get(taken, "workloads"), *workload, *straggler;
    const bool is_named = json_array_size(workloads) > 1;
    message text = {""};
    size_t w, s;
    json_array_foreach (workloads, w, workload)
        json_array_foreach (json_object_get(workload, "stragglers"), s, straggler)
            message_append(&text, "%s worker %.0f%s%s (%s)",
                           *text.text ? "," : "Stragglers today:", number_member(straggler, "worker"),
                           is_named ? " of " : "", is_named ? text_member(workload, "name") : "",
                           text_member(straggler, "cause"));
    message_append(&text, "%s", *text.text ? "." : "");
    return text;
}
