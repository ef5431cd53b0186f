#include "models/workloads/recorded/script.h"
#include "tests/support/fabrics.h"

TEST(steps_with_the_same_groups_share_their_connections)
{
    const fabric *net = fabric_of((clos_shape){.servers = 4});
    script_step steps[] = {{.compute_s = 1e-3, .kind = ALL_GATHER, .bytes = 1e6, .stride = 1, .size = 4},
                           {.kind = ALL_GATHER, .bytes = 3e6, .stride = 1, .size = 4}};
    job work = {.warm_up = 1, .iterations = 1};
    assert_ok(
        script_compile(&(script){{steps, .count = 2}, 4}, (placement){0}, net, &test_memory, &work, &said));
    assert_int_equal(work.demands.count, 4);
    assert_near(work.run_bytes, 2 * 4e6 * (4 - 1), 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(steps_with_the_same_groups_share_their_connections),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
