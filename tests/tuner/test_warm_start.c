/* What `tune --warm-start` makes of real scenarios. */
#include "tests/support/practice.h"

#define CHEAPLY "seeds: 1, confirm: 0, guards: none"

TEST(what_the_search_leaves_out_is_not_carried_over)
{
    write_text(
        "job.yaml",
        "fabric: {servers: 4, link: 100Gbps}\ntune: {vary: [ecn, partition], " CHEAPLY "}\n"
        "workload: {layers: [{bytes: 8MB, forward: 100us, backward: 100us}], framework: bytescheduler}\n");
    (void)output_of("tune job.yaml --trials 1");
    set_advice("{\"kmin\": 400000, \"partition\": 2000000}");
    json_t *result = json_of("tune job.yaml --warm-start --trials 3"), *trials = json_of("trials");
    assert_true(has_note(result, "not-searched") && has_note(result, "warm-start"));
    assert_exactly(number_at(trials, "1.settings.partition"), 2e6);
    assert_exactly(number_at(trials, "1.settings.kmin"), number_at(trials, "0.settings.kmin"));
}

/* Three hosts on one switch, in ns-3's format. */
static bool starts_warm(const char *path, int switch_node, const char *last_speed)
{
    const char *links = "";
    for (int node = 0, host_count = 0; node < 4; node++)
        if (node != switch_node)
            links = formatted("%s%d %d %s 0.001ms 0\n", links, node, switch_node,
                              ++host_count < 3 ? "100Gbps" : last_speed);
    write_text(path, formatted("4 1 3\n%d\n%s", switch_node, links));
    write_text("flows.csv", "src,dst,bytes\n0,2,2MB\n");
    write_text(
        "job.yaml",
        formatted("fabric: {file: %s}\n" FLOW_WORKLOAD "tune: {vary: [queue_pairs], " CHEAPLY "}\n", path));
    const bool is_warm = has_note(json_of("tune job.yaml --warm-start --trials 2"), "warm-start");
    set_advice("{\"queue_pairs\": 2}");
    return is_warm;
}

TEST(a_fabric_is_known_by_its_shape_and_not_by_its_file_or_numbering)
{
    assert_false(starts_warm("first.txt", 3, "100Gbps"));
    assert_false(starts_warm("first.txt", 3, "50Gbps"));
    assert_true(starts_warm("second.txt", 1, "100Gbps"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(what_the_search_leaves_out_is_not_carried_over),
        WITH_PROGRAM(a_fabric_is_known_by_its_shape_and_not_by_its_file_or_numbering),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
