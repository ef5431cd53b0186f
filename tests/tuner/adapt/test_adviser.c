/* When the adviser changes a job's schedule, and to what. */
#include "common/random.h"
#include "tests/support/adapting.h"
#include "tuner/adapt/adviser.h"

static void ignore_progress(const char *activity, double share_done)
{
    (void)activity, (void)share_done;
}

static void train(const char *more)
{
    const worker_pool workers = pool_of_threads(2);
    static const atomic_bool never;
    predictor model = {0};
    write_adapting_job(more);
    assert_ok(predictor_create(&model, "rocetune.db", "job.yaml", 1, &said));
    assert_ok(predictor_train(&model, &(predictor_workers){&workers, &never, ignore_progress}, 240, &said));
    assert_between(model.held_out_error, 0, 0.02);
    predictor_release(&model);
}

static answer first_answer(predictor *model, double threshold, double change_cost_s)
{
    model->model.adapting.threshold = threshold;
    model->model.adapting.change_cost_s = change_cost_s;
    adviser follower = adviser_open(model);
    return adviser_hear(&follower, &(job_report){.found.bandwidth_bps = 10e9});
}

TEST(a_change_must_pass_the_threshold_repay_its_cost_and_prove_itself)
{
    train("horizon: 100");
    predictor model = {0};
    assert_ok(predictor_open(&model, "rocetune.db", 0, &said));
    /* At 10 Gb/s whole tensors take 26 ms, and small pieces about 14: 1.2 s saved in 100 iterations. */
    assert_int_equal(first_answer(&model, 0.6, 0).reason, ADVICE_UNDER_THRESHOLD);
    assert_int_equal(first_answer(&model, 0.02, 1.5).reason, ADVICE_NOT_REPAID);
    const answer taken = first_answer(&model, 0.02, 0.01);
    assert_int_equal(taken.reason, ADVICE_CHANGE);

    /* In this job, pieces under 3 MB take three times as long as the predictor thinks. */
    adviser follower = adviser_open(&model);
    job_report heard = {.found = {10e9, 1, 2}};
    answer given = {.next = follower.used};
    for (int report = 0; report < 150; report++) {
        double point[PREDICTOR_DIMENSIONS];
        (void)predictor_locate(&model, &heard.found, given.next, point);
        heard.iteration_time_us =
            exp(predictor_log_us(&model, point)) * (given.next.partition_bytes < 3e6 ? 3 : 1);
        given = adviser_hear(&follower, &heard);
        assert_true(report < 100 || given.next.partition_bytes >= 3e6);
    }
    assert_near(given.predicted_us, heard.iteration_time_us, 0.02);

    follower = adviser_open(&model);
    heard.iteration_time_us = 0;
    const answer unbiased = adviser_hear(&follower, &heard);
    follower = adviser_open(&model);
    heard.iteration_time_us = 20 * unbiased.predicted_us; /* as a first iteration may be */
    assert_exactly(adviser_hear(&follower, &heard).predicted_us, unbiased.predicted_us);
    predictor_release(&model);
}

/* Fits a net to a plane over the coordinates of the schedule. */
static void fit_plane(perceptron *net, double at_origin, double per_partition, double per_pieces)
{
    enum { COUNT = 300 };
    double points[COUNT][PREDICTOR_DIMENSIONS], values[COUNT];
    random_stream random = random_open(1, 0);
    for (int i = 0; i < COUNT; i++) {
        for (int d = 0; d < PREDICTOR_DIMENSIONS; d++)
            points[i][d] = random_unit(&random);
        values[i] = at_origin + per_partition * points[i][AT_PARTITION] + per_pieces * points[i][AT_PIECES];
    }
    net->member_count = 1;
    assert_ok(perceptron_fit(net, 0, &(perceptron_data){COUNT, points[0], values}, 1, &said));
}

TEST(a_change_prefers_more_credit_and_a_small_spread)
{
    train("change_cost: 1ms");
    predictor model = {0};
    assert_ok(predictor_open(&model, "rocetune.db", 0, &said));
    assert_int_equal(model.spread.member_count, 1);

    /* Small pieces are the fastest, and less credit is faster by a hair. */
    fit_plane(&model.net, 0, 0.3, 0.01);
    model.spread.member_count = 0;
    const answer bold = first_answer(&model, 0.02, 0);
    assert_exactly(bold.next.partition_bytes, 250e3);
    assert_exactly(bold.next.credit_bytes, 16e6);

    /* Their trials scatter by more than they gain, but the change must still pass the threshold. */
    fit_plane(&model.spread, 0.5 * PREDICTOR_SPREAD_GAIN, -0.5 * PREDICTOR_SPREAD_GAIN, 0);
    const answer wary = first_answer(&model, 0.1, 0);
    assert_int_equal(wary.reason, ADVICE_CHANGE);
    assert_between(wary.next.partition_bytes, 1e6, 2e6);
    assert_between(wary.gain, 0.1, bold.gain);
    predictor_release(&model);
}

TEST(conditions_that_come_with_another_worker_count_are_believed_at_once)
{
    train("change_cost: 1ms");
    predictor model = {0};
    assert_ok(predictor_open(&model, "rocetune.db", 0, &said));
    adviser follower = adviser_open(&model);
    for (int report = 0; report < 20; report++)
        (void)adviser_hear(&follower, &(job_report){.found = {100e9, 1, 1}});
    assert_int_equal(adviser_hear(&follower, &(job_report){.found = {10e9, 1.2, 2}}).reason, ADVICE_CHANGE);
    assert_near(follower.compute_speed.value, 1.2, 1e-9);
    predictor_release(&model);
}

/* Every report is off by a normal share with this deviation. */
static int changes_in_steady_noise(const predictor *model, double noise, uint64_t seed)
{
    random_stream random = random_open(seed, 0);
    adviser follower = adviser_open(model);
    const conditions steady = {30e9, 1, 2};
    int changes = 0;
    for (int report = 0; report < 500; report++) {
        double point[PREDICTOR_DIMENSIONS];
        (void)predictor_locate(model, &steady, follower.used, point);
        job_report heard = {.found = steady};
        heard.found.bandwidth_bps *= exp(noise * random_normal(&random));
        heard.iteration_time_us = exp(predictor_log_us(model, point) + noise * random_normal(&random));
        changes += adviser_hear(&follower, &heard).reason == ADVICE_CHANGE;
    }
    return changes;
}

TEST(heavy_noise_is_taken_neither_for_new_phases_nor_for_a_slow_setting)
{
    train("change_cost: 1ms");
    predictor model = {0};
    assert_ok(predictor_open(&model, "rocetune.db", 0, &said));
    enum { SEEDS = 10 };
    int changes = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        changes += changes_in_steady_noise(&model, 0.2, seed);
    assert_between(changes, SEEDS, 3 * SEEDS);
    predictor_release(&model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_change_must_pass_the_threshold_repay_its_cost_and_prove_itself),
        IN_SCRATCH(a_change_prefers_more_credit_and_a_small_spread),
        IN_SCRATCH(conditions_that_come_with_another_worker_count_are_believed_at_once),
        IN_SCRATCH(heavy_noise_is_taken_neither_for_new_phases_nor_for_a_slow_setting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
