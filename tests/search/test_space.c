#include "common/random.h"
#include "search/space.h"
#include "tests/support/check.h"

static bool first_is_under_second(const void *context, const double *values)
{
    (void)context;
    return values[0] < values[1];
}

static const search_space space = {.dimensions = 5,
                                   .parameters = {{12351, 1.6e6, 1, SCALE_LOG, .relief = -1},
                                                  {30e3, 6.4e6, 1000, SCALE_LOG, .relief = 1},
                                                  {0.01, 1, 0.01, SCALE_LOG, .relief = 0},
                                                  {896, 1023, 1, SCALE_LOG_FROM_TOP, .top = 1024},
                                                  {0, 1, 1, SCALE_EVEN, .relief = 0}},
                                   .allows = first_is_under_second};

TEST(values_are_in_range_on_the_grid_allowed_and_stable)
{
    random_stream random = random_open(1, 0);
    int flags_set = 0;
    for (int i = 0; i < 4000; i++) {
        double point[5], values[5], again[5];
        for (int d = 0; d < 5; d++)
            point[d] = i % 7 == d ? i % 2 : random_unit(&random);
        space_decode(&space, point, values);
        assert_true(values[0] < values[1]);
        for (int d = 0; d < 5; d++) {
            const search_parameter *parameter = &space.parameters[d];
            assert_between(values[d], parameter->low, parameter->high);
            assert_near(round(values[d] / parameter->step) * parameter->step, values[d], 1e-12);
        }
        space_snap(&space, point);
        space_decode(&space, point, again);
        assert_memory_equal(values, again, sizeof values);
        flags_set += values[4] == 1;
    }
    assert_near(flags_set, 2000, 0.06);
}

TEST(a_value_out_of_range_does_not_take_the_place_of_the_bound)
{
    double outside[5], on_bound[5];
    space_encode(&space, (const double[]){1, 40e3, 0.5, 1000, 0}, outside);
    space_encode(&space, (const double[]){12351, 40e3, 0.5, 1000, 0}, on_bound);
    assert_exactly(outside[0], 0);
    assert_true(on_bound[0] > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_in_range_on_the_grid_allowed_and_stable),
        cmocka_unit_test(a_value_out_of_range_does_not_take_the_place_of_the_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
