/* The sender's rules, worked out by hand for a line rate of 100. */
#include "simcore/dcqcn.h"
#include "tests/support/check.h"

static const sim_ps US = PS_PER_US;

static dcqcn_rules plain_rules(double alpha_kept)
{
    dcqcn_rules rules = {.increase_period_ps = 100 * US,
                         .threshold = 1,
                         .additive_rate = 1,
                         .hyper_rate = 8,
                         .min_rate = 2,
                         .first_cnp_share = 1,
                         .cut_period_ps = 4 * US,
                         .cut_per_alpha = 0.5,
                         .alpha_period_ps = US,
                         .initial_alpha = 1,
                         .clamp_after_timer = true};
    dcqcn_set_alpha_kept(&rules, alpha_kept);
    return rules;
}

static void run_until(dcqcn_sender *sender, const dcqcn_rules *rules, sim_ps until_ps)
{
    while (dcqcn_next_timer_ps(sender) <= until_ps)
        dcqcn_fire_timer(sender, rules);
}

static void cnp_at(dcqcn_sender *sender, const dcqcn_rules *rules, sim_ps at_ps)
{
    run_until(sender, rules, at_ps);
    dcqcn_hear_cnp(sender, rules, at_ps);
}

static dcqcn_sender cut_once(const dcqcn_rules *rules)
{
    dcqcn_sender sender = dcqcn_new_sender(100);
    cnp_at(&sender, rules, 0);
    run_until(&sender, rules, 4 * US);
    return sender;
}

TEST(marking_rises_between_the_thresholds_and_then_jumps)
{
    const dcqcn_marking marking = {100, 300, 0.2};
    assert_exactly(dcqcn_mark_probability(&marking, 100), 0);
    assert_near(dcqcn_mark_probability(&marking, 200), 0.1, 1e-12);
    assert_near(dcqcn_mark_probability(&marking, 300), 0.2, 1e-12);
    assert_exactly(dcqcn_mark_probability(&marking, 301), 1);
}

TEST(the_first_cut_waits_for_its_timer_and_uses_the_decayed_alpha)
{
    const dcqcn_rules rules = plain_rules(0.5);
    dcqcn_sender sender = dcqcn_new_sender(100);
    cnp_at(&sender, &rules, 0);
    run_until(&sender, &rules, 4 * US - 1);
    assert_exactly(sender.rate, 100);
    run_until(&sender, &rules, 4 * US);
    assert_near(sender.rate, 100 * (1 - 1.0 / 16 / 2), 1e-12);
    assert_exactly(sender.target_rate, 100);
}

TEST(lazy_alpha_equals_one_update_for_every_period)
{
    const dcqcn_rules rules = plain_rules(1019.0 / 1024);
    dcqcn_sender sender = dcqcn_new_sender(100);
    cnp_at(&sender, &rules, 0);
    double alpha = 1;
    bool saw_cnp = false;
    for (sim_ps tick = 1; tick < 2000; tick++) {
        alpha = alpha * 1019 / 1024 + (saw_cnp ? 5.0 / 1024 : 0);
        saw_cnp = tick % 331 == 0 || (tick > 1500 && tick % 3 == 0);
        if (saw_cnp) {
            cnp_at(&sender, &rules, tick * US + US / 2);
            assert_near(sender.alpha, alpha, 1e-9);
        }
    }
}

TEST(ticks_keep_their_grid_across_gaps_too_long_for_32_bits)
{
    const dcqcn_rules rules = plain_rules(1);
    for (sim_ps gap_us = 4280; gap_us < 4310; gap_us++) {
        dcqcn_sender sender = cut_once(&rules);
        cnp_at(&sender, &rules, gap_us * US);
        assert_int_equal(sender.alpha_tick_ps, (gap_us + 1) * US);
        assert_int_equal(sender.cut_at_ps, (gap_us / 4 + 1) * 4 * US);
    }
}

TEST(a_cut_is_bounded_by_its_share_and_by_the_floor)
{
    dcqcn_rules rules = plain_rules(1);
    assert_exactly(cut_once(&rules).rate, 50);
    rules.least_kept = 0.8;
    assert_exactly(cut_once(&rules).rate, 80);
    rules.least_kept = 0;
    rules.cut_per_alpha = 1;
    assert_exactly(cut_once(&rules).rate, 2);
}

TEST(the_first_cnp_sets_the_rate_or_a_share_of_the_line)
{
    dcqcn_rules rules = plain_rules(1);
    rules.first_cnp_share = 0.8;
    assert_exactly(cut_once(&rules).target_rate, 80);
    rules.first_cnp_rate = 30;
    assert_exactly(cut_once(&rules).rate, 15);
}

TEST(by_the_timer_alone_recovery_is_fast_then_additive_then_hyper)
{
    dcqcn_rules rules = plain_rules(1);
    rules.first_cnp_rate = 40;
    dcqcn_sender sender = cut_once(&rules);
    const double targets[] = {40, 41, 49, 57}, rates[] = {30, 35.5, 42.25, 49.625};
    for (int stage = 0; stage < COUNT_OF(rates); stage++) {
        run_until(&sender, &rules, (104 + 100 * stage) * US);
        assert_exactly(sender.target_rate, targets[stage]);
        assert_exactly(sender.rate, rates[stage]);
    }
}

TEST(with_the_byte_counter_hyper_increase_needs_both_counters)
{
    dcqcn_rules rules = plain_rules(1);
    rules.first_cnp_rate = 40;
    rules.increase_bytes = 1000;
    dcqcn_sender sender = cut_once(&rules);
    run_until(&sender, &rules, 404 * US);
    assert_exactly(sender.target_rate, 43); /* four timer stages, of which three are past the threshold */
    sender.sent_bytes = 1000;
    dcqcn_count_bytes(&sender, &rules);
    assert_exactly(sender.target_rate, 44);
    sender.sent_bytes = 2000;
    dcqcn_count_bytes(&sender, &rules);
    assert_exactly(sender.target_rate, 52);
}

static double target_after_second_cut(const dcqcn_rules *rules, sim_ps cnp_ps)
{
    dcqcn_sender sender = cut_once(rules);
    cnp_at(&sender, rules, cnp_ps);
    run_until(&sender, rules, cnp_ps + 4 * US);
    return sender.target_rate;
}

TEST(the_target_is_clamped_as_the_two_flags_say)
{
    dcqcn_rules rules = plain_rules(1);
    assert_exactly(target_after_second_cut(&rules, 10 * US), 100);
    assert_exactly(target_after_second_cut(&rules, 110 * US), 75);
    rules.clamp_after_timer = false;
    assert_exactly(target_after_second_cut(&rules, 110 * US), 100);
    rules.clamp_always = true;
    assert_exactly(target_after_second_cut(&rules, 10 * US), 50);
}

TEST(limiting_ends_at_the_release_rate)
{
    dcqcn_rules rules = plain_rules(1);
    rules.release_rate = 70;
    dcqcn_sender sender = cut_once(&rules);
    run_until(&sender, &rules, 104 * US);
    assert_exactly(sender.rate, 100);
    assert_false(sender.is_limited);
}

TEST(leaping_over_a_long_idle_time_equals_taking_every_increase)
{
    dcqcn_rules rules = plain_rules(1);
    rules.first_cnp_rate = 10;
    rules.hyper_rate = 0.01;
    for (sim_ps until_ps = 1000 * US; until_ps < 3000000 * US; until_ps *= 3) {
        dcqcn_sender plain = cut_once(&rules);
        run_until(&plain, &rules, 500 * US);
        dcqcn_sender fast = plain;
        dcqcn_leap(&fast, &rules, until_ps);
        assert_between((double)fast.increase_at_ps,
                       (double)(until_ps - (DCQCN_SETTLING_INCREASES + 1) * rules.increase_period_ps),
                       (double)until_ps);
        run_until(&fast, &rules, until_ps);
        run_until(&plain, &rules, until_ps);
        assert_near(fast.rate, plain.rate, 1e-9);
        assert_int_equal(fast.increase_at_ps, plain.increase_at_ps);
    }
}

TEST(a_receiver_defers_one_cnp_to_the_end_of_its_gap)
{
    dcqcn_rules rules = plain_rules(1);
    rules.cnp_gap_ps = 50;
    assert_int_equal(dcqcn_answer_mark_ps(&rules, 0, 70), 70);
    assert_int_equal(dcqcn_answer_mark_ps(&rules, 0, 20), 50);
    assert_int_equal(dcqcn_answer_mark_ps(&rules, 50, 30), SIM_NEVER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(marking_rises_between_the_thresholds_and_then_jumps),
        cmocka_unit_test(the_first_cut_waits_for_its_timer_and_uses_the_decayed_alpha),
        cmocka_unit_test(lazy_alpha_equals_one_update_for_every_period),
        cmocka_unit_test(ticks_keep_their_grid_across_gaps_too_long_for_32_bits),
        cmocka_unit_test(a_cut_is_bounded_by_its_share_and_by_the_floor),
        cmocka_unit_test(the_first_cnp_sets_the_rate_or_a_share_of_the_line),
        cmocka_unit_test(by_the_timer_alone_recovery_is_fast_then_additive_then_hyper),
        cmocka_unit_test(with_the_byte_counter_hyper_increase_needs_both_counters),
        cmocka_unit_test(the_target_is_clamped_as_the_two_flags_say),
        cmocka_unit_test(limiting_ends_at_the_release_rate),
        cmocka_unit_test(leaping_over_a_long_idle_time_equals_taking_every_increase),
        cmocka_unit_test(a_receiver_defers_one_cnp_to_the_end_of_its_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
