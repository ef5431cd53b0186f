#include "models/collectives/collectives.h"
#include "tests/support/fabrics.h"

static collective built_on(int servers, collective_kind kind, job *work)
{
    job_site site;
    collective built;
    *work = (job){0};
    assert_ok(job_site_open(fabric_of((clos_shape){.servers = servers}), (placement){0}, servers,
                            &test_memory, work, &site, &said));
    assert_ok(collective_build(&site, kind, (rank_groups){0, servers, 1, servers}, &built, &said));
    return built;
}

/* Each of N ranks sends the buffer times nccl-tests' bus factor. */
TEST(every_collective_sends_what_its_bus_factor_says)
{
    static const collective_kind kinds[] = {ALL_REDUCE, ALL_GATHER, REDUCE_SCATTER, ALL_TO_ALL, SEND_RECEIVE};
    job work;
    for (int servers = 2; servers <= 9; servers++)
        for (int k = 0; k < COUNT_OF(kinds); k++)
            assert_near(built_on(servers, kinds[k], &work).fabric_bytes_per_byte,
                        servers * collective_bus_factor(kinds[k], servers), 1e-12);
}

TEST(a_ring_goes_to_the_next_server_and_a_tree_crosses_each_edge_twice)
{
    job work;
    const collective reduce = built_on(5, ALL_REDUCE, &work);
    const sim_pattern *ring = &reduce.patterns[NCCL_RING];
    assert_int_equal(ring->transfer_count, 5);
    assert_int_equal(ring->step_count, 8);
    for (int t = 0; t < ring->transfer_count; t++) {
        const demand *link = &work.demands.items[ring->transfers[t].connection];
        assert_int_equal(link->target, (link->source + 1) % 5);
    }
    assert_near(pattern_bytes_per_byte(&reduce.patterns[NCCL_TREE]), 2 * 4, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(every_collective_sends_what_its_bus_factor_says),
        IN_SCRATCH(a_ring_goes_to_the_next_server_and_a_tree_crosses_each_edge_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
