#include "models/readers/benchmarks/nccl_log.h"
#include "models/readers/benchmarks/perftest.h"
#include "tests/support/readings.h"

static nccl_log only_run(const char *name)
{
    nccl_runs runs = {0};
    assert_ok(nccl_log_read(sample_file(name), new_reading(), &runs, &said));
    require(runs.count == 1 && runs.items[0].rows.count > 0);
    return runs.items[0];
}

TEST(the_table_and_the_json_of_one_run_agree)
{
    const nccl_log table = only_run("nccl-tests.log"), json = only_run("nccl-tests.json");
    assert_int_equal(table.kinds, 1U << ALL_REDUCE);
    require(json.kinds == table.kinds && json.rows.count == 4 &&
            table.rows.count == 5); /* its first has no bytes */
    assert_exactly(json.gpus.low, table.gpus.low);
    for (int r = 0; r < json.rows.count; r++) {
        assert_exactly(json.rows.items[r].bytes, table.rows.items[r + 1].bytes);
        assert_near(json.rows.items[r].time_us, table.rows.items[r + 1].time_us, 1e-3);
    }
}

TEST(perftest_gives_its_banner_and_the_average_of_each_size)
{
    perftest_runs runs = {0};
    assert_ok(perftest_read(sample_file("perftest.log"), new_reading(), &runs, &said));
    require(runs.count == 1 && runs.items[0].rows.count == 3);
    assert_int_equal(runs.items[0].queue_pairs, 2);
    assert_int_equal(runs.items[0].mtu_bytes, 4096);
    assert_exactly(runs.items[0].rows.items[1].bytes, 65536);
    assert_exactly(runs.items[0].rows.items[1].average_bps, 170e9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(the_table_and_the_json_of_one_run_agree),
        IN_SCRATCH(perftest_gives_its_banner_and_the_average_of_each_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
