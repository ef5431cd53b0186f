#include "models/job/site.h"
#include "tests/support/fabrics.h"

TEST(ranks_fill_servers_and_groups_are_located_by_stride)
{
    const fabric *net = fabric_of((clos_shape){.servers = 4, .nics_per_server = 2});
    job_site site;
    located_groups rails;
    job work = {0};
    assert_ok(job_site_open(net, (placement){0}, 8, &test_memory, &work, &site, &said));
    assert_int_equal(job_site_server(&site, 5), 2);
    assert_int_equal(job_site_rail(&site, 5), 1);
    assert_ok(job_site_locate(&site, (rank_groups){.count = 8, .stride = 2, .size = 4}, &rails, &said));
    require(rails.count == 2);
    assert_memory_equal(rails.items[1].hosts, ((int[]){1, 3, 5, 7}), 4 * sizeof(int));
    assert_memory_equal(&rails.shape, (&(nccl_shape){4, 4, 1, 1}), sizeof rails.shape);
    assert_refused(job_site_open(net, (placement){0}, 9, &test_memory, &work, &site, &said), "9", "8");
}

TEST(scattering_is_a_permutation_that_follows_its_seed)
{
    int orders[3][16];
    for (int o = 0; o < 3; o++) {
        unsigned seen = 0;
        for (int server = 0; server < 16; server++)
            orders[o][server] = server;
        placement_shuffle((placement){true, o < 2 ? 1 : 2}, orders[o], 16);
        for (int place = 0; place < 16; place++)
            seen |= 1U << orders[o][place];
        assert_int_equal(seen, 0xFFFF);
    }
    assert_memory_equal(orders[0], orders[1], sizeof orders[0]);
    assert_memory_not_equal(orders[0], orders[2], sizeof orders[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(ranks_fill_servers_and_groups_are_located_by_stride),
        IN_SCRATCH(scattering_is_a_permutation_that_follows_its_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
