/* The Gaussian process and the acquisition, against closed forms and finite differences. */
#include "common/random.h"
#include "search/acquisition.h"
#include "search/estimate.h"
#include "search/libraries.h"
#include "tests/support/scratch.h"

static const double STEP = 1e-5;

static gaussian_process *wavy_process(void)
{
    search_prepare_libraries();
    gaussian_process *gp = gp_create(3, &test_memory);
    require(gp);
    random_stream random = random_open(1, 0);
    for (int i = 0; i < 40; i++) {
        const double point[3] = {random_unit(&random), random_unit(&random), random_unit(&random)};
        gp_add(gp, point, sin(5 * point[0]) + point[1] * point[1] + 0.01 * random_normal(&random));
    }
    gp_standardise(gp);
    assert_ok(gp_fit(gp, &said));
    assert_ok(gp_condition(gp, &said));
    return gp;
}

TEST(the_fit_predicts_new_points_and_ignores_an_idle_dimension)
{
    gaussian_process *gp = wavy_process();
    gp_belief belief;
    gp_predict(gp, (const double[]){0.4, 0.6, 0.1}, 1, &belief);
    assert_near(belief.mean, sin(2) + 0.36, 0.03);
    assert_between(belief.deviation, 1e-4, 0.1);
    assert_true(gp->shape.logs[2] > gp->shape.logs[0] + 1.5);
}

TEST(the_gradient_of_the_likelihood_matches_differences)
{
    gaussian_process *gp = wavy_process();
    gp->shape = (gp_shape){{-0.5, 0.2, 0.4, 0.3, -3}};
    double gradient[5];
    (void)gp_shape_cost(gp, gradient);
    for (int i = 0; i < 5; i++) {
        gp->shape.logs[i] += STEP;
        const double above = gp_shape_cost(gp, NULL);
        gp->shape.logs[i] -= 2 * STEP;
        const double below = gp_shape_cost(gp, NULL);
        gp->shape.logs[i] += STEP;
        assert_near(gradient[i], (above - below) / (2 * STEP), 1e-3);
    }
}

TEST(sloped_predictions_match_plain_ones_and_their_differences)
{
    gaussian_process *gp = wavy_process();
    double point[3] = {0.3, 0.8, 0.5}, mean_gradient[3], deviation_gradient[3];
    const gp_belief sloped = gp_predict_sloped(gp, point, mean_gradient, deviation_gradient);
    gp_belief plain, moved;
    gp_predict(gp, point, 1, &plain);
    assert_near(sloped.mean, plain.mean, 1e-7);
    assert_near(sloped.deviation, plain.deviation, 1e-5);
    point[0] += STEP;
    gp_predict(gp, point, 1, &moved);
    assert_near(mean_gradient[0], (moved.mean - plain.mean) / STEP, 0.01);
    assert_near(deviation_gradient[0], (moved.deviation - plain.deviation) / STEP, 0.01);
}

TEST(log_expected_improvement_is_exact_and_stays_finite)
{
    for (int z = -6; z <= 3; z++) {
        const double plain = 2 * (exp(-z * z / 2.0) / sqrt(2 * M_PI) + z * erfc(-z / M_SQRT2) / 2);
        assert_near(exp(log_expected_improvement((gp_belief){-2.0 * z, 2}, 0).value), plain, 1e-6);
    }
    const log_term hopeless = log_expected_improvement((gp_belief){1e5, 1}, 0);
    assert_near(hopeless.value, -5e9, 1e-6);
    assert_near(hopeless.by_mean, -1e5, 1e-3);
    assert_near(log_chance_feasible((gp_belief){0, 1}).value, log(0.5), 1e-12);
    assert_near(log_chance_feasible((gp_belief){100, 1}).value, -5005.5, 1e-4);
}

TEST(the_interval_of_a_mean_is_students)
{
    const search_estimate estimate = search_estimate_mean((const double[]){1, 2, 3, 4, 5}, 5);
    assert_exactly(estimate.mean, 3);
    assert_near(estimate.high, 3 + 2.7764 * sqrt(0.5), 1e-4);
    assert_true(isinf(search_estimate_mean((const double[]){1}, 1).low));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(the_fit_predicts_new_points_and_ignores_an_idle_dimension),
        IN_SCRATCH(the_gradient_of_the_likelihood_matches_differences),
        IN_SCRATCH(sloped_predictions_match_plain_ones_and_their_differences),
        IN_SCRATCH(log_expected_improvement_is_exact_and_stays_finite),
        IN_SCRATCH(the_interval_of_a_mean_is_students),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
