/* The statistics of measuring on something that drifts. */
#include "common/random.h"
#include "search/crossover.h"
#include "search/shortlist.h"
#include "tests/support/check.h"

TEST(a_crossover_matches_the_textbook_sums)
{
    /* The differences are 1 and 3 where arm 0 came first, and 4 and 8 where arm 1 did: a pooled variance
     * of 5. */
    const search_estimate found = crossover_estimate((double[]){10, 11, 14, 10, 18, 10, 10, 13}, 4);
    assert_near(found.mean, 4, 1e-12);
    assert_near(found.error, sqrt(5.0 / 4), 1e-12);
    assert_near(found.high - found.mean, 4.302653 * found.error, 1e-6);
}

TEST(a_straight_drift_cancels_in_an_odd_number_of_rounds_too)
{
    double values[10];
    for (int run = 0; run < COUNT_OF(values); run++)
        values[run] = 3 * run + 7 * crossover_arm(run);
    assert_near(crossover_estimate(values, 5).mean, 7, 1e-12);
    assert_between(crossover_estimate(values, 5).error, 0, 1e-12);
}

TEST(a_crossovers_interval_covers_the_truth_95_times_in_100)
{
    enum { REPEATS = 20000 };
    random_stream noise = random_open(1, 0);
    double values[16], covered = 0;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        for (int run = 0; run < COUNT_OF(values); run++)
            values[run] = random_normal(&noise) + 0.5 * run + 2 * crossover_arm(run);
        const search_estimate found = crossover_estimate(values, COUNT_OF(values) / 2);
        covered += found.low <= 2 && 2 <= found.high;
    }
    assert_between(covered / REPEATS, 0.944, 0.956);
}

/* The model likes arm 1 best, and is wrong: it is arm 3. */
static const double modelled[] = {0, -0.10, -0.09, -0.08, -0.01}, truth[] = {0, -0.04, -0.06, -0.12, 0};

static shortlist modelled_list(void)
{
    shortlist list = {.dimensions = 2, .arm_count = COUNT_OF(modelled)};
    for (int a = 0; a < list.arm_count; a++)
        list.arms[a] = (shortlist_arm){{a / 4.0, a % 2}, .score = modelled[a]};
    return list;
}

TEST(a_shortlist_starts_from_the_model_and_skips_what_is_barred)
{
    shortlist list = modelled_list();
    assert_near(shortlist_believe(&list).scores[2].mean, modelled[2], 1e-12);
    for (int a = 1; a < list.arm_count; a++) {
        const int next = shortlist_believe(&list).next;
        assert_true(next > 0 && !list.arms[next].is_barred);
        list.arms[next].is_barred = true;
    }
    assert_int_equal(shortlist_believe(&list).next, 0);
}

TEST(measurements_overrule_the_model_despite_drift)
{
    enum { REPEATS = 20 };
    int found = 0, covered = 0, wasted = 0;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        random_stream noise = random_open((uint64_t)repeat, 0);
        shortlist_run runs[16];
        shortlist list = modelled_list();
        for (list.runs = runs; list.run_count < COUNT_OF(runs); list.run_count++) {
            const int arm = list.run_count % 5 == 0 ? 0 : shortlist_believe(&list).next;
            runs[list.run_count] =
                (shortlist_run){arm, 3 + truth[arm] + 0.005 * list.run_count + 0.01 * random_normal(&noise)};
            wasted += arm == 4;
        }
        const shortlist_belief belief = shortlist_believe(&list);
        found +=
            belief.scores[3].mean < belief.scores[1].mean && belief.scores[3].mean < belief.scores[2].mean;
        covered += belief.scores[3].low <= truth[3] && truth[3] <= belief.scores[3].high;
    }
    assert_int_equal(found, REPEATS);
    assert_between(covered, 16, REPEATS);
    assert_between(wasted, 0, 2 * REPEATS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crossover_matches_the_textbook_sums),
        cmocka_unit_test(a_straight_drift_cancels_in_an_odd_number_of_rounds_too),
        cmocka_unit_test(a_crossovers_interval_covers_the_truth_95_times_in_100),
        cmocka_unit_test(a_shortlist_starts_from_the_model_and_skips_what_is_barred),
        cmocka_unit_test(measurements_overrule_the_model_despite_drift),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
