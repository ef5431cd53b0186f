#include "common/random.h"
#include "tests/support/check.h"
#include "tests/support/objectives.h"

TEST(every_optimiser_makes_headway_on_branin)
{
    const double bars[] = {1e-3, 0.01, 1e-3, 0.01, 0.5, 2};
    for (int m = 0; search_names[m]; m++) {
        require(m < COUNT_OF(bars));
        assert_between(
            optimise(&branin,
                     &(test_search){.method = search_names[m], .seed = 1, .trials = 100, .batch = 1}),
            -1e-9, bars[m]);
    }
}

TEST(bayes_finds_one_of_the_two_deep_wells_of_hartmann6_in_batches)
{
    assert_between(
        optimise(&hartmann6, &(test_search){.method = "bayes", .seed = 1, .trials = 100, .batch = 4}), 0,
        0.14);
}

/* The least of x + y outside a quarter circle is on an axis. Beyond x = 0.9 nothing can be evaluated. */
static search_score noisy_with_constraint(const double *point)
{
    random_stream noise = random_open(hash_bytes(point, 2 * sizeof *point), 0);
    if (point[0] > 0.9)
        return (search_score){NAN, 1};
    return (search_score){point[0] + point[1] - 0.5 + 0.002 * random_normal(&noise),
                          0.5 - hypot(point[0], point[1])};
}

TEST(bayes_follows_a_constraint_through_noise_and_failures)
{
    const test_objective corner = {"corner", 2, noisy_with_constraint};
    for (uint64_t seed = 0; seed < 3; seed++)
        assert_between(
            optimise(&corner, &(test_search){.method = "bayes", .seed = seed, .trials = 40, .batch = 4}),
            -0.01, 0.02);
}

TEST(a_new_optimiser_goes_on_from_a_history_as_the_old_one_would)
{
    enum { TRIALS = 38 };
    const search_space space = {.dimensions = 2, .parameters = {{.high = 1}, {.high = 1}}};
    for (int m = 0; search_names[m]; m++) {
        double points[TRIALS][2], again[2];
        search_score scores[TRIALS];
        const int batch = search_preferred_batch(search_names[m]), last = TRIALS - 1;
        (void)optimise(&branin, &(test_search){search_names[m], 3, TRIALS, batch, points[0], NULL});
        for (int n = 0; n < TRIALS; n++)
            scores[n] = branin.regret(points[n]);
        search *optimiser;
        bool found;
        assert_ok(search_create(search_names[m], &space, 3, &optimiser, &said));
        assert_ok(search_ask(optimiser,
                             &(search_history){last - last % batch, last % batch, points[0], scores, 0},
                             again, &found, &said));
        assert_memory_equal(again, points[last], sizeof again);
        search_destroy(optimiser);
    }
}

TEST(a_small_space_is_tried_once_over_and_then_runs_out)
{
    const search_space space = {.dimensions = 2,
                                .parameters = {{.high = 1, .step = 1}, {.low = 1, .high = 7, .step = 1}}};
    for (int m = 0; search_names[m]; m++) {
        double points[16][2];
        search_score scores[16];
        search *optimiser;
        int count = 0;
        assert_ok(search_create(search_names[m], &space, 1, &optimiser, &said));
        for (bool found = true; found && count < 16; count += found) {
            assert_ok(search_ask(optimiser, &(search_history){count, 0, points[0], scores, 0}, points[count],
                                 &found, &said));
            scores[count] = (search_score){points[count][0] - points[count][1], 0};
        }
        assert_int_equal(count, 14);
        search_destroy(optimiser);
    }
}

/* A point of the design does not depend on the scores, and one from the models does. */
TEST(guesses_shorten_the_design_of_bayes)
{
    enum { DIMENSIONS = 6, COUNT = 8 };
    search_space space = {.dimensions = DIMENSIONS};
    for (int d = 0; d < DIMENSIONS; d++)
        space.parameters[d] = (search_parameter){.high = 1};
    random_stream random = random_open(1, 1);
    double points[COUNT * DIMENSIONS];
    for (int i = 0; i < COUNT_OF(points); i++)
        points[i] = random_unit(&random);
    for (int warm_count = 0; warm_count < COUNT; warm_count++) {
        double proposed[2][DIMENSIONS];
        for (int way = 0; way < 2; way++) {
            search *optimiser;
            search_score scores[COUNT];
            bool found;
            for (size_t i = 0; i < COUNT; i++)
                scores[i] = (search_score){(way ? 1 : -1) * points[i * DIMENSIONS], -1};
            assert_ok(search_create("bayes", &space, 1, &optimiser, &said));
            assert_ok(search_ask(optimiser, &(search_history){COUNT, 0, points, scores, warm_count},
                                 proposed[way], &found, &said));
            search_destroy(optimiser);
        }
        assert_int_equal(proposed[0][0] == proposed[1][0], warm_count < 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_optimiser_makes_headway_on_branin),
        cmocka_unit_test(bayes_finds_one_of_the_two_deep_wells_of_hartmann6_in_batches),
        cmocka_unit_test(bayes_follows_a_constraint_through_noise_and_failures),
        cmocka_unit_test(a_new_optimiser_goes_on_from_a_history_as_the_old_one_would),
        cmocka_unit_test(a_small_space_is_tried_once_over_and_then_runs_out),
        cmocka_unit_test(guesses_shorten_the_design_of_bayes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
