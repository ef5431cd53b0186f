#include "tests/support/check.h"

#include "common/random.h"
#include "search/correction.h"

static double valley(const double *point)
{
    return 2 * (point[1] - point[0]) * (point[1] - point[0]) + 0.5 * point[0];
}

TEST(a_perceptron_learns_a_valley_through_noise_and_outliers)
{
    enum { COUNT = 400 };
    static double points[COUNT][2], values[COUNT], weights[2000];
    random_stream random = random_open(1, 0);
    for (int i = 0; i < COUNT; i++) {
        points[i][0] = random_unit(&random);
        points[i][1] = random_unit(&random);
        values[i] = valley(points[i]) + 0.01 * random_normal(&random) + (i % 25 == 0 ? 0.5 : 0);
    }
    const perceptron net = {2, 2, weights};
    require(2 * perceptron_weight_count(2) <= COUNT_OF(weights));
    for (int member = 0; member < 2; member++)
        assert_ok(perceptron_fit(&net, member, &(perceptron_data){COUNT, points[0], values}, 1, &said));
    double total_error = 0;
    for (int i = 0; i < 100; i++) {
        const double point[] = {random_unit(&random), random_unit(&random)};
        total_error += fabs(perceptron_predict(&net, point) - valley(point));
    }
    assert_between(total_error / 100, 0, 0.015);
}

TEST(an_error_seen_at_one_point_is_taken_to_hold_everywhere)
{
    correction errors = {.dimensions = 2, .context_dimensions = 1};
    for (int i = 0; i < 20; i++)
        correction_observe(&errors, (double[]){0.5, 0.2}, 0.3);
    assert_int_equal(errors.site_count, 1);
    assert_near(correction_at(&errors, (double[]){0.5, 0.2}), 0.3, 0.01);
    assert_near(correction_at(&errors, (double[]){0.5, 0.9}), 0.3, 0.05);
}

TEST(errors_that_differ_between_points_are_learnt_for_each)
{
    correction errors = {.dimensions = 2, .context_dimensions = 1};
    for (int i = 0; i < 400; i++) {
        correction_observe(&errors, (double[]){0.5, i % 2 ? 0.2 : 0.8}, i % 2 ? 0.3 : 0.1);
        correction_observe(&errors, (double[]){i % 10 / 10.0, i % 97 / 97.0 + 2}, 0.2);
    }
    assert_int_equal(errors.site_count, CORRECTION_CAPACITY);
    assert_near(correction_at(&errors, (double[]){0.5, 0.2}), 0.3, 0.03);
    assert_near(correction_at(&errors, (double[]){0.5, 0.8}), 0.1, 0.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_perceptron_learns_a_valley_through_noise_and_outliers),
        cmocka_unit_test(an_error_seen_at_one_point_is_taken_to_hold_everywhere),
        cmocka_unit_test(errors_that_differ_between_points_are_learnt_for_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
