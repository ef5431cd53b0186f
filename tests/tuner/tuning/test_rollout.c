/* What steps are worth before their verdict. */
#include "tests/support/check.h"
#include "tuner/tuning/rollout.h"

static const scenario model = {.tuning.worth = 0.01};

/* Its gain is known to 1%, with an interval of twice that, and its excess to 0.1. */
static advice_step step_to(double total_gain, double own_gain, double excess)
{
    return (advice_step){
        .where = PLACE_NICS,
        .after.versus_current = {.gain.mean = total_gain, .own_excess = excess, .own_excess_error = 0.1},
        .gain = {own_gain, 0.01, own_gain - 0.02, own_gain + 0.02}};
}

TEST(sure_steps_keep_their_merit)
{
    const rollout way = {2, .of = {step_to(0.1, 0.1, -1), step_to(0.3, 0.2, -1)}};
    assert_near(rollout_merit(&model, &way), 0.28, 1e-12);
    assert_near(rollout_expected_merit(&model, &way), 0.28, 1e-6);
}

TEST(a_step_at_the_limit_has_an_even_chance)
{
    const rollout last = {2, .of = {step_to(0.1, 0.1, -1), step_to(0.3, 0.2, 0)}};
    assert_near(rollout_expected_merit(&model, &last), 0.09 + 0.19 / 2, 1e-6);
    const rollout first = {2, .of = {step_to(0.1, 0.1, 0), step_to(0.3, 0.2, -1)}};
    assert_near(rollout_expected_merit(&model, &first), 0.28 / 2, 1e-6);
}

/* Two measurements differ by the root of two times their error, and 84.13% of a normal lie under one. */
TEST(the_chance_allows_for_the_noise_of_both_the_final_and_the_verdict)
{
    const advice_step step = step_to(0.1, 0.1, -0.1 * sqrt(2));
    assert_near(step_chance_within_limits(&step), 0.8413, 1e-4);
}

TEST(a_barely_significant_step_endangers_only_those_after_it)
{
    const rollout first = {2, .of = {step_to(0.02, 0.02, -1), step_to(0.22, 0.2, -1)}},
                  last = {2, .of = {step_to(0.2, 0.2, -1), step_to(0.22, 0.02, -1)}};
    assert_near(rollout_expected_merit(&model, &first), 0.1, 1e-6);
    assert_near(rollout_expected_merit(&model, &last), 0.195, 1e-6);
}

TEST(to_mend_a_limit_for_sure_is_worth_more_than_time)
{
    const rollout slow = {2, .of = {step_to(-0.1, -0.1, 0.5), step_to(-0.2, -0.1, -1)}, .is_mending = true},
                  doubtful = {1, {step_to(0.1, 0.1, 0)}, .is_mending = true},
                  unmended = {1, {step_to(0.1, 0.1, 0.1)}, .is_mending = true};
    assert_near(rollout_expected_merit(&model, &slow), -0.22, 1e-6);
    assert_near(rollout_expected_merit(&model, &doubtful), (0.09 - 1) / 2, 1e-6);
    assert_true(rollout_expected_merit(&model, &unmended) == -INFINITY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sure_steps_keep_their_merit),
        cmocka_unit_test(a_step_at_the_limit_has_an_even_chance),
        cmocka_unit_test(the_chance_allows_for_the_noise_of_both_the_final_and_the_verdict),
        cmocka_unit_test(a_barely_significant_step_endangers_only_those_after_it),
        cmocka_unit_test(to_mend_a_limit_for_sure_is_worth_more_than_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
