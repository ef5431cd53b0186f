#include "models/fabric/capacity.h"
#include "tests/support/fabrics.h"

TEST(hosts_come_first_and_then_each_tier)
{
    const fabric *net = fabric_of(
        (clos_shape){.type = CLOS_FAT_TREE, .servers = 16, .pods = 4, .leaves = 8, .spines = 8, .cores = 4});
    assert_int_equal(net->host_count, 16);
    assert_int_equal(net->switch_count, 20);
    for (int node = 0; node < net->network.node_count; node++)
        assert_int_equal(fabric_tier_of(&net->network, node), (node >= 16) + (node >= 24) + (node >= 32));
}

TEST(ports_fall_into_classes_and_a_leaf_knows_its_oversubscription)
{
    const fabric *net = fabric_of((clos_shape){.servers = 32, .leaves = 2, .spines = 2, .uplink_bps = 400e9});
    assert_int_equal(net->class_count, 3); /* a leaf's down and up, and a spine's */
    assert_exactly(capacity_ratio(&net->network, 32), 16 * 100.0 / (2 * 400));
    assert_exactly(capacity_ratio(&net->network, 34), 0);
    assert_exactly(capacity_usual_speeds(net).bps[2], 400e9);
}

TEST(leaves_without_spines_are_refused)
{
    assert_refused(try_fabric((clos_shape){.servers = 9, .leaves = 3}, &(fabric){0}), "3 leaves", "spines");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(hosts_come_first_and_then_each_tier),
        IN_SCRATCH(ports_fall_into_classes_and_a_leaf_knows_its_oversubscription),
        IN_SCRATCH(leaves_without_spines_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
