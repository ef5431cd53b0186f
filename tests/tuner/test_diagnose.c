/* diagnose and snapshot, as an operator runs them. */
#include "tests/support/practice.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define DIAGNOSE "diagnose before after"

/* ---- A made-up fabric: four hosts on a leaf with two uplinks, over 100 seconds ---- */

typedef struct {
    double bytes, marks, cnps_sent, cnps_handled, cnps_ignored, paused_us, pausing_us, host_marks, timeouts;
} host_counts;

typedef struct {
    double bytes, marks, drops, pauses_sent, pauses_received;
} port_counts;

typedef struct {
    host_counts hosts[4];
    port_counts ports[6]; /* Ethernet4 and Ethernet5 go up */
} fabric_counts;

static fabric_counts calm_fabric(void)
{
    fabric_counts calm;
    for (int h = 0; h < 4; h++)
        calm.hosts[h] = (host_counts){1e12 + 1e10 * h, .marks = 5000, .cnps_sent = 900, .cnps_handled = 900,
                                      .paused_us = 50};
    for (int p = 0; p < 6; p++)
        calm.ports[p] = (port_counts){1e12 + 1e10 * p, .marks = 3000, .pauses_sent = 10};
    return calm;
}

static const char *host_text(const host_counts *own, double base)
{
    return formatted(
        "$ ethtool -S eth0\nNIC statistics:\n tx_prio3_bytes: %.0f\n rx_prio3_pause: %.0f\n rx_prio3_pause_duration: %.0f\n"
        " tx_prio3_pause: %.0f\n tx_prio3_pause_duration: %.0f\n rx_prio3_marked: %.0f\n$ rdma statistic\n"
        "link mlx5_0/1 np_ecn_marked_roce_packets %.0f np_cnp_sent %.0f rp_cnp_handled %.0f rp_cnp_ignored %.0f "
        "local_ack_timeout_err %.0f\n",
        base + own->bytes, base + own->paused_us / 5, base + own->paused_us, base + own->pausing_us / 5,
        base + own->pausing_us, base + own->host_marks, base + own->marks, base + own->cnps_sent,
        base + own->cnps_handled, base + own->cnps_ignored, base + own->timeouts);
}

static const char *leaf_text(const port_counts *ports, double base)
{
    const char *queues = "Port TxQ Counter/bytes Drop/pkts EcnMarked/pkts\n", *pauses = "Port RxPfc TxPfc\n";
    for (int p = 0; p < 6; p++) {
        queues = formatted("%sEthernet%d UC3 %.0f %.0f %.0f\n", queues, p, base + ports[p].bytes,
                           base + ports[p].drops, base + ports[p].marks);
        pauses = formatted("%sEthernet%d %.0f %.0f\n", pauses, p, base + ports[p].pauses_received,
                           base + ports[p].pauses_sent);
    }
    return formatted("%s%s", queues, pauses);
}

static const char CABLING[] =
    "graph g {\n gpu0:eth0 -- leaf1:Ethernet0\n gpu1:eth0 -- leaf1:Ethernet1\n gpu2:eth0 -- leaf1:Ethernet2\n"
    " gpu3:eth0 -- leaf1:Ethernet3\n leaf1:Ethernet4 -- spine1:Ethernet0\n leaf1:Ethernet5 -- spine2:Ethernet0\n}\n";

static void write_snapshots(const fabric_counts *changes)
{
    const fabric_counts none = {0};
    for (int later = 0; later < 2; later++) {
        const char *folder = later ? "after" : "before";
        const fabric_counts *counted = later ? changes : &none;
        (void)mkdir(folder, 0700);
        write_text(formatted("%s/date.txt", folder), later ? "1740997000\n" : "1740996900\n");
        write_text(formatted("%s/leaf1.txt", folder), leaf_text(counted->ports, 7000));
        for (int h = 0; h < 4; h++)
            write_text(formatted("%s/gpu%d.txt", folder, h), host_text(&counted->hosts[h], 7000));
    }
    write_text("before/topology.dot", CABLING);
}

static const char *kinds_in(json_t *list)
{
    const char *kinds = "";
    for (size_t i = 0; i < json_array_size(list); i++)
        kinds = formatted("%s%s%s", kinds, i > 0 ? " " : "", text_at(json_array_get(list, i), "kind"));
    return kinds;
}

static json_t *assert_diagnosis(const char *verdict, const char *kinds)
{
    json_t *found = json_of(DIAGNOSE);
    assert_string_equal(kinds_in(at(found, "findings")), kinds);
    assert_string_equal(text_at(found, "verdict"), verdict);
    return found;
}

static json_t *assert_finds(const fabric_counts *changes, const char *verdict, const char *kinds,
                            const char *place)
{
    write_snapshots(changes);
    json_t *found = assert_diagnosis(verdict, kinds);
    assert_string_equal(text_at(found, "findings.0.places.0.name"), place);
    assert_contains(output_of(DIAGNOSE), place);
    return found;
}

static void write_pair(const char *before, const char *after)
{
    write_text("before", before);
    write_text("after", after);
}

/* ---- Symptoms ---- */

static json_t *row_of(json_t *found, const char *counter)
{
    json_t *rows = at(found, "model.rows");
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (strcmp(text_at(json_array_get(rows, i), "counter"), counter) == 0)
            return json_array_get(rows, i);
    fail_at(__FILE__, __LINE__, "no row of %s", counter);
}

TEST(a_healthy_fabric_is_told_so)
{
    const fabric_counts calm = calm_fabric();
    write_snapshots(&calm);
    json_t *found = assert_diagnosis("healthy", "");
    assert_false(json_is_true(at(found, "tuning_can_help")));
    assert_string_equal(kinds_in(at(found, "unjudged")), "");
    assert_int_equal(json_array_size(at(found, "notes")), 0);
    assert_exactly(number_at(found, "interval_s"), 100);
    assert_exactly(number_at(found, "hosts"), 4);
    assert_exactly(number_at(found, "counted.nics.cnps_sent"), 3600);
    assert_exactly(number_at(found, "counted.switches.marked_packets"), 18000);
    assert_string_equal(text_at(json_of("diagnose before/ before"), "verdict"), "idle");
}

TEST(a_broken_loop_of_marks_and_cnps_is_a_fault)
{
    fabric_counts counted = calm_fabric();
    counted.hosts[2].cnps_sent = 0;
    assert_finds(&counted, "faulty", "marks-without-cnps", "gpu2:mlx5_0");
    for (int h = 0; h < 4; h++)
        counted.hosts[h].marks = counted.hosts[h].cnps_sent = counted.hosts[h].cnps_handled = 0;
    assert_finds(&counted, "faulty", "marks-without-cnps", "all switches");

    counted = calm_fabric();
    counted.hosts[1].marks = 0;
    assert_finds(&counted, "faulty", "cnps-without-marks", "gpu1:mlx5_0");
    counted = calm_fabric();
    counted.hosts[3].cnps_ignored = 500;
    assert_finds(&counted, "faulty", "cnps-ignored", "gpu3:mlx5_0");
    counted = calm_fabric();
    for (int h = 0; h < 4; h++)
        counted.hosts[h].cnps_handled = 0;
    assert_finds(&counted, "faulty", "cnps-lost", "all NICs");
}

TEST(congestion_is_for_tuning)
{
    fabric_counts counted = calm_fabric();
    counted.ports[1].marks = 2e7;
    assert_true(json_is_true(
        at(assert_finds(&counted, "tunable", "heavy-marking", "leaf1:Ethernet1"), "tuning_can_help")));

    counted = calm_fabric();
    counted.hosts[0].paused_us = 8e6;
    assert_near(number_at(assert_finds(&counted, "tunable", "pause", "gpu0:eth0"),
                          "findings.0.places.0.paused_share"),
                0.08, 1e-9);

    counted = calm_fabric();
    counted.ports[2].pauses_sent = 1e6;
    for (int p = 0; p < 6; p++)
        counted.ports[p].marks = 0;
    assert_finds(&counted, "tunable", "pause-without-marks", "leaf1:Ethernet2");
}

TEST(uplinks_are_judged_only_with_cabling)
{
    fabric_counts counted = calm_fabric();
    counted.ports[4].bytes = 0.5e12;
    counted.ports[5].bytes = 1.5e12;
    assert_exactly(number_at(assert_finds(&counted, "tunable", "uneven-uplinks", "leaf1:Ethernet5"),
                             "findings.0.places.0.value"),
                   1.5);
    require(rename("before/topology.dot", "topology.dot") == 0);
    assert_string_equal(kinds_in(at(assert_diagnosis("healthy", ""), "unjudged")), "uplinks");

    write_text("after/leaf1-lldp.txt", "Port  Neighbor Device ID  Neighbor Port ID  TTL\n"
                                       "Et4   spine1.example.com  Ethernet1         120\n"
                                       "Et5   spine2.example.com  Ethernet1         120\n");
    assert_diagnosis("tunable", "uneven-uplinks");
    require(unlink("after/leaf1-lldp.txt") == 0);

    write_text("job.yaml",
               "fabric: {file: topology.dot, link: 100G}\nworkload: {collective: all-reduce, sizes: 1MB}\n");
    assert_string_equal(kinds_in(at(json_of(DIAGNOSE " --scenario job.yaml"), "findings")), "uneven-uplinks");
    replace_text("topology.dot", "spine2:Ethernet0", "spine2:Ethernet0 [speed=\"300G\"]");
    json_t *found = json_of(DIAGNOSE " --scenario job.yaml");
    assert_string_equal(kinds_in(at(found, "findings")), "");
    assert_exactly(number_at(found, "model.named_devices"), 5);
    assert_contains(output_of(DIAGNOSE " --scenario job.yaml"), "leaves");
    assert_string_equal(text_at(row_of(found, "marked_packets"), "at"), "leaves");
}

TEST(one_host_stands_out)
{
    fabric_counts counted = calm_fabric();
    counted.hosts[1].bytes /= 2;
    assert_finds(&counted, "faulty", "slow-host", "gpu1:eth0");
    counted = calm_fabric();
    counted.hosts[1].host_marks = 1e6;
    assert_finds(&counted, "faulty", "host-marks", "gpu1:eth0");

    counted = calm_fabric();
    counted.hosts[3].pausing_us = 3e7;
    counted.ports[0].pauses_sent = 1e6;
    assert_true(json_is_true(
        at(assert_finds(&counted, "faulty", "pausing-host pause", "gpu3:eth0"), "tuning_can_help")));

    counted = calm_fabric();
    counted.ports[3].pauses_received = 1e6;
    assert_string_equal(text_at(assert_finds(&counted, "faulty", "pausing-host", "leaf1:Ethernet3"),
                                "findings.0.places.0.peer"),
                        "gpu3");
    counted = calm_fabric();
    counted.ports[4].pauses_received = 1e6;
    assert_finds(&counted, "tunable", "pause", "leaf1:Ethernet4");
}

TEST(without_cabling_only_a_lone_paused_port_is_blamed_on_a_host)
{
    write_text("before", "leaf1#\nPort RxPfc TxPfc\nEt1 0 0\nEt2 0 0\nspine1#\nPort RxPfc TxPfc\nEt1 0 0\n");
    static const char *const cases[][4] = {{"0", "0", "faulty", "pausing-host"},
                                           {"80000", "0", "tunable", "pause"},
                                           {"0", "90000", "tunable", "pause"}};
    for (int c = 0; c < COUNT_OF(cases); c++) {
        write_text(
            "after",
            formatted(
                "leaf1#\nPort RxPfc TxPfc\nEt1 90000 0\nEt2 %s 0\nspine1#\nPort RxPfc TxPfc\nEt1 0 %s\n",
                cases[c][0], cases[c][1]));
        assert_string_equal(text_at(assert_diagnosis(cases[c][2], cases[c][3]), "findings.0.places.0.name"),
                            c < 2 ? "leaf1:Ethernet1" : "spine1:Ethernet1");
    }
}

TEST(any_drop_on_the_lossless_queue_is_a_fault)
{
    fabric_counts counted = calm_fabric();
    counted.ports[0].drops = 1;
    counted.ports[5].drops = 40;
    counted.hosts[0].timeouts = 40;
    assert_exactly(number_at(assert_finds(&counted, "faulty", "drops retransmissions", "leaf1:Ethernet5"),
                             "findings.0.place_count"),
                   2);
}

TEST(what_is_absent_is_not_zero)
{
    write_pair("Port Tx PFC2 PFC3\nEthernet0 0 0\nPort TxQ EcnMarked/pkts\nEthernet0 UC3 N/A\n",
               "Port Tx PFC2 PFC3\nEthernet0 0 900,000\nPort TxQ EcnMarked/pkts\nEthernet0 UC3 N/A\n");
    json_t *found = assert_diagnosis("tunable", "pause");
    assert_true(json_is_null(at(found, "counted.switches.marked_packets")));
    assert_string_equal(kinds_in(at(found, "unjudged")), "drops marks cnps traffic hosts uplinks time");

    write_pair("np_ecn_marked_roce_packets:0\nnp_cnp_sent:0\n", "np_ecn_marked_roce_packets:5000\n");
    assert_int_equal(json_array_size(at(assert_diagnosis("healthy", ""), "notes")), 1);
    write_pair("tx_prio3_bytes: 0\n", "tx_prio3_bytes: 5000000000\n");
    assert_diagnosis("unknown", "");
}

TEST(traffic_on_another_queue_is_pointed_out)
{
    write_pair("tx_prio3_bytes: 0\ntx_prio5_bytes: 0\nrx_prio5_pause: 0\n",
               "tx_prio3_bytes: 0\ntx_prio5_bytes: 5000000000\nrx_prio5_pause: 80000\n");
    assert_contains(text_at(assert_diagnosis("idle", ""), "text"), "--queue 5");
    assert_string_equal(kinds_in(at(json_of(DIAGNOSE " --queue 5"), "findings")), "pause");
}

/* ---- Counters that fall ---- */

TEST(a_wrap_is_counted_across)
{
    write_pair("out_of_sequence:4294967290\nnp_cnp_sent:18446744073709551610\nrp_cnp_handled:5\n",
               "out_of_sequence:1\nnp_cnp_sent:4\nrp_cnp_handled:9\n");
    json_t *found = assert_diagnosis("healthy", "");
    assert_exactly(number_at(found, "counted.nics.out_of_sequence"), 7);
    assert_exactly(number_at(found, "counted.nics.cnps_sent"), 10);
    assert_exactly(number_at(found, "wrapped_counters"), 2);
    assert_exactly(number_at(found, "cleared_counters"), 0);
}

TEST(a_clearing_is_no_wrap_and_no_slow_host)
{
    fabric_counts counted = calm_fabric();
    write_snapshots(&counted);
    write_text("before/gpu1.txt", host_text(&(host_counts){9e12, .marks = 1e6, .timeouts = 4.2e9}, 7000));
    counted.hosts[1].bytes /= 2;
    write_text("after/gpu1.txt", host_text(&counted.hosts[1], 0));
    json_t *found = assert_diagnosis("healthy", "");
    assert_exactly(number_at(found, "wrapped_counters"), 0);
    assert_exactly(number_at(found, "cleared_counters"), 11);
    assert_exactly(number_at(found, "counted.nics.marked_arrivals"), 20000);

    counted = calm_fabric();
    counted.ports[4].bytes /= 10;
    write_snapshots(&counted);
    write_text("after/leaf1.txt", formatted("Last cached time was 2025-03-03 10:15:40\n%s",
                                            read_whole("after/leaf1.txt", NULL)));
    assert_contains(text_at(assert_diagnosis("healthy", ""), "notes.0.text"), "leaf1");
}

TEST(snapshots_that_do_not_belong_together_are_refused)
{
    const fabric_counts calm = calm_fabric();
    write_snapshots(&calm);
    assert_exits("diagnose after before", 2, "BEFORE AFTER");
    require(unlink("before/date.txt") == 0 && unlink("after/date.txt") == 0);
    assert_exits("diagnose after before", 2, "BEFORE AFTER");
    assert_exits("diagnose before/gpu0.txt after/leaf1.txt", 2, "eth0", "Ethernet0");
    assert_exits("diagnose before/topology.dot after", 2, "topology.dot");
    assert_exits("diagnose before nowhere", 2, "nowhere");
    assert_exits("diagnose before after after", 2, " 3");
    assert_exits("diagnose before", 2, "AFTER");
    assert_exits("init before/gpu0.txt", 2, "diagnose");

    require(truncate("after/gpu0.txt", 300 << 20) == 0);
    assert_exits(DIAGNOSE, 2, "256 MiB");
    require(symlink(".", "before/again") == 0);
    assert_exits(DIAGNOSE, 2, "before/again", " 8 ");
}

/* ---- Beside the model ---- */

/* What the hosts of the loaded scenario would count in 1,000 runs on packets. */
static void write_simulated_hosts(const char *changes)
{
    const settings values = changed_settings(changes);
    const sim_network *network = &loaded.net.network;
    const sim_port_counters *ports;
    evaluation outcome;
    const char *before = "1740996900\n";
    assert_ok(evaluate_ports(&loaded, loaded.jobs, &values, &(run_options){&sim_packet_engine, .seed = 2},
                             &test_memory, &outcome, &ports, &said));
    const char *after = formatted("%.3f\n", 1740996900 + 1e3 * (double)outcome.span_ps / PS_PER_S);
    for (int h = 0; h < loaded.net.host_count; h++) {
        const int port = network->exits[network->nodes[loaded.net.hosts[h]].first_exit];
        const sim_port_counters *out = &ports[port], *in = &ports[sim_reverse(port)];
        const host_counts own = {1e3 * out->wire_bytes, 1e3 * in->signals[SIM_MARKED_ARRIVALS],
                                 1e3 * in->signals[SIM_CNPS_SENT], 1e3 * out->signals[SIM_CNPS_HANDLED],
                                 .paused_us = 1e3 * out->paused_ps / PS_PER_US};
        before = formatted("%s### gpu%d\n%s", before, h, host_text(&(host_counts){0}, 0));
        after = formatted("%s### gpu%d\n%s", after, h, host_text(&own, 0));
    }
    write_pair(before, after);
}

TEST(the_model_is_off_only_where_the_fabric_differs_from_it)
{
    write_incast(8, "20MB");
    for (int has_names = 0; has_names < 2; has_names++) {
        assert_ok(
            load_text(formatted("fabric: {servers: 9, link: 100Gbps, switch_buffer: 4MB%s}\n" FLOW_WORKLOAD,
                                has_names ? ", server_names: 'gpu[0-8]'" : "")));
        write_simulated_hosts("");
        json_t *found = json_of(DIAGNOSE " --scenario scenario.yaml");
        assert_true(json_is_true(at(found, "model.agrees")));
        assert_exactly(number_at(found, "model.named_devices"), 9 * has_names);
        json_t *cnps = row_of(found, "cnps_sent");
        assert_near(number_at(cnps, "simulated"), number_at(cnps, "measured"), 0.2);

        write_simulated_hosts("kmin=3900KB kmax=4000KB");
        found = json_of(DIAGNOSE " --scenario scenario.yaml");
        assert_string_equal(kinds_in(at(found, "findings")), "pause-without-marks");
        assert_string_equal(text_at(row_of(found, "marked_arrivals"), "fit"), "too-high");
        assert_string_equal(text_at(row_of(found, "paused_us"), "fit"), "too-low");
        assert_string_equal(text_member(row_of(found, "marked_arrivals"), "worst"), has_names ? "gpu0" : "");
        assert_shows(output_of(DIAGNOSE " --scenario scenario.yaml"),
                     text_at(row_of(found, "paused_us"), "advice"));
        assert_true(
            json_is_true(at(json_of(DIAGNOSE " --scenario scenario.yaml --set kmin=3900KB --set kmax=4000KB"),
                            "model.agrees")));
    }
}

/* ---- From an inventory ---- */

static void start_counter_switches(void)
{
    require(setenv("PRACTICE_PASSWORD", PASSWORD, 1) == 0);
    const child server = start_process(
        WORDS("python3", "-B", formatted("%s/tests/support/counter_switches.py", SOURCE_FOLDER)), 0);
    for (; !file_exists("inventory.yaml"); pause_briefly())
        if (!is_running(server))
            fail_at(__FILE__, __LINE__, "the switches stopped: %s", wait_for(server).err);
}

TEST(switches_are_only_read_and_one_that_fails_spoils_no_other)
{
    start_counter_switches();
    const finished first = rocetune("snapshot --inventory inventory.yaml --output before");
    assert_int_equal(first.exit_code, 0);
    assert_contains(first.err, "show interfaces counters queue");
    assert_int_equal(rocetune("snapshot --inventory inventory.yaml --output after").exit_code, 0);
    json_t *found = assert_diagnosis("tunable", "heavy-marking");
    assert_exactly(number_at(found, "findings.0.place_count"), 3);
    assert_exactly(number_at(found, "counted.switches.marked_packets"), 150000);
    assert_exactly(number_at(found, "counted.switches.pauses_sent"), 9);
    assert_true(number_at(found, "interval_s") > 0);
    assert_contains(output_of(DIAGNOSE), "roce-leaf1:swp1");
    assert_string_equal(
        shell("grep -v -e '^GET ' -e '^POST /command-api .*\"enable\", *\"show [^\"]*\"]' requests.log").out,
        "");
    assert_null(strstr(read_whole("after", NULL), PASSWORD));

    write_text("spine1.fault", "401");
    write_text("leaf2.fault", "200");
    const finished partial = rocetune("snapshot --inventory inventory.yaml --output after");
    assert_int_equal(partial.exit_code, 1);
    assert_contains(partial.err, "spine1");
    assert_contains(partial.err, "leaf2");
    assert_exactly(number_at(json_of(DIAGNOSE), "switches"), 1);
    assert_int_equal(rocetune("snapshot --inventory inventory.yaml --only spine1 --output none").exit_code,
                     1);
    assert_false(file_exists("none"));
    assert_exits("snapshot --inventory inventory.yaml --output inventory.yaml", 2, "inventory.yaml");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(a_healthy_fabric_is_told_so),
        WITH_PROGRAM(a_broken_loop_of_marks_and_cnps_is_a_fault),
        WITH_PROGRAM(congestion_is_for_tuning),
        WITH_PROGRAM(uplinks_are_judged_only_with_cabling),
        WITH_PROGRAM(one_host_stands_out),
        WITH_PROGRAM(without_cabling_only_a_lone_paused_port_is_blamed_on_a_host),
        WITH_PROGRAM(any_drop_on_the_lossless_queue_is_a_fault),
        WITH_PROGRAM(what_is_absent_is_not_zero),
        WITH_PROGRAM(traffic_on_another_queue_is_pointed_out),
        WITH_PROGRAM(a_wrap_is_counted_across),
        WITH_PROGRAM(a_clearing_is_no_wrap_and_no_slow_host),
        WITH_PROGRAM(snapshots_that_do_not_belong_together_are_refused),
        WITH_PROGRAM(the_model_is_off_only_where_the_fabric_differs_from_it),
        WITH_PROGRAM(switches_are_only_read_and_one_that_fails_spoils_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
