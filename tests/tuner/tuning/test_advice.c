/* How a study reaches its verdict. */
#include "tests/support/made_up.h"

#include "tuner/study/history.h"
#include "tuner/tuning/plan.h"

static void pure_noise(made_up_run *run)
{
    run->time_us *= 1 + 0.03 * random_normal(&run->noise);
}

TEST(pure_noise_is_rarely_taken_for_a_gain)
{
    int changes = 0;
    behaviour = pure_noise;
    for (uint64_t seed = 0; seed < 200; seed++) {
        json_t *result;
        assert_ok(run_study("", "vary: [kmin, rpg_time_reset], seeds: 2, guards: none, worth: 0",
                            (study_request){.seed = seed, .trial_count = 16}, &result));
        changes += strcmp(text_at(result, "verdict"), "change") == 0;
    }
    print_message("%d of 200 studies of pure noise said change\n", changes);
    assert_between(changes, 0, 10);
}

static void faster_with_a_short_timer(made_up_run *run)
{
    run->time_us = 800 + 200 * run->timer;
}

TEST(only_the_setting_that_matters_is_changed_and_its_bound_is_flagged)
{
    json_t *result = result_of(faster_with_a_short_timer, "seeds: 1", 60);
    assert_string_equal(text_at(result, "verdict"), "change");
    assert_true(json_equal(at(result, "changed"), parsed("[\"rpg_time_reset\"]")));
    assert_true(json_equal(at(result, "on_bound"), at(result, "changed")));
    assert_exactly(number_at(result, "recommended.settings.rpg_time_reset"), 10);
    assert_near(number_at(result, "gain.low"), 1 - 800 / (800 + 100 * log10(30)), 1e-9);
}

/* The fluid engine sees no pause at all. On packets the limit of 10 us falls at a timer of 100 us. */
static void pauses_only_on_packets(made_up_run *run)
{
    run->time_us = 850 + 200 * run->timer + random_normal(&run->noise);
    run->pause_us =
        run->on_packets ? 10 * exp(6 * (0.5 - run->timer)) * (1 + 0.02 * random_normal(&run->noise)) : 0;
}

TEST(the_search_learns_where_the_fluid_engine_is_wrong)
{
    json_t *result =
        result_of(pauses_only_on_packets,
                  "vary: [rpg_time_reset, rpg_ai_rate], seeds: 2, limits: {pause_time: 10us}", 200);
    assert_string_equal(text_at(result, "verdict"), "change");
    assert_between(number_at(result, "recommended.settings.rpg_time_reset"), 100, 150);
}

TEST(a_gain_that_breaks_the_limit_on_packets_is_not_advised)
{
    json_t *result =
        result_of(pauses_only_on_packets, "vary: [rpg_time_reset], ranges: {rpg_time_reset: [10, 40]}", 8);
    assert_string_equal(text_at(result, "verdict"), "keep");
    assert_true(json_is_false(at(result, "challenger.within_limits")));
    assert_names(text_at(result, "reason"),
                 metric_text(METRIC_PAUSE_TIME, number_at(result, "challenger.metrics.pause_time_us")).text,
                 metric_text(METRIC_PAUSE_TIME, number_at(result, "limits.0.pause_time_us")).text);
    assert_true(json_equal(at(result, "current.settings"), at(result, "recommended.settings")));
}

static void overflows_or_stalls_when_fast(made_up_run *run)
{
    faster_with_a_short_timer(run);
    run->overflow_bytes = run->timer < 0.5 ? 1 : 0;
    run->stalls = run->timer < 0.2;
    run->delay_us = 100 * (1 - run->timer);
}

static int count_stalled_trials(void)
{
    study subject = {0};
    stored_trials past;
    int count = 0;
    assert_ok(study_open(&subject, "trials.db", 0, DB_READ, &said));
    assert_ok(history_read(&subject, 0, MAX_TRIALS, &past, &said));
    for (int i = 0; i < past.records.count; i++) {
        trial_row row;
        assert_ok(history_row(&past, i, &row, &said));
        count += strcmp(row.state, "stalled") == 0;
    }
    study_release(&subject);
    return count;
}

TEST(overflow_and_stalls_are_never_advised_and_a_delay_limit_holds)
{
    json_t *result = result_of(overflows_or_stalls_when_fast,
                               "vary: [rpg_time_reset], seeds: 1, limits: {pause_time: none}", 30);
    assert_between(number_at(result, "recommended.settings.rpg_time_reset"), 100, 130);
    assert_true(count_stalled_trials() > 0);
    result = result_of(overflows_or_stalls_when_fast,
                       "vary: [rpg_time_reset], seeds: 1, limits: {queue_delay: 40us}", 30);
    assert_between(number_at(result, "recommended.metrics.peak_queue_delay_us"), 36, 40);
}

/* Only a short timer helps, and its pauses are so noisy that they keep the limit by less than their error. */
static void gains_only_near_the_limit(made_up_run *run)
{
    const bool is_short = run->timer < 0.1;
    run->time_us = is_short ? 700 : run->kmin_bytes == 150e3 ? 1000 : 1010;
    run->pause_us = is_short ? 9.5 + (run->seed % 2 ? 9 : -9) : 0;
}

TEST(a_large_gain_near_the_limit_is_judged_before_a_safe_loss)
{
    json_t *result =
        result_of(gains_only_near_the_limit, "vary: [ecn, rpg_time_reset], limits: {pause_time: 10us}", 30);
    assert_near(number_at(result, "gain.mean"), 0.3, 1e-9);
}

static void pauses_when_fast(made_up_run *run)
{
    faster_with_a_short_timer(run);
    run->pause_us = run->timer < 0.3 ? 0.3 - run->timer : 0;
}

TEST(a_limit_of_zero_still_ranks_trials_by_time)
{
    json_t *result =
        result_of(pauses_when_fast, "vary: [rpg_time_reset], seeds: 1, limits: {pause_time: 0us}", 60);
    assert_between(number_at(result, "recommended.settings.rpg_time_reset"), 40, 46);
    assert_between(number_at(result, "finalists.1.gain.mean"), 0.04, 1);
}

static void overflows_unless_slow(made_up_run *run)
{
    faster_with_a_short_timer(run);
    run->overflow_bytes = run->timer < 0.9;
    run->time_us *= run->on_packets ? 1.5 : 1;
}

TEST(keeping_a_limit_comes_before_time_and_engines_that_disagree_are_noted)
{
    json_t *result = result_of(overflows_unless_slow, "vary: [rpg_time_reset], seeds: 1", 20);
    assert_string_equal(text_at(result, "verdict"), "change");
    assert_between(number_at(result, "gain.mean"), -0.06, -0.03);
    assert_exactly(number_at(result, "steps.0.metrics.overflow_bytes"), 0);
    assert_true(has_note(result, "current-breaks-limit") && has_note(result, "engines-disagree"));
}

static void noisy_unless_short(made_up_run *run)
{
    run->time_us = run->timer < 0.2 ? 10 : 1000 * exp(random_normal(&run->noise));
}

TEST(a_noisy_baseline_does_not_blur_a_large_gain)
{
    json_t *result = result_of(noisy_unless_short, "vary: [rpg_time_reset]", 12);
    assert_between(number_at(result, "gain.low"), 0.98, 1);
    assert_between(number_at(result, "gain.high"), 0.98, 1);
}

static void always_stalls(made_up_run *run)
{
    run->stalls = true;
}

TEST(a_study_whose_current_settings_stall_says_why)
{
    json_t *result;
    behaviour = always_stalls;
    assert_says(run_study("", "", (study_request){0}, &result), STATUS_STALLED, "made-up deadlock");
}

static void faster_with_sonics_threshold(made_up_run *run)
{
    run->time_us = run->kmin_bytes == 1048576 ? 900 : 1000;
}

static json_t *baseline_named(json_t *result, const char *name)
{
    json_t *all = at(result, "baselines");
    size_t index = 0;
    while (index < json_array_size(all) && strcmp(text_at(json_array_get(all, index), "name"), name) != 0)
        index++;
    require(index < json_array_size(all));
    return json_array_get(all, index);
}

TEST(a_baseline_wins_unless_the_user_has_ruled_it_out)
{
    json_t *result = result_of(faster_with_sonics_threshold, "vary: [ecn]", 12);
    assert_string_equal(text_at(result, "challenger.name"), "sonic");
    assert_exactly(number_at(result, "recommended.settings.kmin"), 1048576);
    assert_string_equal(text_at(baseline_named(result, "sonic"), "fate"), "led-to-advice");
    assert_false(has_note(result, "passed-over") || has_note(result, "faster-trials"));
    result = result_of(faster_with_sonics_threshold, "vary: [ecn], ranges: {kmin: [10KB, 500KB]}", 12);
    assert_string_equal(text_at(result, "verdict"), "keep");
    assert_true(has_note(result, "better-baseline"));
    assert_string_equal(text_at(baseline_named(result, "sonic"), "fate"), "not-allowed");
    assert_names(note_text(result, "passed-over"), "sonic", "-10.00%", "tune.ranges");
}

TEST(confirmation_keeps_to_its_budget_and_says_how_far_it_went)
{
    const double budgets[] = {1.5e9, 6e8, 3e8, 1.5e8, 6e7, 6e6};
    for (int i = 0; i < COUNT_OF(budgets); i++) {
        json_t *result =
            result_of(pauses_only_on_packets,
                      formatted("vary: [ecn, rpg_time_reset], seeds: 1, confirm: %.0f", budgets[i]), 50);
        assert_true(json_is_true(at(result, "confirmed")));
        assert_between(packet_bytes, budgets[i] / 10, budgets[i]);
        assert_int_equal(has_note(result, "partly-confirmed"),
                         budgets[i] < 7.2e7); /* the verdict's 36 runs */
        assert_int_equal(json_is_true(at(result, "confirmation.heat_on_packets")), budgets[i] > 7.2e7);
    }
    assert_true(has_note(result_of(faster_with_a_short_timer, "confirm: 1MB", 8), "unconfirmed"));
    json_t *result = result_of(faster_with_a_short_timer, "confirm: 0", 8);
    assert_exactly(packet_bytes, 0);
    assert_true(json_is_false(at(result, "confirmed")) && has_note(result, "unconfirmed"));
}

static double short_timer_gain;

/* Each run errs by as much as it may. Only the current settings have the default timer. */
static void sampled_to_the_limit(made_up_run *run)
{
    run->time_us = run->timer < 0.5 ? 1000 * (1 - short_timer_gain) : 1000;
    run->time_error = run->tolerance;
}

TEST(the_verdict_is_sampled_well_under_its_gain_and_its_interval_covers_that)
{
    const double gains[] = {0.2, 0.02, 0.002}, tolerances[] = {0.01, 0.004, 0.002};
    for (int i = 0; i < COUNT_OF(gains); i++) {
        short_timer_gain = gains[i];
        json_t *result = result_of(sampled_to_the_limit, "vary: [rpg_time_reset], seeds: 1, worth: 0", 12);
        assert_near(number_at(result, "confirmation.tolerance"), tolerances[i], 1e-9);
        assert_near(number_at(result, "challenger.gain.low"),
                    gains[i] - (1 - gains[i]) * sqrt(2) * tolerances[i], 1e-6);
        assert_string_equal(text_at(result, "verdict"), i < 2 ? "change" : "keep");
        assert_true(has_note(result, "skipped"));
    }
    json_t *whole =
        result_of(sampled_to_the_limit, "vary: [rpg_time_reset], seeds: 1, tolerance: 0, worth: 0", 12);
    assert_string_equal(text_at(whole, "verdict"), "change");
    assert_false(has_note(whole, "skipped"));
}

static void gains_by_what_the_probes_add(made_up_run *run)
{
    run->engine_gap = run->on_packets && run->timer > 0.5 ? 0.2 : 0;
    run->time_us = (run->timer < 0.5 ? 990 : 1000) / (1 - run->engine_gap);
}

TEST(the_interval_covers_the_difference_between_the_engines)
{
    json_t *result =
        result_of(gains_by_what_the_probes_add, "vary: [rpg_time_reset], seeds: 1, confirm: 20MB", 12);
    assert_near(number_at(result, "challenger.gain.mean"), 1 - 0.99 * 0.8, 1e-6);
    assert_near(number_at(result, "challenger.gain.low"), 1 - 0.99 * 0.8 * 1.2, 1e-6);
    assert_true(has_note(result, "engines-disagree"));
}

static void pauses_within_their_error_of_the_limit(made_up_run *run)
{
    faster_with_a_short_timer(run);
    run->pause_us = run->timer < 0.7 ? 9.9 : 0;
    run->pause_error_us = run->tolerance > 0 ? run->pause_us / 2 : 0;
}

TEST(a_sampled_pause_must_keep_its_limit_by_its_error)
{
    static const char *const tune =
        "vary: [rpg_time_reset], ranges: {rpg_time_reset: [10, 40]}, limits: {pause_time: 10us}";
    assert_string_equal(text_at(result_of(pauses_within_their_error_of_the_limit, tune, 8), "verdict"),
                        "keep");
    assert_string_equal(
        text_at(result_of(pauses_within_their_error_of_the_limit, formatted("%s, tolerance: 0", tune), 8),
                "verdict"),
        "change");
}

TEST(no_stage_shares_a_seed_with_another)
{
    for (seed_stream stream = SEEDS_TRIALS; stream < SEEDS_VERDICT + VERDICT_ATTEMPTS; stream++)
        assert_true(plan_fluid_assay(&(confirmation_plan){.seed = 1}, stream, 1).options.seed + MAX_SEEDS <=
                    plan_fluid_assay(&(confirmation_plan){.seed = 1}, stream + 1, 1).options.seed);
}

TEST(a_search_that_runs_out_of_settings_ends_early)
{
    json_t *result = result_of(faster_with_a_short_timer, "vary: [clamp_tgt_rate, rpg_gd]", 50);
    assert_exactly(number_at(result, "trials"), 4);
    assert_true(has_note(result, "exhausted"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(pure_noise_is_rarely_taken_for_a_gain),
        WITH_PROGRAM(only_the_setting_that_matters_is_changed_and_its_bound_is_flagged),
        WITH_PROGRAM(the_search_learns_where_the_fluid_engine_is_wrong),
        WITH_PROGRAM(a_gain_that_breaks_the_limit_on_packets_is_not_advised),
        WITH_PROGRAM(overflow_and_stalls_are_never_advised_and_a_delay_limit_holds),
        WITH_PROGRAM(a_large_gain_near_the_limit_is_judged_before_a_safe_loss),
        WITH_PROGRAM(a_limit_of_zero_still_ranks_trials_by_time),
        WITH_PROGRAM(keeping_a_limit_comes_before_time_and_engines_that_disagree_are_noted),
        WITH_PROGRAM(a_noisy_baseline_does_not_blur_a_large_gain),
        WITH_PROGRAM(a_study_whose_current_settings_stall_says_why),
        WITH_PROGRAM(a_baseline_wins_unless_the_user_has_ruled_it_out),
        WITH_PROGRAM(confirmation_keeps_to_its_budget_and_says_how_far_it_went),
        WITH_PROGRAM(the_verdict_is_sampled_well_under_its_gain_and_its_interval_covers_that),
        WITH_PROGRAM(the_interval_covers_the_difference_between_the_engines),
        WITH_PROGRAM(a_sampled_pause_must_keep_its_limit_by_its_error),
        WITH_PROGRAM(no_stage_shares_a_seed_with_another),
        WITH_PROGRAM(a_search_that_runs_out_of_settings_ends_early),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
