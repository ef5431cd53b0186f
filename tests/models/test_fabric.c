#include "tests/support/jobs.h"

static void load_fabric(const char *shape)
{
    write_incast(1, "1KB");
    assert_ok(load_text(formatted("fabric: {%s, link: 100Gbps}\n" FLOW_WORKLOAD, shape)));
}

/* Checks that the ports lead from one host to the other. */
static int route(int source, int target, uint64_t hash, int *ports)
{
    const demand wanted = {.source = source, .target = target};
    assert_ok(routing_prepare(&loaded.net, &loaded.memory, &wanted, &said));
    path_set paths;
    routing_list(&loaded.net, &wanted, hash, 1, &paths);
    const int count = paths.hop_count;
    memcpy(ports, paths.ports[0], (size_t)count * sizeof *ports);
    int node = source;
    for (int hop = 0; hop < count; hop++) {
        assert_int_equal(loaded.net.network.ports[ports[hop]].node, node);
        node = loaded.net.network.ports[ports[hop]].peer;
    }
    assert_int_equal(node, target);
    return count;
}

TEST(a_servers_gpus_share_a_leaf_except_on_rails)
{
    int ports[SIM_MAX_HOPS];
    load_fabric("servers: 4, gpus_per_server: 2, leaves: 2, spines: 2");
    assert_int_equal(route(0, 1, 0, ports), 2);
    assert_int_equal(route(0, 6, 0, ports), 4);
    load_fabric("type: rail, servers: 4, gpus_per_server: 2, leaves: 2, spines: 2");
    assert_int_equal(route(0, 1, 0, ports), 4);
    assert_int_equal(route(0, 6, 0, ports), 2);
}

TEST(a_fat_tree_has_three_lengths_of_path)
{
    int ports[SIM_MAX_HOPS];
    load_fabric("type: fat-tree, servers: 16, pods: 4, leaves: 8, spines: 8, cores: 4");
    assert_int_equal(loaded.net.network.port_count, 2 * 48);
    assert_int_equal(route(0, 1, 0, ports), 2);
    assert_int_equal(route(0, 2, 0, ports), 4);
    assert_int_equal(route(0, 15, 0, ports), 6);
}

/* If every tier hashed alike, half of the cores would never be used. */
TEST(hashing_spreads_flows_evenly_over_all_cores)
{
    int ports[SIM_MAX_HOPS], by_core[4] = {0};
    load_fabric("type: fat-tree, servers: 16, pods: 4, leaves: 8, spines: 8, cores: 4");
    for (uint64_t hash = 0; hash < 4000; hash++) {
        (void)route(0, 15, hash, ports);
        by_core[loaded.net.network.ports[ports[3]].node - 32]++;
    }
    for (int core = 0; core < 4; core++)
        assert_near(by_core[core], 1000, 0.1);
}

TEST(a_given_path_is_followed_and_its_collisions_are_measured)
{
    const char *yaml = "fabric: {servers: 4, leaves: 2, spines: 2, link: 100Gbps}\n" FLOW_WORKLOAD;
    write_text("flows.csv", "src,dst,bytes,path\n0,2,4096000,4 6 5\n1,3,4096000,4 7 5\n");
    assert_ok(load_text(yaml));
    assert_exactly(run_seeds(&sim_fluid_engine, 3, "").of[METRIC_COLLISION_TIME], 0);
    write_text("flows.csv", "src,dst,bytes,path\n0,2,4096000,4 6 5\n1,3,4096000,4 6 5\n");
    assert_ok(load_text(yaml));
    assert_near(run_seeds(&sim_fluid_engine, 3, "").of[METRIC_COLLISION_TIME], 4178000 * 8 / 100e3, 1e-6);
    write_text("flows.csv", "src,dst,bytes,path\n0,2,1MB,4 5\n");
    assert_refused(load_text(yaml), "flows.csv:2: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(a_servers_gpus_share_a_leaf_except_on_rails),
        WITH_JOBS(a_fat_tree_has_three_lengths_of_path),
        WITH_JOBS(hashing_spreads_flows_evenly_over_all_cores),
        WITH_JOBS(a_given_path_is_followed_and_its_collisions_are_measured),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
