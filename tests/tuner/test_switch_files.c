/* Today's thresholds, from switches' configurations and from the switches themselves. */
#include "tests/support/practice.h"

#include "models/settings/knobs.h"

#define SAMPLES SOURCE_FOLDER "/tests/samples/"
#define ANY_JOB "workload: {collective: all-to-all, sizes: 1MB}\n"
#define TWO_SPEEDS "servers: 4, leaves: 2, spines: 1, link: 100G, uplink: 400G"
#define EOS_PROFILES                                                                                            \
    "qos profile HOSTS\n   tx-queue 3\n"                                                                        \
    "      random-detect ecn minimum-threshold 200 kbytes maximum-threshold 2 mbytes max-mark-probability 20\n" \
    "   tx-queue 4\n      random-detect ecn minimum-threshold 1 kbytes maximum-threshold 2 kbytes\n!\n"         \
    "qos profile UP\n   uc-tx-queue 3\n"                                                                        \
    "      random-detect ecn minimum-threshold 1000 segments maximum-threshold 4000 segments\n!\n"

static status load_with(const char *fabric_keys, const char *settings_keys)
{
    return load_text(formatted("fabric: {%s}\n" ANY_JOB "settings: {%s}\n", fabric_keys, settings_keys));
}

static void assert_marks(int tier, double speed_bps, double kmin_bytes, double kmax_bytes, double pmax)
{
    const dcqcn_marking marking = knobs_marking(&loaded.current, &loaded.net, (port_class){tier, speed_bps});
    assert_exactly(marking.kmin_bytes, kmin_bytes);
    assert_exactly(marking.kmax_bytes, kmax_bytes);
    assert_exactly(marking.pmax, pmax);
}

TEST(both_forms_of_cumulus_say_the_same)
{
    write_text("pasted", formatted("cumulus@leaf1:mgmt:~$ nv config show\n%scumulus@leaf1:mgmt:~$\n",
                                   read_whole(SAMPLES "nvue-config.yaml", NULL)));
    static const char *const paths[] = {SAMPLES "nvue-commands.txt", SAMPLES "nvue-config.yaml", "pasted"};
    for (int i = 0; i < COUNT_OF(paths); i++) {
        assert_ok(load_with(TWO_SPEEDS, formatted("from: %s", paths[i])));
        assert_marks(1, 100e9, 200e3, 1.5e6, 1);
        assert_marks(2, 400e9, 600e3, 3e6, 0.2);
        assert_exactly(number_at(json_of(formatted("inspect %s", paths[i])), "ports"), 11);
    }
}

TEST(cumulus_prints_no_defaults_and_may_be_lossy)
{
    write_text("nv", "nv set qos roce\n");
    assert_ok(load_with(TWO_SPEEDS, "from: nv"));
    assert_marks(2, 400e9, 150e3, 1.5e6, 1);
    write_text("nv", "nv set qos roce mode lossy\n");
    assert_refused(load_with(TWO_SPEEDS, "from: nv"), "lossy");
    write_text("nv", "nv set system hostname leaf1\n");
    assert_refused(load_with(TWO_SPEEDS, "from: nv"), "queue 3");
}

TEST(an_eos_port_marks_by_its_profile_or_by_its_own_line)
{
    write_text("eos",
               EOS_PROFILES "interface Ethernet1/1\n   speed forced 100gfull\n   service-profile HOSTS\n!\n"
                            "interface Ethernet2/1\n   shutdown\n   speed 100g-2\n   service-profile UP\n!\n"
                            "interface Ethernet9/1\n   speed 400g-8\n   service-profile UP\n!\nend\n");
    assert_refused(load_with(TWO_SPEEDS, "from: eos"), "fabric.cell");
    assert_ok(load_with(TWO_SPEEDS ", cell: 254", "from: eos"));
    assert_marks(1, 100e9, 200e3, 2e6, 0.2);
    assert_marks(1, 400e9, 254e3, 4 * 254e3, 1);

    write_text(
        "eos", EOS_PROFILES
        "interface Ethernet1\n   service-profile HOSTS\ninterface Ethernet2\n   service-profile HOSTS\n   tx-queue 3\n"
        "      random-detect ecn minimum-threshold 5000 bytes maximum-threshold 9000 bytes\n");
    assert_refused(load_with(TWO_SPEEDS, "from: eos"), "Ethernet2");
    assert_ok(load_with(TWO_SPEEDS, "from: {file: eos, port: Ethernet2}"));
    assert_marks(1, 100e9, 5000, 9000, 1);
}

#define GLOBAL_CLASS "qos congestion-control default-global traffic-class "
#define OWN_PROFILE "nv set qos congestion-control P traffic-class 3 ecn enable min-threshold 77000\n"
#define ON_BONDS                                                                 \
    OWN_PROFILE "nv set interface bond1-2,up qos congestion-control profile P\n" \
                "nv set interface bond2 bond mode lacp member swp1\nnv set interface up bond member swp2\n"

TEST(cumulus_commands_come_to_what_the_switch_would_hold)
{
    static const struct {
        const char *commands;
        double kmin_bytes, kmax_bytes, pmax;
    } cases[] = {
        {"nv set " GLOBAL_CLASS "3 min-threshold 200000 max-threshold 900000 probability 20\n", 200e3, 900e3,
         0.2},
        {"nv set " GLOBAL_CLASS "0,3 min-threshold 200000 probability 20\nnv unset " GLOBAL_CLASS
         "3 min-threshold\n",
         150e3, 1.5e6, 0.2},
        {"nv set " GLOBAL_CLASS "3 probability 20\nnv unset " GLOBAL_CLASS "0\n", 150e3, 1.5e6, 0.2},
        {"nv set " GLOBAL_CLASS "3 probability 20\ncumulus@leaf1:~$ nv unset qos congestion-control\n", 150e3,
         1.5e6, 1},
        {ON_BONDS, 77e3, 1.5e6, 1},
        {ON_BONDS "nv unset interface bond2,up qos\n", 150e3, 1.5e6, 1},
        {ON_BONDS "nv unset interface bond2 bond member swp1\nnv unset interface up\n", 150e3, 1.5e6, 1},
        {"nv set " GLOBAL_CLASS "4 min-threshold 4000\n"
         "nv set qos egress-queue-mapping default-global switch-priority 2-3 traffic-class 4\n",
         4e3, 1.5e6, 1},
        {"nv set " GLOBAL_CLASS
         "5 min-threshold 5000\nnv set qos mapping default-global dscp 24,26 switch-priority 5\n",
         5e3, 1.5e6, 1}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_text("nv", formatted("nv set qos roce\nnv set interface swp1-2 link mtu 9216 speed 100G\n%s",
                                   cases[i].commands));
        assert_ok(load_with(TWO_SPEEDS, "from: nv"));
        assert_marks(1, 100e9, cases[i].kmin_bytes, cases[i].kmax_bytes, cases[i].pmax);
    }
    write_text("nv", "nv set qos roce enable on mode lossy\n");
    assert_refused(load_with(TWO_SPEEDS, "from: nv"), "lossy");
    write_text("nv", "- set: {qos: {roce: {mode: lossy}}}\n- unset: {qos: {roce: {mode: null}}}\n");
    assert_ok(load_with(TWO_SPEEDS, "from: nv"));
}

TEST(one_file_holds_one_switch)
{
    write_text("two", "nv set system hostname leaf1\nnv set qos roce\nnv set system hostname spine1\n");
    assert_refused(load_with(TWO_SPEEDS, "from: two"), "spine1");
    write_text("two", "hostname leaf1\n" EOS_PROFILES "hostname spine1\n" EOS_PROFILES);
    assert_refused(load_with(TWO_SPEEDS, "from: two"), "spine1");
}

TEST(eos_follows_its_maps_and_tells_of_ports_without_ecn)
{
    const char *ports =
        EOS_PROFILES "interface Port-Channel7\n   service-profile HOSTS\n"
                     "interface Ethernet1\n   channel-group 7 mode active\n"
                     "interface Ethernet2\n   shutdown\ninterface Ethernet3\n   no switchport\n";
    write_text("eos", ports);
    assert_ok(load_with(TWO_SPEEDS, "from: eos"));
    assert_int_equal(loaded.noticed.notes.count, 1);
    assert_contains(loaded.noticed.notes.items->text, ": Ethernet3");

    write_text("eos", formatted("qos map dscp 8 9 10 11 12 13 14 15 16 17 18 19 20 26 to traffic-class 5\n"
                                "qos map traffic-class 5 to tx-queue 4\n%s",
                                ports));
    assert_ok(load_with(TWO_SPEEDS, "from: eos"));
    assert_marks(1, 100e9, 1e3, 2e3, 1);
    assert_ok(load_with(TWO_SPEEDS, "from: {file: eos, queue: 3}"));
    assert_contains(loaded.noticed.notes.items->text, "queue 4");
    assert_marks(1, 100e9, 200e3, 2e6, 0.2);
    write_text("eos", formatted("qos map dscp 24-31 to traffic-class 5\n%s", ports));
    assert_refused(load_with(TWO_SPEEDS, "from: eos"), "DSCP 26");
}

TEST(a_threshold_may_be_written_in_cells)
{
    assert_ok(load_with(TWO_SPEEDS ", cell: 192", "kmin: 1000 cells, kmax: 5000cells"));
    assert_marks(1, 100e9, 192e3, 960e3, 1);
    assert_refused(load_with(TWO_SPEEDS, "kmin: 1000 cells"), "fabric.cell");
}

TEST(the_fast_ports_of_two_tiers_may_differ)
{
    assert_ok(load_with(TWO_SPEEDS, "kmin@400G: 500KB, kmin@leaf/400G: 300KB"));
    assert_marks(1, 400e9, 300e3, 6e6, 1);
    assert_marks(2, 400e9, 500e3, 6e6, 1);
    assert_refused(load_with(TWO_SPEEDS, "kmin@spine/100G: 300KB"), "spine/100Gbps");

    write_text(
        "spine.txt",
        "nv set qos roce\nnv set qos congestion-control default-global traffic-class 3 min-threshold 70000\n");
    static const char *const lists[] = {
        "from: [{file: " SAMPLES "nvue-commands.txt, tier: leaf}, {file: spine.txt, tier: spine}]",
        "from: [{file: spine.txt, tier: spine}, {file: " SAMPLES "nvue-commands.txt, tier: leaf}]",
        "from: [" SAMPLES "nvue-commands.txt, {file: spine.txt, tier: spine}]"};
    for (int i = 0; i < COUNT_OF(lists); i++) {
        assert_ok(load_with(TWO_SPEEDS, lists[i]));
        assert_marks(1, 400e9, 600e3, 3e6, 0.2);
        assert_marks(2, 400e9, 70e3, 1.5e6, 1);
    }
    assert_ok(load_with(TWO_SPEEDS, "from: " SAMPLES "switch-table.csv"));
    assert_marks(1, 100e9, 200e3, 1.5e6, 1);
    assert_marks(1, 400e9, 600e3, 2e6, 0.2);
    assert_marks(2, 400e9, 700e3, 3e6, 0.1);
}

TEST(pull_reads_what_push_wrote_and_writes_nothing)
{
    start_switches(NULL, 4, NULL);
    make_study(STAR_FABRIC FLOW_WORKLOAD);
    set_advice("{\"kmin\": 400000, \"pmax\": 0.25}");
    (void)output_of(PUSH " --apply --only leaf01");
    const char *writes = writes_received(4);
    (void)output_of("pull --inventory inventory.yaml --output today.csv");
    assert_string_equal(writes_received(4), writes);
    assert_refused(load_with("servers: 4, link: 100G", "from: today.csv"), "leaf02");

    (void)output_of(PUSH " --apply");
    (void)output_of("pull --inventory inventory.yaml --output today.csv");
    assert_ok(load_with("servers: 4, link: 100G", "from: today.csv"));
    assert_marks(1, 100e9, 400e3, 1.5e6, 0.25);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(both_forms_of_cumulus_say_the_same),
        WITH_PROGRAM(cumulus_prints_no_defaults_and_may_be_lossy),
        WITH_PROGRAM(an_eos_port_marks_by_its_profile_or_by_its_own_line),
        WITH_PROGRAM(cumulus_commands_come_to_what_the_switch_would_hold),
        WITH_PROGRAM(one_file_holds_one_switch),
        WITH_PROGRAM(eos_follows_its_maps_and_tells_of_ports_without_ecn),
        WITH_PROGRAM(a_threshold_may_be_written_in_cells),
        WITH_PROGRAM(the_fast_ports_of_two_tiers_may_differ),
        WITH_PROGRAM(pull_reads_what_push_wrote_and_writes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
