/* What is known of a long simulation before it ends. */
#include "tests/support/jobs.h"
#include "tuner/samples/evaluator.h"

#include <math.h>
#include <string.h>

static struct {
    int count;
    double share_done;
} heard;

static void note_progress(const evaluator *bench)
{
    if (bench->fluid.done > 0)
        return;
    assert_true(isfinite(evaluator_seconds_left(bench)));
    assert_between(bench->fluid.under_way, heard.share_done, 1);
    heard.share_done = bench->fluid.under_way;
    heard.count++;
}

static void assert_followed_to_its_end(double tolerance)
{
    const worker_pool workers = pool_of_threads(1);
    evaluator bench = {
        .model = &loaded, .workers = &workers, .on_progress = note_progress, .fluid.expected = 1};
    const assay how = {{.engine = &sim_fluid_engine, .tolerance = tolerance, .window_effort = 3e8},
                       .seed_count = 1};
    sample taken = {.values = loaded.current};
    arena memory = {0};
    memset(&heard, 0, sizeof heard);
    assert_ok(evaluator_measure(&bench, &how, &taken, 1, NULL, &memory, &said));
    assert_int_equal(taken.runs->measured.of[METRIC_SKIP_FACTOR] > 2, tolerance > 0);
    arena_release(&memory);
    assert_true(heard.count >= 3);
    assert_between(heard.share_done, 0.9, 1);
    assert_exactly(evaluator_seconds_left(&bench), 0);
}

TEST(one_simulation_tells_how_far_it_has_come_whether_or_not_it_is_sampled)
{
    assert_ok(load_text(STAR_FABRIC "workload: {collective: all-reduce, sizes: 32MB, iterations: 100}\n"));
    assert_followed_to_its_end(0);
    assert_followed_to_its_end(0.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(one_simulation_tells_how_far_it_has_come_whether_or_not_it_is_sampled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
