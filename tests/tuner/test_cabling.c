/* An operator's own fabric, from cabling plans and LLDP tables. */
#include "tests/support/practice.h"

#include <stdlib.h>

#define SAMPLES SOURCE_FOLDER "/tests/samples/"
#define ANY_JOB "workload: {collective: all-to-all, sizes: 4MB}\n"
#define EOS_HEADER "Port  Neighbor Device ID  Neighbor Port ID  TTL\n"

static void assert_counts(const char *path, int hosts, int switches, int links)
{
    json_t *found = json_of(formatted("inspect %s", path));
    assert_exactly(number_at(found, "hosts"), hosts);
    assert_exactly(number_at(found, "switches"), switches);
    assert_exactly(number_at(found, "links"), links);
}

static void load_fabric(const char *keys)
{
    assert_ok(load_text(formatted("fabric: {%s}\n" ANY_JOB, keys)));
}

/* 0 if there is none. */
static double speed_between(const char *near, const char *far)
{
    const sim_network *network = &loaded.net.network;
    for (int p = 0; p < network->port_count; p++)
        if (strcmp(sim_port_name(network, p).text, near) == 0 &&
            strcmp(sim_port_name(network, sim_reverse(p)).text, far) == 0)
            return network->ports[p].speed_bps;
    return 0;
}

TEST(a_plan_keeps_its_names_and_speeds_and_leaves_management_out)
{
    assert_counts(SAMPLES "cabling.dot", 4, 3, 7);
    assert_exactly(number_at(json_of("inspect " SAMPLES "cabling.dot"), "management_links"), 2);
    assert_refused(load_text("fabric: {file: " SAMPLES "cabling.dot}\n" ANY_JOB), "link");
    load_fabric("file: " SAMPLES "cabling.dot, link: 100G");
    assert_string_equal(sim_node_name(&loaded.net.network, 3).text, "gpu10");
    assert_exactly(speed_between("gpu3:eth1", "leaf2:swp1"), 100e9);
    assert_exactly(speed_between("leaf1:swp32", "top:swp2"), 400e9);
    assert_exactly(speed_between("top:swp3", "leaf2:swp31"), 200e9);
    assert_contains(text_at(json_of("simulate scenario.yaml"), "workloads.0.hot_links.0.link"), ":");

    assert_counts(SAMPLES "containerlab.yml", 2, 3, 4);
    load_fabric("file: " SAMPLES "containerlab.yml, link: 100G, uplink: 200G");
    assert_exactly(speed_between("a:eth1", "c:eth1"), 200e9);
    assert_exactly(speed_between("b:eth1", "c:eth2"), 400e9);
    assert_exactly(speed_between("y:eth1", "b:eth2"), 100e9);
}

TEST(faults_go_by_the_names_in_the_file)
{
    load_fabric("file: " SAMPLES
                "cabling.dot, link: 100G, faults: [{between: ['leaf1:swp32', top], speed: down},"
                " {switch: LEAF2, speed: 50G}]");
    assert_exactly(speed_between("leaf1:swp31", "top:swp1"), 400e9);
    assert_exactly(speed_between("leaf1:swp32", "top:swp2"), 0);
    assert_exactly(speed_between("leaf2:swp31", "top:swp3"), 50e9);
    assert_refused(load_text("fabric: {file: " SAMPLES
                             "cabling.dot, link: 100G, faults: [{switch: spine1, speed: down}]}\n" ANY_JOB),
                   "spine1");
}

/* Two rails of `servers`, under one spine. */
static void write_rails(int servers, const char *more)
{
    const char *text = "strict graph {\nleaf1:swp9 -- spine1:swp1; leaf2:swp9 -- spine1:swp2\n";
    for (int i = 2 * servers - 1; i >= 0; i--)
        text = formatted("%sn%d:eth%d -- leaf%d:swp%d\n", text, i / 2, i % 2, 1 + i % 2, 1 + i / 2);
    write_text("rails.dot", formatted("%s%s}\n", text, more));
}

TEST(cabled_rails_run_as_generated_ones_do)
{
    write_rails(4, "");
    load_fabric("type: rail, servers: 4, gpus_per_server: 2, spines: 1, link: 100G");
    const double generated_us = time_us(run_seeds(&sim_fluid_engine, 1, ""));
    load_fabric("file: rails.dot, gpus_per_server: 2, link: 100G");
    assert_near(time_us(run_seeds(&sim_fluid_engine, 1, "")), generated_us, 1e-3);

    load_fabric("file: rails.dot, link: 100G"); /* one GPU, so one NIC with two ports */
    assert_int_equal(loaded.net.host_count, 4);
    load_fabric("file: rails.dot, gpus_per_server: 8, link: 100G");
    assert_int_equal(loaded.net.nics_per_server, 2);
    assert_refused(load_text("fabric: {file: rails.dot, gpus_per_server: 3, link: 100G}\n" ANY_JOB),
                   "2 cables");

    write_rails(4, "n4:eth0 -- leaf1:swp5; login:eth0 -- spine1:swp3; login:eth1 -- spine1:swp4\n");
    load_fabric("file: rails.dot, gpus_per_server: 2, link: 100G");
    assert_int_equal(fabric_server_count(&loaded.net), 4);
    assert_int_equal(loaded.net.network.top_tier, 2);
    assert_int_equal(loaded.noticed.notes.count, 1);
}

TEST(both_ends_of_a_cable_make_one_link)
{
    assert_counts(SAMPLES "lldp-tables.txt", 4, 3, 8);
    load_fabric("file: " SAMPLES "lldp-tables.txt, link: 100G");
    assert_exactly(speed_between("leaf1:Ethernet56", "spine1:Ethernet2/1"), 100e9);
    assert_exactly(speed_between("gpu1:ens1", "leaf1:Ethernet0"), 100e9);
    assert_exactly(speed_between("leaf2:swp32", "spine1:Ethernet4/1"), 100e9);
    assert_counts(SAMPLES "lldp.json", 2, 2, 3);
}

TEST(each_switch_may_have_a_file_that_is_named_after_it)
{
    write_text("lldp-a.txt", "Interface  Speed  Type  Remote Host  Remote Port\n"
                             "swp1       200G   swp   n1           eth0\n"
                             "swp2              swp\n"
                             "swp9       100G   swp   up           Ethernet1\n");
    write_text(
        "b.lldp.json",
        "{\"lldp\": [{\"interface\": [{\"name\": \"swp1\", \"chassis\": [{\"id\": [{\"value\": \"x\"}],"
        " \"name\": [{\"value\": \"n2\"}]}], \"port\": [{\"id\": [{\"value\": \"eth0\"}]}]}]}]}");
    write_text(
        "up.json",
        "{\"lldpNeighbors\": [{\"port\": \"Ethernet1\", \"neighborDevice\": \"A.example.net\", \"neighborPort\": \"swp9\"},"
        " {\"port\": \"Ethernet2\", \"neighborDevice\": \"b\", \"neighborPort\": \"swp9\"}]}");
    load_fabric("file: [lldp-a.txt, b.lldp.json, up.json], link: 400G");
    assert_int_equal(loaded.net.network.port_count, 2 * 4);
    assert_exactly(speed_between("n1:eth0", "a:swp1"), 200e9);
    assert_exactly(speed_between("a:swp9", "up:Ethernet1"), 100e9);
    assert_exactly(speed_between("b:swp9", "up:Ethernet2"), 400e9);

    write_text("third.json", read_whole("up.json", NULL));
    assert_refused(load_text("fabric: {file: [lldp-a.txt, b.lldp.json, third.json], link: 400G}\n" ANY_JOB),
                   "third");
}

TEST(what_is_ambiguous_or_impossible_is_refused)
{
    static const char *const cases[][2] = {
        {"graph { a:eth1 -- s:swp1; b:eth1 -- s:swp1 }", "swp1"},
        {"graph { a:eth1 -- s:swp1 [speed=400] }", "400"},
        {"\n\ngraph {\n a -- -- }", "line 4"},
        {"graph { a }", "no cable"},
        {EOS_HEADER "Et1 n1 eth0 120\n" EOS_HEADER "Et1 n2 eth0 120\n", "whose"},
        {"topology: {nodes: {a: {}}, links: [{endpoints: [a]}]}", "two endpoints"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_text("input", cases[i][0]);
        assert_exits("inspect input", 2, cases[i][1]);
    }
}

TEST(init_drafts_the_scenario_and_the_inventory)
{
    (void)output_of("init " SAMPLES "cabling.dot --link 100G --output job.yaml --inventory switches.yaml");
    assert_exactly(number_at(json_of("inspect job.yaml"), "hosts"), 4);
    const char *drafted = read_whole("switches.yaml", NULL);
    assert_contains(drafted, "{name: \"leaf1\", url: \"https://127.0.0.11:8765\", tier: leaf, driver: nvue}");
    assert_contains(drafted, "{name: \"top\", url: \"https://top:8765\", tier: spine, driver: nvue}");
    require(setenv("SWITCH_PASSWORD", "x", 1) == 0);
    assert_exits("pull --inventory switches.yaml --only none", 2,
                 "none"); /* it loads, and nothing is contacted */

    write_rails(4, "");
    (void)output_of("init rails.dot --link 100G --gpus-per-server 2 --output rails.yaml");
    assert_exactly(number_at(json_of("inspect rails.yaml"), "hosts"), 8);
    assert_exits("init rails.dot", 2, "link");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(a_plan_keeps_its_names_and_speeds_and_leaves_management_out),
        WITH_PROGRAM(faults_go_by_the_names_in_the_file),
        WITH_PROGRAM(cabled_rails_run_as_generated_ones_do),
        WITH_PROGRAM(both_ends_of_a_cable_make_one_link),
        WITH_PROGRAM(each_switch_may_have_a_file_that_is_named_after_it),
        WITH_PROGRAM(what_is_ambiguous_or_impossible_is_refused),
        WITH_PROGRAM(init_drafts_the_scenario_and_the_inventory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
