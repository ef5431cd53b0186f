#include "models/workloads/sweep/sweep.h"
#include "tests/support/fabrics.h"

TEST(a_size_sets_the_bytes_of_all_groups_and_iterations)
{
    job work = {.warm_up = 1, .iterations = 2};
    assert_ok(sweep_compile(ALL_GATHER, (sweep_ranks){.ranks = 8, .groups = 2}, (placement){0},
                            fabric_of((clos_shape){.servers = 8}), &test_memory, &work, &said));
    sweep_set_size(&work, 1e6);
    assert_exactly(work.sweep.bus_factor, 0.75);
    assert_near(work.run_bytes, 3 * 8 * 0.75e6, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_size_sets_the_bytes_of_all_groups_and_iterations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
