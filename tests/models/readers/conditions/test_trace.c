#include "models/readers/conditions/condition_trace.h"
#include "tests/support/readings.h"

static status read_trace(double link_bps, condition_trace *trace)
{
    *trace = (condition_trace){0};
    return condition_trace_read(sample_file("condition-trace.csv"), link_bps, 8, &test_memory,
                                &new_reading()->noticed, trace, &said);
}

TEST(an_empty_cell_keeps_what_held_before)
{
    condition_trace trace;
    assert_ok(read_trace(100e9, &trace));
    require(trace.count == 2);
    assert_int_equal(trace.items[1].iterations, 20);
    assert_exactly(trace.items[1].under.bandwidth_bps, 50e9);
    assert_exactly(trace.items[1].under.compute_speed, 0.5);
    assert_int_equal(trace.items[1].under.workers, 3);
    assert_refused(read_trace(25e9, &trace), "input:2: bandwidth", "'50Gbps'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(an_empty_cell_keeps_what_held_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
