#include "models/guards/patterns.h"
#include "tests/support/fabrics.h"

/* Each sender has a quarter of the 16 MB buffer. */
TEST(incasts_grow_until_the_hosts_run_out)
{
    static const int senders[] = {4, 7, 8};
    job *jobs = ARENA_NEW(&test_memory, job, MAX_PATTERN_JOBS);
    int count;
    assert_ok(pattern_compile(PATTERN_INCAST, fabric_of((clos_shape){.servers = 2}), &test_memory, jobs,
                              &count, &said));
    assert_int_equal(count, 0);
    assert_ok(pattern_compile(PATTERN_INCAST, fabric_of((clos_shape){.servers = 9}), &test_memory, jobs,
                              &count, &said));
    require(jobs && count == COUNT_OF(senders));
    for (int j = 0; j < count; j++) {
        assert_int_equal(jobs[j].demands.count, senders[j]);
        assert_exactly(jobs[j].run_bytes, senders[j] * 4e6);
        for (int d = 0; d < jobs[j].demands.count; d++)
            assert_int_equal(jobs[j].demands.items[d].target, jobs[0].demands.items[0].target);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(incasts_grow_until_the_hosts_run_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
