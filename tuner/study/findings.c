#include "tuner/study/findings.h"

#include "models/settings/knobs.h"
#include "tuner/study/laggards.h"

#include <math.h>

/* Collisions are named when they come to this share of the iteration, and to half of what the
 * fabric costs. */
static const double NOTABLE_COLLISION_SHARE = 0.02;

static const double NOTABLE_DISAGREEMENT = 0.1;

static void append_workload(const scenario *model, int job_index, message *text)
{
    const job *work = &model->jobs[job_index];
    if (model->job_count > 1)
        message_append(text, " for %s %s", work->sweep.name ? "size" : "workload",
                       work->sweep.name ? units_exact(work->sweep.bytes, UNIT_BYTES).text : work->name);
}

static void append_breach(const scenario *model, const tightest_limit *breach, message *text)
{
    const unit_text value = metric_text(breach->metric, breach->value);
    if (breach->metric == METRIC_OVERFLOW)
        message_append(text, "%s overflow the PFC headroom", value.text);
    else
        message_append(text, "%s is %s against a limit of %s",
                       breach->metric == METRIC_PAUSE_TIME ? "pause time" : "queueing delay", value.text,
                       metric_text(breach->metric, breach->limit).text);
    append_workload(model, breach->job, text);
}

static message gain_text(const search_estimate *gain)
{
    message text;
    message_set(&text, "%.2f%% (95%% interval %.2f%% to %.2f%%)", 100 * gain->mean, 100 * gain->low,
                100 * gain->high);
    return text;
}

message choice_reason(const scenario *model, int trial, const entrant *chosen)
{
    message reason;
    if (chosen->taken.stall) {
        message_set(&reason, "Trial %d stalled on a fresh seed: %s.", trial, chosen->taken.stall);
        return reason;
    }
    const bool is_within = keeps_limits(&chosen->versus_current);
    const search_estimate gain = chosen->versus_current.gain,
                          loss = {.mean = -gain.mean, .low = -gain.high, .high = -gain.low};
    message_set(&reason, "Trial %d %s the iteration by %s, %s", trial,
                gain.mean < 0 ? "lengthens" : "shortens", gain_text(gain.mean < 0 ? &loss : &gain).text,
                is_within ? "and keeps the limits" : "and ");
    if (!is_within)
        append_breach(model, &chosen->versus_current.tightest, &reason);
    message_append(&reason, ".");
    return reason;
}

message verdict_reason(const scenario *model, const advice *found)
{
    const entrant *challenger = &found->challenger;
    const message saving = gain_text(&challenger->versus_current.gain);
    message reason;
    switch (found->verdict) {
    case VERDICT_CHANGE:
        message_set(&reason, "The recommended settings shorten the iteration by %s and keep the limits.",
                    saving.text);
        break;
    case VERDICT_NOTHING_TO_TRY:
        message_set(&reason, "The study had no other settings to offer.");
        break;
    case VERDICT_NO_DIFFERENCE:
        message_set(&reason, "No change that was tried made the iteration shorter.");
        break;
    case VERDICT_UNSURE:
        message_set(&reason, "The best settings found gain %s, which may be nothing.", saving.text);
        break;
    case VERDICT_SLOWER:
        message_set(&reason, "The best other settings are slower: their gain is %s.", saving.text);
        break;
    case VERDICT_TOO_SMALL:
        message_set(&reason, "The best settings found gain %s, and under %g%% is not worth a change.",
                    saving.text, 100 * LEAST_GAIN);
        break;
    case VERDICT_BREAKS_LIMIT:
        message_set(&reason, "The best settings found gain %s, but ", saving.text);
        append_breach(model, &challenger->versus_current.tightest, &reason);
        message_append(&reason, ".");
        break;
    case VERDICT_STALLS:
        message_set(&reason, "The best settings found stalled on a fresh seed: %s.", challenger->taken.stall);
        break;
    }
    return reason;
}

bool is_on_search_bound(const scenario *model, const settings *values, int entry)
{
    const double value = values->entries[entry].value;
    const setting_info *info = &setting_table[values->entries[entry].key.id];
    const varied_setting *varied = scenario_varied(model, entry);
    return varied && !info->words &&
           ((value == varied->range.low && value > info->device.low) ||
            (value == varied->range.high && value < info->device.high));
}

static void add_note(json_t **notes, const char *kind, const message *text)
{
    append_item(notes, json_pack("{ss so}", "kind", kind, "text", encode_text(text->text)));
}

static void note_confirmation(const study *self, const advice *found, json_t **notes)
{
    message text;
    if (self->plan.verdict_share == 0) {
        message_set(&text, "Not confirmed on packets: every figure is from the fluid engine. ");
        if (self->plan.budget_bytes > 0)
            message_append(&text, "Confirming this job needs tune.confirm of %s or more.",
                           units_rounded(1.001 * self->plan.least_budget_bytes, UNIT_BYTES).text);
        else
            message_append(&text, "tune.confirm is 0.");
        add_note(notes, "unconfirmed", &text);
    } else if (self->plan.verdict_share < 1) {
        const metrics current = sample_overall(&self->model, &found->current);
        message_set(
            &text,
            "The packet engine ran %s of the traffic, in phases that decide the time or the pauses. That "
            "changed the current settings' time by %+.2f%%",
            units_rounded(current.of[METRIC_PACKET_SHARE], UNIT_FRACTION).text,
            100 * current.of[METRIC_ENGINE_GAP]);
        if (!found->challenger.taken.stall)
            message_append(&text, ", and the challenger's by %+.2f%%",
                           100 *
                               sample_overall(&self->model, &found->challenger.taken).of[METRIC_ENGINE_GAP]);
        message_append(&text, ". The gain and its interval include that. Raise tune.confirm for more.");
        add_note(notes, "partly-confirmed", &text);
    }
}

static void note_sampling(const scenario *model, const sample *current, json_t **notes)
{
    const metrics overall = sample_overall(model, current);
    message text;
    message_set(
        &text,
        "The verdict simulated %.0f%% of the current settings' traffic, and projected the rest. Their time is "
        "within %.2f%% of a whole run's, and the gain's interval includes that.",
        ceil(100 / overall.of[METRIC_SKIP_FACTOR]), ceil(1e4 * overall.of[METRIC_TIME_ERROR]) / 100);
    if (is_sampled(&overall))
        add_note(notes, "skipped", &text);
}

static void note_idle_marking(const scenario *model, const sample *current, json_t **notes)
{
    double peak = 0;
    for (int run = 0; run < model->job_count * current->seed_count; run++)
        peak = greater(peak, current->runs[run].measured.of[METRIC_PEAK_OVER_KMIN]);
    message text;
    message_set(
        &text,
        "With the current settings no queue reached kmin (the longest came to %.0f%% of it), so nothing is "
        "marked and the DCQCN settings never act.",
        floor(100 * peak));
    if (peak <= 1)
        add_note(notes, "no-marking", &text);
}

static void note_collisions(const scenario *model, const sample *taken, int job_index, json_t **notes)
{
    const metrics mean = sample_mean(taken, job_index);
    const double time_us = mean.of[METRIC_ITERATION_TIME], collision_us = mean.of[METRIC_COLLISION_TIME];
    const double loss_us =
        fmin(time_us - mean.of[METRIC_BANDWIDTH_BOUND], mean.of[METRIC_EXPOSED_FABRIC_TIME]);
    if (lesser(collision_us, loss_us) < NOTABLE_COLLISION_SHARE * time_us || collision_us < loss_us / 2)
        return;
    message text;
    message_set(&text, "Hash collisions keep the busiest link occupied %s longer than an even spread would",
                metric_text(METRIC_COLLISION_TIME, collision_us).text);
    append_workload(model, job_index, &text);
    message_append(&text,
                   ". No threshold can mend that; more queue pairs per connection or better routing can.");
    add_note(notes, "hash-collisions", &text);
}

static void note_current_breach(const scenario *model, const sample *current, json_t **notes)
{
    const comparison own = sample_compare(model, current, current);
    if (keeps_limits(&own))
        return;
    message text;
    message_set(&text, "The current settings break a limit: ");
    append_breach(model, &own.tightest, &text);
    message_append(&text, own.tightest.metric == METRIC_OVERFLOW
                              ? ". A real switch would drop them; check fabric.headroom."
                              : ".");
    add_note(notes, "current-breaks-limit", &text);
}

static void note_way_to_comply(const scenario *model, const advice *found, json_t **notes)
{
    const entrant *challenger = &found->challenger;
    const comparison own = sample_compare(model, &found->current, &found->current);
    if (found->verdict == VERDICT_CHANGE || keeps_limits(&own) || !keeps_limits(&challenger->versus_current))
        return;
    message text;
    message_set(&text, "These settings keep the limits, and change the iteration time by %+.2f%%:",
                -100 * challenger->versus_current.gain.mean);
    for (int i = 0; i < model->current.count; i++) {
        const setting_entry *entry = &challenger->taken.values.entries[i];
        if (entry->value != model->current.entries[i].value)
            message_append(&text, " %s=%s", setting_key_text(&entry->key).text,
                           setting_value_text(entry->key.id, entry->value).text);
    }
    message_append(&text, ". They are not advised, since only a gain is.");
    if (challenger->trial > 0)
        message_append(&text, " They come from trial %d.", challenger->trial);
    add_note(notes, "way-to-comply", &text);
}

static void note_disagreement(const advice *found, json_t **notes)
{
    const search_estimate *gap = &found->fluid_shortfall;
    if (!(gap->low > NOTABLE_DISAGREEMENT || gap->high < -NOTABLE_DISAGREEMENT))
        return;
    message text;
    message_set(
        &text,
        "For the current settings the fluid engine's time differs from the packet engine's by %+.0f%%. "
        "The search had a poor guide here, and the result deserves more doubt.",
        -100 * gap->mean);
    add_note(notes, "engines-disagree", &text);
}

static void note_bounds(const scenario *model, const settings *values, json_t **notes)
{
    message text = {"At an end of the searched range:"};
    int count = 0;
    for (int entry = 0; entry < values->count; entry++)
        if (values->entries[entry].value != model->current.entries[entry].value &&
            is_on_search_bound(model, values, entry))
            message_append(&text, "%s %s", count++ ? "," : "",
                           setting_key_text(&values->entries[entry].key).text);
    message_append(&text, ". A wider range in tune.ranges may do better.");
    if (count > 0)
        add_note(notes, "on-bound", &text);
}

static void note_changed_training(const scenario *model, const sample *recommended, json_t **notes)
{
    bool is_changed = false;
    for (int run = 0; run < model->job_count * recommended->seed_count; run++)
        is_changed |= changes_training(recommended->runs[run].remedies);
    if (is_changed)
        add_note(notes, "only-time-counted", &(message){ONLY_TIME_COUNTED});
}

static void note_barred_baseline(const advice *found, json_t **notes)
{
    double best_gain = greater(
        found->verdict == VERDICT_CHANGE ? found->challenger.versus_current.gain.mean : 0, LEAST_GAIN);
    const entrant *best = NULL;
    for (const entrant *each = found->heat; each < found->heat + found->baseline_count; each++)
        if (!each->is_allowed && keeps_limits(&each->versus_current) &&
            each->versus_current.gain.low > best_gain) {
            best_gain = each->versus_current.gain.low;
            best = each;
        }
    if (!best)
        return;
    message text;
    message_set(&text, "The baseline %s did better, but it lies outside tune.vary or tune.ranges.",
                best->name);
    add_note(notes, "better-baseline", &text);
}

static void note_other_ports(const scenario *model, const settings *values, json_t **notes)
{
    if (knobs_marking_changes_by_port(&model->current, values, &model->net))
        add_note(
            notes, "other-ports",
            &(message){"Not all switch ports get the same thresholds, so they need more than one profile. "
                       "'rocetune export --format json' lists them."});
}

json_t *encode_choice_findings(const study *self, const advice *found)
{
    json_t *notes = json_array();
    note_confirmation(self, found, &notes);
    note_sampling(&self->model, &found->current, &notes);
    note_other_ports(&self->model, &found->challenger.taken.values, &notes);
    return notes;
}

json_t *encode_findings(const study *self, const advice *found)
{
    const scenario *model = &self->model;
    const sample *recommended = found->verdict == VERDICT_CHANGE ? &found->challenger.taken : &found->current;
    json_t *notes = json_array();
    note_confirmation(self, found, &notes);
    note_sampling(model, &found->current, &notes);
    note_current_breach(model, &found->current, &notes);
    note_way_to_comply(model, found, &notes);
    note_disagreement(found, &notes);
    note_idle_marking(model, &found->current, &notes);
    for (int j = model->jobs[0].sweep.name ? model->job_count - 1 : 0; j < model->job_count; j++)
        note_collisions(model, recommended, j, &notes);
    note_changed_training(model, recommended, &notes);
    note_other_ports(model, &recommended->values, &notes);
    note_bounds(model, &recommended->values, &notes);
    note_barred_baseline(found, &notes);
    if (self->trials.count < self->record.trial_count) {
        message text;
        message_set(&text,
                    "The search stopped after %d trials, having found no untried settings within its ranges.",
                    self->trials.count);
        add_note(&notes, "exhausted", &text);
    }
    return notes;
}

message confirmation_remark(const json_t *result)
{
    const json_t *confirmation = json_object_get(result, "confirmation");
    const double share = number_member(confirmation, "traffic_share");
    message text = {""};
    if (confirmation)
        message_set(&text, "Simulated %son the %s engine, with %.0f seeds that played no part in the choice.",
                    share > 0 && share < 0.99 ? "in part " : "", text_member(confirmation, "engine"),
                    number_member(confirmation, "seeds"));
    return text;
}

bool heat_was_on_packets(const json_t *result)
{
    return json_is_true(json_object_get(result, "confirmed")) &&
           !json_is_false(json_object_get(json_object_get(result, "confirmation"), "heat_on_packets"));
}

const char *weighting_remark(const json_t *taken)
{
    return json_array_size(json_object_get(taken, "workloads")) > 1
               ? "A percentage is the weighted mean of the workloads' own, so it need not match the mean times."
               : "";
}

const char *calibration_remark(const json_t *result)
{
    return json_is_true(json_object_get(result, "calibrated"))
               ? "The scenario is calibrated."
               : "The scenario is not calibrated against a cluster; see 'rocetune calibrate'.";
}
