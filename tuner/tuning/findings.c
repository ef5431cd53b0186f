#include "tuner/tuning/findings.h"

#include "models/settings/knobs.h"
#include "tuner/result/stragglers.h"
#include "tuner/tuning/passed_over.h"
#include "tuner/tuning/reasons.h"

#include <math.h>

static const double NOTABLE_COLLISION_SHARE = 0.02;

static const double NOTABLE_DISAGREEMENT = 0.1;

bool is_on_search_bound(const scenario *model, const settings *values, int entry)
{
    const double value = values->entries[entry].value;
    const setting_info *info = &setting_table[values->entries[entry].key.id];
    const varied_setting *varied = scenario_varied(model, entry);
    return varied && !info->words &&
           ((value == varied->range.low && value > info->device.low) ||
            (value == varied->range.high && value < info->device.high));
}

static void note_confirmation(const scenario *model, const confirmation_plan *plan, const verdict *reached,
                              note_taker *notes)
{
    message text;
    if (plan->verdict_share == 0) {
        message_set(&text, "Not confirmed on packets: every figure is from the fluid engine. ");
        if (plan->budget_bytes > 0)
            message_append(&text, "Confirming this job needs tune.confirm of %s or more.",
                           units_rounded(plan_budget_to_ask_bytes(plan), UNIT_BYTES).text);
        else
            message_append(&text, "tune.confirm is 0.");
        add_note(notes, "unconfirmed", &text);
    } else if (plan->verdict_share < 1) {
        const metrics current = sample_overall(model, &reached->current.taken);
        message_set(
            &text,
            "The packet engine ran %s of the traffic, in phases that decide the time or the pauses. That "
            "changed the current settings' time by %+.2f%%",
            units_rounded(current.of[METRIC_PACKET_SHARE], UNIT_FRACTION).text,
            100 * current.of[METRIC_ENGINE_GAP]);
        if (!reached->challenger.taken.stall)
            message_append(&text, ", and the challenger's by %+.2f%%",
                           100 * sample_overall(model, &reached->challenger.taken).of[METRIC_ENGINE_GAP]);
        message_append(&text, ". The gain and its interval include that. Raise tune.confirm for more.");
        add_note(notes, "partly-confirmed", &text);
    }
}

static void note_sampling(const scenario *model, const sample *current, note_taker *notes)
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

static void note_idle_marking(const scenario *model, const sample *current, note_taker *notes)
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

static void note_collisions(const cause_summaries *causes, note_taker *notes)
{
    for (const cause_summary *each = causes->items; each < LIST_END(causes); each++) {
        message text;
        message_set(
            &text,
            "Hash collisions cost %.0f%% of today's iteration. No threshold can mend that; more queue pairs or better routing can.",
            100 * each->share);
        if (each->kind == CAUSE_HASH_COLLISIONS && each->share >= NOTABLE_COLLISION_SHARE)
            add_note(notes, "hash-collisions", &text);
    }
}

static void note_current_breach(const scenario *model, const sample *current, note_taker *notes)
{
    const comparison own = sample_compare(model, current, current);
    if (keeps_limits(&own))
        return;
    message text;
    message_set(&text, "The current settings break a limit: %s", breach_text(model, &own.tightest).text);
    message_append(&text, own.tightest.metric == METRIC_OVERFLOW
                              ? ". A real switch would drop them; check fabric.headroom."
                              : ".");
    add_note(notes, "current-breaks-limit", &text);
}

/* The verdict is then to keep only because no safe steps lead there. */
static void note_way_to_comply(const scenario *model, const verdict *reached, note_taker *notes)
{
    const entrant *challenger = &reached->challenger;
    if (reached->steps.count > 0 || keeps_limits(&reached->current.versus_current) ||
        !keeps_limits(&challenger->versus_current))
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
    message_append(&text, ".");
    add_note(notes, "way-to-comply", &text);
}

static void note_dropped_steps(const scenario *model, const advice *found, note_taker *notes)
{
    const rollout *steps = &found->reached.steps;
    message text, spared = {""};
    for (place_id where = PLACE_SWITCHES; where < PLACE_COUNT; where++)
        if (settings_differ_in(&found->judged.winner.taken.values, &model->current, where) &&
            !settings_differ_in(&found->judged.target.settled.taken.values, &model->current, where))
            message_append(&spared, "%s%s", *spared.text ? " and " : "", place_text(where));
    const double more =
        found->judged.winner.versus_current.gain.mean - found->judged.target.settled.versus_current.gain.mean;
    message_set(
        &text,
        "Changing %s%s would gain about %.2f%%, which is within the noise or under tune.worth (%g%% for each).",
        spared.text, steps->count > 0 ? " too" : "", 100 * more, 100 * model->tuning.worth);
    if (*spared.text && more >= LEAST_GAIN)
        add_note(notes, "dropped-step", &text);
    if (steps->count == 0 || steps->to_more.kind == NO_OBJECTION)
        return;
    message_set(&text, "A further step was dropped: %s.", objection_text(model, &steps->to_more).text);
    add_note(notes, "dropped-step", &text);
}

static void note_guards(const scenario *model, const advice *found, note_taker *notes)
{
    const barred_gain *barred = &found->toll.by_any;
    message text;
    message_set(&text, "The guards cost about %.1f%% in gain: faster settings broke %s.", 100 * barred->gain,
                guard_names(model, barred->broken_guards).text);
    if (barred->gain >= LEAST_GAIN)
        add_note(notes, "guards-cost", &text);
    barred = &found->toll.by_open_facts;
    message_set(
        &text,
        "The scenario does not state %s, so the advice is safe at any usual value. If the default is right "
        "for your fabric, stating it could gain about %.1f%% more.",
        guard_names(model, barred->broken_guards).text, 100 * barred->gain);
    if (barred->gain >= LEAST_GAIN)
        add_note(notes, "open-fact", &text);
}

static void note_disagreement(const advice *found, note_taker *notes)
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

static void note_bounds(const scenario *model, const advice *found, note_taker *notes)
{
    const settings *values = &verdict_advice(&found->reached)->taken.values;
    message text = {""};
    for (int entry = 0; entry < values->count; entry++) {
        const setting_key *key = &values->entries[entry].key;
        const move_back *tried = &found->judged.target.refused[entry];
        if (values->entries[entry].value == model->current.entries[entry].value ||
            !is_on_search_bound(model, values, entry))
            continue;
        message_append(&text, "%s%s is at an end of its range, since ", *text.text ? " " : "",
                       setting_key_text(key).text);
        if (tried->is_refused && tried->is_unsafe)
            message_append(&text, "%s would come nearer a limit.",
                           setting_value_text(key->id, tried->value).text);
        else if (tried->is_refused)
            message_append(&text, "%s would cost %.2f%%.", setting_value_text(key->id, tried->value).text,
                           100 * tried->loss);
        else
            message_append(&text, "settings nearer to today's did worse in the final.");
    }
    if (!*text.text)
        return;
    message_append(&text, " A wider range in tune.ranges may do better.");
    add_note(notes, "on-bound", &text);
}

static void note_changed_training(const scenario *model, const sample *recommended, note_taker *notes)
{
    bool is_changed = false;
    for (int run = 0; run < model->job_count * recommended->seed_count; run++)
        is_changed |= changes_training(recommended->runs[run].remedies);
    if (is_changed)
        add_note(notes, "only-time-counted", &(message){ONLY_TIME_COUNTED});
}

static void note_barred_baseline(const advice *found, note_taker *notes)
{
    double best_gain = greater(verdict_advice(&found->reached)->versus_current.gain.mean, LEAST_GAIN);
    const entrant *best = NULL;
    for (const entrant *each = found->rivals.semifinal;
         each < found->rivals.semifinal + found->rivals.baseline_count; each++)
        if (!each->is_allowed && is_safe(&each->versus_current) &&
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

static void note_other_ports(const scenario *model, const settings *values, note_taker *notes)
{
    if (knobs_marking_changes_by_port(&model->current, values, &model->net))
        add_note(
            notes, "other-ports",
            &(message){"Not all switch ports get the same thresholds, so they need more than one profile. "
                       "'rocetune export --format json' lists them."});
}

static void note_warm_start(const trial_set *trials, note_taker *notes)
{
    const int count = (int)lesser(trials->warm.count, trials->count - 1);
    if (count == 0)
        return;
    message sources = {""}, text = {"Trial 1 was"};
    int source_count = 0;
    for (int i = 0; i < count; i++) {
        int first = 0;
        while (trials->warm.sources[first] != trials->warm.sources[i])
            first++;
        if (first == i)
            message_append(&sources, "%s%lld", source_count++ > 0 ? ", " : "",
                           (long long)trials->warm.sources[i]);
    }
    if (count > 1)
        message_set(&text, "Trials 1 to %d were", count);
    message_append(&text, " carried over from %s %s of the same fabric, and simulated afresh.",
                   source_count > 1 ? "studies" : "study", sources.text);
    add_note(notes, "warm-start", &text);
}

note_list notes_on_choice(const scenario *model, const confirmation_plan *plan, const verdict *reached,
                          arena *memory)
{
    note_taker notes = {.memory = memory};
    note_confirmation(model, plan, reached, &notes);
    note_sampling(model, &reached->current.taken, &notes);
    note_other_ports(model, &reached->challenger.taken.values, &notes);
    return notes.notes;
}

note_list notes_on_study(const scenario *model, const study_findings *all, arena *memory)
{
    const advice *found = all->found;
    const verdict *reached = &found->reached;
    const sample *current = &reached->current.taken, *recommended = &verdict_advice(reached)->taken;
    note_taker notes = {.memory = memory};
    if (model->tuning.varied_count > 0)
        note_confirmation(model, all->plan, reached, &notes);
    note_sampling(model, current, &notes);
    note_current_breach(model, current, &notes);
    note_way_to_comply(model, reached, &notes);
    note_dropped_steps(model, found, &notes);
    note_faster_trials(all->trials, found, &notes);
    note_passed_over(model, found, &notes);
    note_guards(model, found, &notes);
    note_disagreement(found, &notes);
    note_idle_marking(model, current, &notes);
    if (all->known->spares_fleet && model->tuning.varied_count > 0)
        add_note(&notes, "not-searched", &(message){FLEET_CANNOT_HELP});
    note_collisions(&all->known->causes, &notes);
    note_changed_training(model, recommended, &notes);
    note_other_ports(model, &recommended->values, &notes);
    note_bounds(model, found, &notes);
    note_barred_baseline(found, &notes);
    note_warm_start(all->trials, &notes);
    if (all->trials->count < all->wanted_trial_count && model->tuning.varied_count > 0) {
        message text;
        message_set(&text,
                    "The search stopped after %d trials, having found no untried settings within its ranges.",
                    all->trials->count);
        add_note(&notes, "exhausted", &text);
    }
    return notes.notes;
}
