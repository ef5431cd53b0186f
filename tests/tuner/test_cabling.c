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
        {"graph { a }", "cable"},
        {EOS_HEADER "Et1 n1 eth0 120\n" EOS_HEADER "Et1 n2 eth0 120\n", "### leaf2"},
        {"topology: {nodes: {a: {}}, links: [{endpoints: [a]}]}", "endpoints"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_text("input", cases[i][0]);
        assert_exits("inspect input", 2, cases[i][1]);
    }
}

static bool was_noticed(const char *part)
{
    for (int i = 0; i < loaded.noticed.notes.count; i++)
        if (strstr(loaded.noticed.notes.items[i].text, part))
            return true;
    return false;
}

/* Two leaves with two servers each, and a spine. */
static const char *const SWITCHES[] = {"leaf1", "leaf2", "spine1"};
static const char *const ROWS[][4] = {
    {EOS_HEADER, "Et1 n1 ens1 120\n", "Et2 n2 ens1 120\n", "Et9 spine1 etp1 120\n"},
    {EOS_HEADER, "Et1 n3 ens1 120\n", "Et2 n4 ens1 120\n", "Et9 spine1 etp2 120\n"},
    {EOS_HEADER, "Et0 leaf1 Ethernet9 120\n", "Et8 leaf2 Ethernet9 120\n", "\n"}};

/* Each switch's name stands between the two texts, above its table. */
static const char *tables_under(const char *before, const char *after)
{
    const char *text = "";
    for (int s = 0; s < 3; s++)
        text = formatted("%s%s%s%s\n%s%s%s%s", text, before, SWITCHES[s], after, ROWS[s][0], ROWS[s][1],
                         ROWS[s][2], ROWS[s][3]);
    return text;
}

static void assert_small_fabric(const char *text)
{
    write_text("all.txt", text);
    assert_counts("all.txt", 4, 3, 6);
    load_fabric("file: all.txt, link: 100G");
    assert_exactly(speed_between("n3:ens1", "leaf2:Ethernet1"), 100e9);
    assert_exactly(speed_between("leaf2:Ethernet9", "spine1:Ethernet8"), 100e9);
}

TEST(a_table_belongs_to_the_switch_that_the_collecting_tool_names)
{
    static const char *const headers[][2] = {
        {"ops@jump:~$ ssh ", " show lldp neighbors"},
        {"$ sshpass -e ssh -q -i key -oBatchMode=yes -tp 22 admin@", " 'show lldp neighbors'"},
        {"+ ssh -l admin ", ".example.net show lldp neighbors"},
        {"ops@jump:~$ ssh ", "\nadmin@sonic:~$ show lldp neighbors"},
        {"### ", "\nlocalhost#show lldp neighbors"},
        {"---------------\n", "\n---------------"},
        {"leaf9 | UNREACHABLE! => {\n    \"changed\": false\n}\n", " | CHANGED | rc=0 >>"}};
    for (int i = 0; i < COUNT_OF(headers); i++) {
        write_text("all.txt", tables_under(headers[i][0], headers[i][1]));
        assert_counts("all.txt", 4, 3, 6);
    }
    for (int is_pdsh = 0; is_pdsh <= 1; is_pdsh++) {
        const char *mixed = "ops@jump:~$ pdsh -g all show lldp neighbors\n";
        for (int i = 0; i < 12; i++)
            mixed = formatted("%s%s%s%s", mixed, SWITCHES[i % 3], is_pdsh ? ": " : " | ", ROWS[i % 3][i / 3]);
        assert_small_fabric(mixed);
    }
}

TEST(tables_under_one_name_must_agree)
{
    const char *once = tables_under("", "#show lldp neighbors");
    assert_small_fabric(formatted("%s%s", once, once));
    write_text("all.txt", tables_under("ops@jump:~$ cat lldp/", ".txt"));
    assert_exits("inspect all.txt", 2, "'jump'");
    write_text("all.txt", tables_under("admin@sonic:~$ show lldp table # ", ""));
    assert_exits("inspect all.txt", 2, "'sonic'");
}

TEST(neighbours_that_share_a_name_are_never_merged)
{
    static const char *const refused[][2] = {
        {EOS_HEADER "Et1 localhost.localdomain ens1 120\nEt2 localhost.localdomain ens2 120\n", "localhost"},
        {EOS_HEADER "Et1 golden-image ens1 120\nEt2 golden-image ens1 120\n", "golden-image"}};
    for (int i = 0; i < COUNT_OF(refused); i++) {
        write_text("leaf1.txt", refused[i][0]);
        assert_exits("inspect leaf1.txt", 2, refused[i][1]);
    }
    const char *blocks = "";
    for (int port = 0; port < 4; port++)
        blocks = formatted("%sInterface: swp%d, via: LLDP\n  ChassisID: mac 02:00:00:00:00:0%d\n"
                           "  SysName: localhost\n  PortID: ifname ens%d\n",
                           blocks, port + 1, port / 2, port % 2);
    write_text("leaf1.txt", blocks);
    assert_counts("leaf1.txt", 2, 1, 4);
}

TEST(a_device_or_a_cable_under_two_names_is_one)
{
    assert_small_fabric(formatted("%sleaf1#show lldp neighbors\n" EOS_HEADER
                                  "Et9.100 spine1(FDO1234) etp1.100 120\n"
                                  "Vlan7 spine1 Vlan7 120\n",
                                  tables_under("", "#show lldp neighbors")));
    write_text("all.txt",
               "### a\n" EOS_HEADER "Et1 n1 ens1 120\nEt9 up(FDO1) Eth1/1 120\nEt9.5 up(FDO1) Eth1/1.5 120\n"
               "### b\n" EOS_HEADER "Et1 n1.example.net ens2 120\nEt9.5 up.example.net Eth1/2.5 120\n");
    assert_counts("all.txt", 1, 3, 4);
}

TEST(nvue_gives_its_neighbours_and_speeds_as_json)
{
    const char *ports = "\"lo\": {}";
    for (int n = 1; n <= 2; n++)
        ports =
            formatted("%s, \"swp%d\": {\"link\": {\"speed\": \"%d00G\"}, \"lldp\": {\"neighbor\": {\"n%d\":"
                      " {\"chassis\": {}, \"port\": {\"name\": \"ens1\"}}}}}",
                      ports, n, n, n);
    write_text("leaf1.json", formatted("{%s}\n", ports));
    load_fabric("file: leaf1.json");
    assert_exactly(speed_between("n2:ens1", "leaf1:swp2"), 200e9);
    assert_int_equal(loaded.noticed.notes.count, 0);
    load_fabric("file: leaf1.json, link: 400G");
    assert_true(was_noticed("link: 400G"));

    write_text("leaf1.json", formatted("{%s}\n{%s}\n", ports, ports));
    assert_exits("inspect leaf1.json", 2, "### leaf2");
}

TEST(front_end_nics_are_left_out_and_planes_are_not)
{
    static const char *const joins[] = {"", "fe0:swp9 -- fe1:swp9\n"};
    for (int i = 0; i < COUNT_OF(joins); i++) {
        const char *text = "";
        for (int n = 0; n < 4; n++)
            text = formatted("%sn%d:eno1 -- fe%d:swp%d\n", text, n, n / 2, n + 1);
        write_rails(4, formatted("%s%s", text, joins[i]));
        load_fabric("file: rails.dot, nic_ports: 1, link: 100G");
        assert_int_equal(loaded.net.gpus_per_server, 2);
        assert_true(was_noticed("fe0, fe1"));
    }
    write_rails(2, "n0:eth2 -- b1:swp1; n1:eth2 -- b1:swp2; n0:eth3 -- b2:swp1; n1:eth3 -- b2:swp2\n"
                   "b1:swp9 -- b3:swp1; b2:swp9 -- b3:swp2\n");
    assert_counts("rails.dot", 2, 6, 12);
}

TEST(a_nic_makes_a_server_whatever_its_name)
{
    write_text("plan.dot",
               "graph { \"gpu-core-3\":enp24s0np0 -- leaf1:swp1; \"gpu-sw-4\":ens1 -- leaf1:swp2 }");
    assert_counts("plan.dot", 2, 1, 2);
    write_text("lab.dot",
               "graph { h1:ens4 -- leaf1:ens4; h2:ens4 -- leaf1:ens5; leaf1:ens6 -- spine1:ens4 }");
    assert_counts("lab.dot", 2, 2, 3);
}

TEST(inspect_names_the_servers_that_a_job_could_not_use)
{
    write_rails(4, "login:eth0 -- spine1:swp3\n");
    json_t *found = json_of("inspect rails.dot");
    assert_exactly(number_at(found, "hosts"), 5);
    assert_exactly(number_at(found, "usable_servers"), 4);
    assert_contains(output_of("inspect rails.dot"), "login");
}

TEST(a_fault_may_use_a_short_name_or_an_alias)
{
    write_text("all.txt", tables_under("### ", ".example.net"));
    load_fabric("file: all.txt, link: 100G, faults: [{between: ['spine1:etp2', leaf2], speed: 50G},"
                " {between: ['leaf1:Et2', n2.example.net], speed: 25G}]");
    assert_exactly(speed_between("leaf2.example.net:Ethernet9", "spine1.example.net:Ethernet8"), 50e9);
    assert_exactly(speed_between("leaf1.example.net:Ethernet9", "spine1.example.net:Ethernet0"), 100e9);
    assert_exactly(speed_between("n2:ens1", "leaf1.example.net:Ethernet2"), 25e9);

    write_text("leaf1.txt", EOS_HEADER "Et1 n.pod1 ens1 120\nEt2 n.pod2 ens1 120\n");
    assert_refused(
        load_text(
            "fabric: {file: leaf1.txt, link: 100G, faults: [{between: [leaf1, n], speed: 1G}]}\n" ANY_JOB),
        "n.pod2");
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
        WITH_PROGRAM(a_table_belongs_to_the_switch_that_the_collecting_tool_names),
        WITH_PROGRAM(tables_under_one_name_must_agree),
        WITH_PROGRAM(neighbours_that_share_a_name_are_never_merged),
        WITH_PROGRAM(a_device_or_a_cable_under_two_names_is_one),
        WITH_PROGRAM(nvue_gives_its_neighbours_and_speeds_as_json),
        WITH_PROGRAM(front_end_nics_are_left_out_and_planes_are_not),
        WITH_PROGRAM(a_nic_makes_a_server_whatever_its_name),
        WITH_PROGRAM(inspect_names_the_servers_that_a_job_could_not_use),
        WITH_PROGRAM(a_fault_may_use_a_short_name_or_an_alias),
        WITH_PROGRAM(init_drafts_the_scenario_and_the_inventory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
