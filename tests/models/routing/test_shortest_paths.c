#include "models/routing/routing.h"
#include "tests/support/fabrics.h"

static fabric *net;

/* Checks that the ports lead from one host to the other. */
static int route(int source, int target, uint64_t hash, int *ports)
{
    const demand wanted = {.source = source, .target = target};
    assert_ok(routing_prepare(net, &test_memory, &wanted, &said));
    path_set paths;
    routing_list(net, &wanted, hash, 1, &paths);
    const int count = paths.hop_count;
    memcpy(ports, paths.ports[0], (size_t)count * sizeof *ports);
    int node = source;
    for (int hop = 0; hop < count; hop++) {
        assert_int_equal(net->network.ports[ports[hop]].node, node);
        node = net->network.ports[ports[hop]].peer;
    }
    assert_int_equal(node, target);
    return count;
}

TEST(a_servers_gpus_share_a_leaf_except_on_rails)
{
    int ports[SIM_MAX_HOPS];
    net = fabric_of((clos_shape){.servers = 4, .nics_per_server = 2, .leaves = 2, .spines = 2});
    assert_int_equal(route(0, 1, 0, ports), 2);
    assert_int_equal(route(0, 6, 0, ports), 4);
    net = fabric_of(
        (clos_shape){.type = CLOS_RAIL, .servers = 4, .nics_per_server = 2, .leaves = 2, .spines = 2});
    assert_int_equal(route(0, 1, 0, ports), 4);
    assert_int_equal(route(0, 6, 0, ports), 2);
}

TEST(a_fat_tree_has_three_lengths_of_path)
{
    int ports[SIM_MAX_HOPS];
    net = fabric_of(
        (clos_shape){.type = CLOS_FAT_TREE, .servers = 16, .pods = 4, .leaves = 8, .spines = 8, .cores = 4});
    assert_int_equal(net->network.port_count, 2 * 48);
    assert_int_equal(route(0, 1, 0, ports), 2);
    assert_int_equal(route(0, 2, 0, ports), 4);
    assert_int_equal(route(0, 15, 0, ports), 6);
}

/* If every tier hashed alike, half of the cores would never be used. */
TEST(hashing_spreads_flows_evenly_over_all_cores)
{
    int ports[SIM_MAX_HOPS], by_core[4] = {0};
    net = fabric_of(
        (clos_shape){.type = CLOS_FAT_TREE, .servers = 16, .pods = 4, .leaves = 8, .spines = 8, .cores = 4});
    for (uint64_t hash = 0; hash < 4000; hash++) {
        (void)route(0, 15, hash, ports);
        by_core[net->network.ports[ports[3]].node - 32]++;
    }
    for (int core = 0; core < 4; core++)
        assert_near(by_core[core], 1000, 0.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_servers_gpus_share_a_leaf_except_on_rails),
        IN_SCRATCH(a_fat_tree_has_three_lengths_of_path),
        IN_SCRATCH(hashing_spreads_flows_evenly_over_all_cores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
