#include "models/nccl/algorithms.h"
#include "models/nccl/channels.h"
#include "tests/support/fabrics.h"

static const nccl_shape WHOLE_SERVERS = {32, 4, 8, 8}, ONE_RAIL = {4, 4, 1, 1};

static nccl library_for(const char *gpu_name)
{
    static const nccl_options as_it_comes;
    fabric *net = fabric_of(
        (clos_shape){.type = CLOS_RAIL, .servers = 4, .nics_per_server = 8, .leaves = 8, .link_bps = 400e9});
    for (int gpu = 0; gpu_names[gpu]; gpu++)
        if (strcmp(gpu_names[gpu], gpu_name) == 0)
            net->gpu = &gpu_kinds[gpu];
    net->nvlink_bps = round(net->gpu->nvlink_bps);
    return (nccl){net, &as_it_comes, .queue_pairs = 1, .buffer_bytes = 4 << 20};
}

static nccl_plan plan_for(const nccl *library, collective_kind kind, int servers, double bytes)
{
    return nccl_choose(library, kind, (nccl_shape){8 * servers, servers, 8, 8}, bytes);
}

TEST(channels_follow_the_nics_and_multiply_with_queue_pairs)
{
    nccl library = library_for(gpu_names[DEFAULT_GPU]);
    assert_int_equal(nccl_queue_pairs(&library, WHOLE_SERVERS, USE_RING), 2);
    assert_int_equal(nccl_queue_pairs(&library, WHOLE_SERVERS, USE_TREE), 1);
    assert_int_equal(nccl_queue_pairs(&library, ONE_RAIL, USE_RING), 4);
    library.queue_pairs = 3;
    assert_int_equal(nccl_queue_pairs(&library, ONE_RAIL, USE_RING), 12);
    library.queue_pairs = 1;
    library.channels = 32;
    assert_int_equal(nccl_queue_pairs(&library, WHOLE_SERVERS, USE_RING), 4);
    library.channels = 0;
    for (int servers = 4, expected = 4; servers <= 16; servers *= 2, expected /= 2)
        assert_int_equal(nccl_queue_pairs(&library, (nccl_shape){8 * servers, servers, 8, 8}, USE_SEND),
                         expected);
}

TEST(algorithm_and_protocol_go_by_size)
{
    nccl library = library_for(gpu_names[DEFAULT_GPU]);
    assert_true(plan_for(&library, ALL_REDUCE, 4, 1e3).algorithm == NCCL_TREE &&
                plan_for(&library, ALL_REDUCE, 4, 1e3).protocol == NCCL_LL);
    assert_int_equal(plan_for(&library, ALL_REDUCE, 4, 2e6).protocol, NCCL_LL128);
    assert_int_equal(plan_for(&library, ALL_REDUCE, 4, 1e8).algorithm, NCCL_NVLS_TREE);
    assert_true(plan_for(&library, ALL_REDUCE, 4, 8e9).algorithm == NCCL_RING &&
                plan_for(&library, ALL_REDUCE, 4, 8e9).protocol == NCCL_SIMPLE);
    assert_int_equal(plan_for(&library, ALL_REDUCE, 2, 8e9).algorithm, NCCL_NVLS_TREE);
    assert_int_equal(plan_for(&library, ALL_REDUCE, 1, 1e9).algorithm, NCCL_NVLS);
    assert_int_equal(plan_for(&library, ALL_GATHER, 4, 1e3).algorithm, NCCL_RING);

    library = library_for("A100");
    assert_int_equal(plan_for(&library, ALL_REDUCE, 1, 1e9).algorithm, NCCL_RING);
    assert_exactly(library.net->nvlink_bps, 12 * 20 * 8e9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(channels_follow_the_nics_and_multiply_with_queue_pairs),
        IN_SCRATCH(algorithm_and_protocol_go_by_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
