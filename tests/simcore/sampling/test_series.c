/* The sampler's statistics, on made-up operations whose true total is known. */
#include "common/random.h"
#include "simcore/result.h"
#include "simcore/sampling/series.h"
#include "tests/support/scratch.h"

typedef struct {
    int number, sample_count; /* of this operation, and of the samples before it */
    random_stream *random;
} made_up;

typedef struct {
    double total_ps, error_ps; /* the estimate, and the half-width of its 95% interval */
    int sample_count;
} outcome;

enum { OPERATIONS = 2000, WINDOW = 4 };

/* Operations of one byte, back to back and all on the critical path. */
static outcome follow(series_reading (*measure)(made_up), double jump_error_ps, uint64_t seed)
{
    random_stream random = random_open(seed, 0);
    series history = {.operation_bytes = 1};
    double now_ps = 0;
    for (int number = 0, window = 0; number < OPERATIONS; number++) {
        series_arrive(&history, 1, (sim_ps)now_ps, &test_memory);
        window = window == 0 && !series_allows_jump(&history, 1, jump_error_ps) ? WINDOW : window;
        if (window > 0) {
            const series_reading reading = measure((made_up){number, history.samples.count, &random});
            (void)series_add_sample(&history, reading, &test_memory);
            history.critical_bytes++;
            now_ps += reading.of[SERIES_TIME];
            window--;
        } else {
            const int jump = series_project(&history, &test_memory);
            require(jump >= 0);
            history.jumps.items[jump].measured_bytes++;
            history.jumps.items[jump].critical_bytes++;
            now_ps += history.estimate.of[SERIES_TIME];
        }
    }
    const series_review review = series_look_back(&history, SERIES_TIME, SERIES_UNSEEN_SCATTER);
    return (outcome){now_ps + review.correction_ps,
                     SIM_INTERVAL_ERRORS *
                         sqrt(review.variance + review.noise_variance + series_review_bias_squared(review)),
                     history.samples.count};
}

static series_reading steady(made_up operation)
{
    (void)operation;
    return (series_reading){{1000}};
}

TEST(steady_operations_need_a_few_windows)
{
    const outcome found = follow(steady, 1e4, 0);
    assert_exactly(found.total_ps, 1000.0 * OPERATIONS);
    assert_between(found.sample_count, WINDOW, 8 * WINDOW);
}

static series_reading noisy(made_up operation)
{
    return (series_reading){{1000 * (0.8 + 0.2 * random_exponential(operation.random))}};
}

TEST(the_interval_covers_noise_nineteen_times_in_twenty)
{
    enum { RUNS = 400 };
    int covered = 0;
    double total_ps = 0, error_ps = 0;
    for (uint64_t seed = 0; seed < RUNS; seed++) {
        const outcome found = follow(noisy, 1e4, seed);
        covered += fabs(found.total_ps - 1000.0 * OPERATIONS) <= found.error_ps;
        total_ps += found.total_ps / RUNS;
        error_ps += found.error_ps / RUNS;
    }
    assert_between(covered, 0.93 * RUNS, RUNS);
    assert_near(total_ps, 1000.0 * OPERATIONS, 0.01);
    assert_between(error_ps, 0, 0.12 * 1000 * OPERATIONS);
}

static series_reading rising(made_up operation)
{
    return (series_reading){{1000 + 0.5 * operation.number}};
}

TEST(a_drift_is_followed_by_the_trapezoid_rule)
{
    assert_near(follow(rising, 2e3, 0).total_ps, 1500.0 * OPERATIONS, 0.002);
}

/* Senders that stand still in jumps make a drift go by the sample, where a whole run's goes by the operation.
 */
static series_reading settling(made_up operation)
{
    return (series_reading){{1000 + 500 * exp(-operation.sample_count / 60.0)}};
}

TEST(a_drift_that_the_jumps_hold_up_shows_in_the_error)
{
    const outcome found = follow(settling, 2e3, 0);
    const double error_ps = found.total_ps - (1000.0 * OPERATIONS + 500 * 60);
    assert_true(error_ps > 0.1 * found.total_ps && found.error_ps > 0.1 * found.total_ps);
}

static series_reading climbing_unseen(made_up operation)
{
    return (series_reading){{[SERIES_TIME] = 1000, [SERIES_LEVEL] = -2 + 0.001 * operation.sample_count}};
}

TEST(senders_that_climb_raise_the_error_before_the_times_move)
{
    assert_between(follow(climbing_unseen, 1e4, 0).error_ps, 5 * follow(steady, 1e4, 0).error_ps, INFINITY);
}

TEST(a_long_absence_calls_for_a_sample_until_one_has_shown_it_harmless)
{
    series history = {.operation_bytes = 1};
    bool was_due[4];
    for (int stay = 0; stay < 4; stay++)
        for (int number = 0; number < 50; number++) {
            series_arrive(&history, 1,
                          (stay * stay / 9 * 1000 + stay) * (sim_ps)1000000 + (sim_ps)1000 * number,
                          &test_memory);
            const bool is_due = !series_allows_jump(&history, 1, 1e6);
            was_due[stay] = number == 0 ? is_due : was_due[stay];
            if (is_due || number == 49)
                (void)series_add_sample(&history, steady((made_up){0}), &test_memory);
            else
                (void)series_project(&history, &test_memory);
        }
    assert_true(was_due[0] && was_due[1] && !was_due[2] &&
                was_due[3]); /* the last is a thousand times as long */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(steady_operations_need_a_few_windows),
        IN_SCRATCH(the_interval_covers_noise_nineteen_times_in_twenty),
        IN_SCRATCH(a_drift_is_followed_by_the_trapezoid_rule),
        IN_SCRATCH(a_drift_that_the_jumps_hold_up_shows_in_the_error),
        IN_SCRATCH(senders_that_climb_raise_the_error_before_the_times_move),
        IN_SCRATCH(a_long_absence_calls_for_a_sample_until_one_has_shown_it_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
