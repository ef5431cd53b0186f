/* Steps and guards. Today's timer is 0.74, and today's kmin 150 KB. */
#include "models/guards/open_facts.h"
#include "tests/support/made_up.h"
#include "tests/support/sql.h"
#include "tuner/tuning/plan.h"

#define BOTH "vary: [kmin, rpg_time_reset], ranges: {kmin: [10KB, 1MB]}, seeds: 1"

static double nic_gain_us, switch_gain_us;

static json_t *guarded(void (*made_up_behaviour)(made_up_run *), const char *fabric_keys, const char *tune)
{
    json_t *result;
    behaviour = made_up_behaviour;
    assert_ok(run_study(fabric_keys, tune, (study_request){.seed = 1, .trial_count = 60}, &result));
    return result;
}

static const char *places_of(json_t *result)
{
    const char *places = "";
    for (size_t k = 0; k < json_array_size(at(result, "steps")); k++)
        places =
            formatted("%s%s%s", places, k > 0 ? " " : "", text_at(result, formatted("steps.%zu.where", k)));
    return places;
}

static void each_place_gains(made_up_run *run)
{
    run->time_us -= (run->timer < 0.4 ? nic_gain_us : 0) + (run->kmin_bytes > 400e3 ? switch_gain_us : 0) +
                    (run->queue_pairs >= 4 ? 5 : 0);
}

TEST(each_place_is_a_step_with_its_own_gain_and_the_job_comes_first)
{
    nic_gain_us = 100;
    switch_gain_us = 50;
    json_t *result = result_of(each_place_gains, "vary: [kmin, rpg_time_reset, queue_pairs], seeds: 1", 60);
    assert_string_equal(places_of(result), "job switches nics");
    assert_near(number_at(result, "steps.0.gain.mean"), 0.005, 1e-9);
    assert_near(number_at(result, "steps.1.gain.low"), 50.0 / 995, 1e-9);
    assert_near(number_at(result, "steps.2.gain.high"), 100.0 / 945, 1e-9);
    assert_true(json_equal(at(result, "steps.1.changed"), parsed("[\"kmin\"]")));
    assert_exactly(number_at(result, "steps.1.settings.rpg_time_reset"), 300);
    assert_exactly(number_at(result, "steps.1.metrics.iteration_time_us"), 945);
    assert_true(json_equal(at(result, "steps.2.settings"), at(result, "recommended.settings")));
    assert_true(json_equal(at(result, "steps.2.total_gain"), at(result, "gain")));
}

TEST(a_fleet_wide_change_must_earn_its_worth)
{
    nic_gain_us = 7;
    switch_gain_us = 50;
    json_t *result = result_of(each_place_gains, BOTH, 40);
    assert_string_equal(places_of(result), "switches");
    assert_true(has_note(result, "dropped-step"));
    assert_string_equal(places_of(result_of(each_place_gains, BOTH ", worth: 0.5%", 40)), "switches nics");
    result = result_of(each_place_gains, BOTH ", worth: 6%", 40);
    assert_string_equal(places_of(result), "");
    assert_string_equal(text_at(result, "verdict"), "keep");
}

TEST(a_setting_moves_no_further_than_it_needs_to)
{
    nic_gain_us = 100;
    switch_gain_us = 0;
    json_t *result = result_of(each_place_gains, BOTH, 40);
    assert_between(number_at(result, "recommended.settings.rpg_time_reset"), 13, 63);
    assert_int_equal(json_array_size(at(result, "on_bound")), 0);
}

static void high_kmin_needs_a_short_timer(made_up_run *run)
{
    each_place_gains(run);
    run->pause_us = run->kmin_bytes > 400e3 && run->timer >= 0.4 ? 100 : 0;
}

TEST(the_order_keeps_every_prefix_within_the_limits)
{
    nic_gain_us = switch_gain_us = 50;
    json_t *result = result_of(high_kmin_needs_a_short_timer, BOTH, 40);
    assert_string_equal(places_of(result), "nics switches");
    assert_true(json_is_true(at(result, "steps.0.within_limits")));
}

static void only_both_gain(made_up_run *run)
{
    run->time_us = run->timer < 0.4 && run->kmin_bytes > 400e3 ? 800 : 1000 + 10 * (run->timer < 0.4);
}

TEST(a_gain_that_no_safe_step_leads_to_is_not_advised)
{
    json_t *result = result_of(only_both_gain, BOTH, 40);
    assert_string_equal(text_at(result, "verdict"), "keep");
    assert_int_equal(json_array_size(at(result, "steps")), 0);
}

static void unlike_nics_starve(made_up_run *run)
{
    run->time_us = run->earlier_timer - run->timer > 0.45 ? 2000 : 800 + 200 * run->earlier_timer;
}

TEST(nics_that_would_starve_the_others_move_less_and_then_go_on)
{
    json_t *result = result_of(unlike_nics_starve, "vary: [rpg_time_reset], seeds: 1", 40);
    assert_string_equal(places_of(result), "nics nics");
    assert_between(number_at(result, "steps.0.settings.rpg_time_reset"), 38, 60);
    assert_between(number_at(result, "steps.1.settings.rpg_time_reset"), 10, 20);
    assert_between(number_at(result, "steps.0.halfway.total_gain.mean"), 0, 1);
    assert_between(number_at(result, "steps.1.halfway.total_gain.mean"), 0, 1);
}

static void unlike_switches_pause(made_up_run *run)
{
    run->time_us = 1000 - 50 * log(run->kmin_bytes / 150e3);
    run->pause_us = run->kmin_bytes > 3 * run->earlier_kmin_bytes ? 100 : 0;
}

TEST(a_place_comes_twice_if_one_step_would_be_unsafe_halfway)
{
    json_t *result =
        result_of(unlike_switches_pause, "vary: [kmin], ranges: {kmin: [10KB, 1MB]}, seeds: 1", 20);
    assert_string_equal(places_of(result), "switches switches");
    assert_exactly(number_at(result, "steps.0.settings.kmin"), 387e3);
    assert_exactly(number_at(result, "steps.1.settings.kmin"), 1e6);
}

static void either_will_do(made_up_run *run)
{
    run->time_us = run->timer < 0.1 ? 897 : run->kmin_bytes == 1048576 ? 900 : 1000;
}

TEST(a_preset_wins_a_tie_with_a_change_to_every_nic)
{
    json_t *result = result_of(either_will_do, "vary: [ecn, rpg_time_reset], seeds: 1", 40);
    assert_string_equal(places_of(result), "switches");
    assert_string_equal(text_at(result, "steps.0.preset"), "sonic");
}

static bool harms_by_time;

/* Below a timer of 0.5. */
static void short_timers_harm_others(made_up_run *run)
{
    const double harm = run->work->is_other_tenant ? greater(0.5 - run->timer, 0) : 0;
    run->time_us =
        run->work->is_other_tenant ? 1000 + (harms_by_time ? 5000 * harm : 0) : 800 + 200 * run->timer;
    run->pause_us = harms_by_time ? 0 : 1000 * harm;
}

TEST(guards_hold_pause_and_time_and_their_cost_is_reported)
{
    for (int by_time = 0; by_time < 2; by_time++) {
        harms_by_time = by_time;
        json_t *result = guarded(short_timers_harm_others, "", "vary: [rpg_time_reset], seeds: 1");
        assert_between(number_at(result, "recommended.settings.rpg_time_reset"), 95, 115);
        assert_between(number_at(result, "guard_cost.gain"), 0.05, 0.11);
        assert_string_equal(text_at(result, "guards.0.guard"), "incast");
        assert_names(note_text(result, "faster-trials"), "guard (incast");
        assert_between(number_at(result, "guards.0.steps.0.pause_time_us"), 0,
                       number_at(result, "guards.0.pause_limit_us"));
        assert_between(number_at(result, "guards.0.steps.0.iteration_time_us"), 1000, 1050);
    }
    json_t *unguarded = result_of(short_timers_harm_others, "vary: [rpg_time_reset], seeds: 1", 40);
    assert_exactly(number_at(unguarded, "recommended.settings.rpg_time_reset"), 10);
    assert_int_equal(json_array_size(at(unguarded, "guards")), 0);
}

/* Only pfc-only has so high a threshold. */
static void no_marking_is_fast_and_harms_others(made_up_run *run)
{
    if (run->kmin_bytes < 20e6)
        return;
    run->time_us = run->work->is_other_tenant ? 2000 : 800;
}

TEST(a_faster_baseline_that_breaks_a_guard_is_marked_and_explained)
{
    json_t *result =
        guarded(no_marking_is_fast_and_harms_others, "", "vary: [ecn], seeds: 1, guards: incast");
    json_t *last = json_array_get(at(result, "baselines"), json_array_size(at(result, "baselines")) - 1);
    assert_string_equal(text_at(result, "verdict"), "keep");
    assert_string_equal(text_at(last, "name"), "pfc-only");
    assert_string_equal(text_at(last, "fate"), "breaks-guard");
    assert_true(json_equal(at(last, "broken_guards"), parsed("[\"incast\"]")));
    assert_names(note_text(result, "passed-over"), "pfc-only", "-20.00%", "incast");
}

TEST(guards_can_be_listed_and_replaced)
{
    harms_by_time = false;
    json_t *result =
        guarded(short_timers_harm_others, "",
                "vary: [rpg_time_reset], seeds: 1, guards: [all-to-all, {name: backup, flows: flows.csv}]");
    assert_int_equal(json_array_size(at(result, "guards")), 2);
    assert_string_equal(text_at(result, "guards.1.guard"), "backup");
    result = guarded(short_timers_harm_others, "", "vary: [rpg_time_reset], seeds: 1, guards: open-facts");
    assert_exactly(number_at(result, "recommended.settings.rpg_time_reset"), 10);
    static const char *const bad[] = {"[incest]", "[{flows: flows.csv}]",
                                      "[{name: workload, flows: flows.csv}]", "[[incast]]"};
    for (int i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(run_study("", formatted("guards: %s", bad[i]), (study_request){0}, &result),
                         STATUS_BAD_INPUT);
}

static void short_timers_need_a_large_alpha(made_up_run *run)
{
    run->time_us = 800 + 200 * run->timer;
    run->pause_us =
        run->work->assumed == &open_facts[FACT_PFC_ALPHA] ? 1000 * greater(0.5 - run->timer, 0) : 0;
}

TEST(advice_does_not_rest_on_an_open_fact_and_stating_it_unlocks_the_gain)
{
    json_t *result = guarded(short_timers_need_a_large_alpha, "", "vary: [rpg_time_reset], seeds: 1");
    assert_between(number_at(result, "recommended.settings.rpg_time_reset"), 95, 115);
    assert_true(json_equal(at(result, "guard_cost.guards"), parsed("[\"fabric.pfc_alpha\"]")));
    assert_true(has_note(result, "open-fact"));
    static const char *const statements[] = {", pfc_alpha: 1", ", switch: tomahawk5"};
    for (int i = 0; i < COUNT_OF(statements); i++) {
        result = guarded(short_timers_need_a_large_alpha, statements[i], "vary: [rpg_time_reset], seeds: 1");
        assert_exactly(number_at(result, "recommended.settings.rpg_time_reset"), 10);
        assert_false(has_note(result, "open-fact"));
    }
}

static void pauses_unless_slow(made_up_run *run)
{
    run->time_us = 500 + 1000 * run->timer;
    run->pause_us = run->work->is_other_tenant ? 0 : 100 * greater(0.95 - run->timer, 0);
}

TEST(a_stated_limit_that_is_broken_today_is_mended_even_if_all_is_slower)
{
    json_t *result =
        guarded(pauses_unless_slow, "", "vary: [rpg_time_reset], seeds: 1, limits: {pause_time: 5us}");
    assert_string_equal(text_at(result, "verdict"), "change");
    assert_between(number_at(result, "recommended.metrics.pause_time_us"), 3, 5);
    assert_between(number_at(result, "gain.mean"), -0.15, -0.1);
}

/* The shorter the timer the faster, and only the verdict's seeds meet the pauses of a very short one. */
static void pauses_on_fresh_seeds(made_up_run *run)
{
    const bool is_fresh = run->seed % 1000000 / 10000 >= SEEDS_VERDICT;
    run->time_us = 1000 * (1 + run->timer);
    run->pause_us = is_fresh && run->timer < 0.2 ? 500 : 0;
}

TEST(a_last_step_that_breaks_a_limit_in_the_verdict_is_tried_at_half_its_size)
{
    json_t *result = result_of(pauses_on_fresh_seeds,
                               "vary: [rpg_time_reset], ranges: {rpg_time_reset: [10, 1000]}, seeds: 1", 24);
    assert_string_equal(text_at(result, "verdict"), "change");
    assert_between(number_at(result, "recommended.settings.rpg_time_reset"), 40, 80);
    assert_exactly(number_at(result, "recommended.metrics.pause_time_us"), 0);
}

/* On the verdict's seeds, the switches gain only once the NICs have changed. */
static void switches_need_nics_on_fresh_seeds(made_up_run *run)
{
    const bool is_fresh = run->seed % 1000000 / 10000 >= SEEDS_VERDICT;
    nic_gain_us = 100;
    switch_gain_us = is_fresh && run->timer >= 0.4 ? 0 : 50;
    each_place_gains(run);
}

TEST(steps_that_the_verdict_refuses_are_tried_in_another_order)
{
    json_t *result = result_of(switches_need_nics_on_fresh_seeds, BOTH, 40);
    assert_string_equal(places_of(result), "nics switches");
    assert_near(number_at(result, "gain.mean"), 0.15, 1e-9);
}

/* The timer gains 10% under 0.4, but pauses unless it is under 0.15. Only packets pause enough to count, and
 * the search is drawn to the longer timers. */
static void safer_further_from_today(made_up_run *run)
{
    run->time_us = run->timer < 0.4 ? 900 - 2 * run->timer : 1000;
    run->pause_us = run->timer < 0.4 ? (run->on_packets ? 2000 : 20) * greater(run->timer - 0.15, 0) : 0;
}

TEST(an_unsafe_winner_may_retreat_away_from_todays_settings)
{
    json_t *result = result_of(safer_further_from_today, "vary: [rpg_time_reset], seeds: 1", 12);
    assert_string_equal(places_of(result), "nics");
    assert_between(number_at(result, "recommended.settings.rpg_time_reset"), 10, 20);
}

/* Any other kmin than today's is faster, but never safe. */
static void only_nics_can_change(made_up_run *run)
{
    run->time_us = 1000 * (1 + pow(run->timer - 0.3, 2)) - (run->kmin_bytes == 150e3 ? 0 : 20);
    run->pause_us = run->kmin_bytes == 150e3 ? 0 : 500;
}

TEST(some_trials_look_for_a_first_step_that_leaves_the_switches_alone)
{
    json_t *result = result_of(only_nics_can_change, BOTH, 48);
    assert_string_equal(places_of(result), "nics");
    assert_near(number_at(result, "recommended.metrics.iteration_time_us"), 1000, 0.002);
    assert_string_equal(
        sql_text("trials.db",
                 "SELECT group_concat(number) FROM trial JOIN candidate ON candidate.id"
                 " = candidate WHERE settings ->> 'kmin' = 150000 AND number >= 32 AND number % 2 = 0"),
        "32,34,36,38,40,42,44,46");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(each_place_is_a_step_with_its_own_gain_and_the_job_comes_first),
        WITH_PROGRAM(a_last_step_that_breaks_a_limit_in_the_verdict_is_tried_at_half_its_size),
        WITH_PROGRAM(steps_that_the_verdict_refuses_are_tried_in_another_order),
        WITH_PROGRAM(an_unsafe_winner_may_retreat_away_from_todays_settings),
        WITH_PROGRAM(some_trials_look_for_a_first_step_that_leaves_the_switches_alone),
        WITH_PROGRAM(a_fleet_wide_change_must_earn_its_worth),
        WITH_PROGRAM(a_setting_moves_no_further_than_it_needs_to),
        WITH_PROGRAM(the_order_keeps_every_prefix_within_the_limits),
        WITH_PROGRAM(a_gain_that_no_safe_step_leads_to_is_not_advised),
        WITH_PROGRAM(nics_that_would_starve_the_others_move_less_and_then_go_on),
        WITH_PROGRAM(a_place_comes_twice_if_one_step_would_be_unsafe_halfway),
        WITH_PROGRAM(a_preset_wins_a_tie_with_a_change_to_every_nic),
        WITH_PROGRAM(guards_hold_pause_and_time_and_their_cost_is_reported),
        WITH_PROGRAM(a_faster_baseline_that_breaks_a_guard_is_marked_and_explained),
        WITH_PROGRAM(guards_can_be_listed_and_replaced),
        WITH_PROGRAM(advice_does_not_rest_on_an_open_fact_and_stating_it_unlocks_the_gain),
        WITH_PROGRAM(a_stated_limit_that_is_broken_today_is_mended_even_if_all_is_slower),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
