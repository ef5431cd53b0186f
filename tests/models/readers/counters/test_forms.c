/* The readers of NICs' and switches' counters. */
#include "models/readers/counters/counters.h"
#include "tests/support/scratch.h"

static snapshot taken;
static warnings noticed;

static status try_text(const char *name, const char *text)
{
    noticed = (warnings){.memory = &test_memory};
    taken = (snapshot){&noticed, .queue = 3};
    TRY(counters_read(&(text_file){.path = "input", .text = text}, name, &taken, &said));
    return counters_settle(&taken, &said);
}

static void read_sample(const char *name)
{
    assert_ok(try_text("", read_whole(formatted(SOURCE_FOLDER "/tests/samples/%s", name), NULL)));
}

/* -1 if there is none. */
static double value_of(const char *device, const char *port, counter_id id)
{
    for (const counter_reading *each = taken.readings.items; each < LIST_END(&taken.readings); each++)
        if (strcmp(each->device, device) == 0 && strcmp(each->port, port) == 0 && each->id == id &&
            (each->queue == ANY_QUEUE || each->queue == taken.queue))
            return (double)each->value;
    return -1;
}

#define assert_counter(device, port, id, value) assert_exactly(value_of(device, port, COUNTER_##id), value)

TEST(nics_are_read_under_prefixes_banners_prompts_and_headings)
{
    read_sample("counters-nics.txt");
    assert_counter("head", "", CLOCK_MS, 1740996900e3);
    assert_counter("gpu1", "eth2", SENT_BYTES, 1e6);
    assert_counter("gpu1", "eth2", PAUSES_RECEIVED, 12);
    assert_counter("gpu1", "eth2", PAUSED_US, 340);
    assert_counter("gpu1", "eth2", PAUSES_SENT, -1);
    assert_counter("gpu2", "eth2", PAUSES_RECEIVED, 30);
    assert_counter("gpu1", "mlx5_2", CNPS_SENT, 100);
    assert_counter("gpu2", "mlx5_2", CNPS_HANDLED, 90);
    assert_counter("gpu3", "mlx5_2", SENT_BYTES, 1000);
    assert_counter("gpu3", "mlx5_2", MARKED_ARRIVALS, 41);
    assert_counter("gpu4", "mlx5_0", CNPS_IGNORED, 2);
}

TEST(sonic_tables_give_the_unicast_roce_queue)
{
    read_sample("counters-sonic.txt");
    assert_counter("leaf1", "Ethernet0", PAUSES_RECEIVED, 12406);
    assert_counter("leaf1", "Ethernet8", PAUSES_RECEIVED, -1);
    assert_counter("leaf1", "Ethernet8", PAUSES_SENT, 70);
    assert_counter("leaf1", "Ethernet0", SENT_BYTES, 37273600);
    assert_counter("leaf1", "Ethernet0", EGRESS_DROPS, 1);
    assert_counter("leaf1", "Ethernet0", WRED_DROPS, -1);
    assert_counter("leaf1", "Ethernet0", MARKED_PACKETS, 2150);
    assert_counter("leaf1", "Ethernet0", PORT_SENT_PACKETS, 9160);
    assert_counter("leaf1", "Ethernet0", PORT_DROPS, 60);
    assert_counter("leaf1", "Ethernet0", LINK_ERRORS, 3);
    assert_counter("leaf1", "", CLEARED_AT_MS, 1740816000250);
}

TEST(cumulus_leaves_are_told_apart_by_their_branches)
{
    read_sample("counters-cumulus.txt");
    assert_counter("leaf2", "swp1", INGRESS_DROPS, 1);
    assert_counter("leaf2", "swp1", EGRESS_DROPS, 2);
    assert_counter("leaf2", "swp1", PAUSES_RECEIVED, 4);
    assert_counter("leaf2", "swp1", PAUSES_SENT, 300);
    assert_counter("leaf2", "swp1", MARKED_PACKETS, 48211);
    assert_counter("leaf2", "swp1", SENT_BYTES, 2.5 * (1 << 30));
    assert_counter("leaf2", "swp2", SENT_BYTES, 2 << 20);
    assert_counter("leaf2", "swp2", EGRESS_DROPS, 0);
    assert_counter("leaf2", "swp2", WRED_DROPS, 6);
    assert_counter("leaf2", "swp2", PAUSING_US, 60);
    assert_counter("leaf2", "swp2", MARKED_PACKETS, 9);
}

TEST(eos_tables_and_json_name_the_same_ports)
{
    read_sample("counters-eos.txt");
    assert_counter("spine1", "Ethernet1/1", PAUSES_RECEIVED, 310);
    assert_counter("spine1", "Ethernet2/1", PAUSES_SENT, 77);
    assert_counter("spine1", "Ethernet1/1", PORT_SENT_BYTES, 819200);
    assert_counter("spine1", "Ethernet1/1", MARKED_PACKETS, 5120);
    assert_counter("spine1", "Ethernet1/1", SENT_PACKETS, 190);
    assert_counter("spine1", "Ethernet1/1", EGRESS_DROPS, 3);
}

TEST(every_vendors_json_is_read)
{
    read_sample("counters-json.txt");
    assert_counter("gpu1", "mlx5_0", CNPS_HANDLED, 13);
    assert_counter("leaf1", "Ethernet0", SENT_PACKETS, 1000);
    assert_counter("leaf1", "Ethernet0", EGRESS_DROPS, -1);
    assert_counter("leaf1", "", CLOCK_MS, 1740996900500);
    assert_counter("leaf2", "swp1", PAUSES_SENT, 6);
    assert_counter("leaf3", "Eth1/1", MARKED_PACKETS, 4000);
    assert_counter("leaf3", "Eth1/1", EGRESS_DROPS, -1);
    assert_counter("leaf3", "Eth1/1", PAUSES_RECEIVED, 50);
    assert_counter("spine1", "Ethernet1/1", PAUSES_RECEIVED, 600);

    assert_ok(try_text("", "a1: [{\"ifname\": \"mlx5_0\",\nb1: [{\"ifname\": \"mlx5_0\", \"port\": 2,\n"
                           "a1:   \"np_cnp_sent\": 1}]\nb1:   \"np_cnp_sent\": 2}]\n"));
    assert_counter("a1", "mlx5_0", CNPS_SENT, 1);
    assert_counter("b1", "mlx5_0/2", CNPS_SENT, 2);
}

TEST(both_exporters_are_read)
{
    read_sample("counters.prom");
    assert_counter("", "mlx5_0", CNPS_SENT, 1.2e6);
    assert_counter("", "mlx5_0", CNPS_HANDLED, -1);
    assert_counter("", "mlx5_0", SLOW_RESTART_CNPS, -1);
    assert_counter("", "mlx5_0", SENT_BYTES, 4e9);
    assert_counter("", "eth0", PAUSES_RECEIVED, 12);
    assert_counter("", "eth0", PAUSING_US, 250);
    assert_counter("", "", CLOCK_MS, 1740996900e3);
    assert_counter("gpu2", "mlx5_0", CNPS_SENT, 500);
    assert_counter("gpu2", "mlx5_0", PAUSES_RECEIVED, 30);
    assert_counter("gpu2", "", CLOCK_MS, 1740996900e3);
}

TEST(a_file_or_the_lines_before_name_the_device_and_port)
{
    static const char *const cases[][4] = {
        {"gpu1.txt", "", "gpu1", ""},
        {"hosts/gpu-a-01/ethtool-ens1f0np0.txt", "", "gpu-a-01", "ens1f0np0"},
        {"gpu1_mlx5_3_hw_counters.log.gz", "", "gpu1", "mlx5_3"},
        {"10.0.0.7.before.txt", "", "10.0.0.7", ""},
        {"x.txt", "(venv) me@head:~/run$ ssh -p 22 root@gpu5 ethtool -S data0\n", "gpu5", "data0"},
        {"x.txt", "gpu6 | CHANGED | rc=0 >>\n", "gpu6", ""},
        {"x.txt", "----------------\ngpu7\n----------------\n", "gpu7", ""},
        {"x.txt", "==> gpu8-eth1.txt <==\n", "gpu8", "eth1"},
        {"gpu9.txt", "# taken during the run of 3 March\n=== eth4 ===\n", "gpu9", "eth4"},
        {"gpu9.txt", "eth5:\n", "gpu9", "eth5"},
        {"", "root@gpu1:~# cd /sys/class/infiniband/mlx5_4/ports/1/hw_counters; grep . *\n", "gpu1",
         "mlx5_4"},
        {"", "root@gpu1:/sys/class/infiniband/mlx5_5/ports/1/hw_counters# grep . *\n", "gpu1", "mlx5_5"}};
    for (int c = 0; c < COUNT_OF(cases); c++) {
        assert_ok(try_text(cases[c][0], formatted("%snp_cnp_sent: 5\n", cases[c][1])));
        assert_int_equal(taken.readings.count, 1);
        assert_string_equal(taken.readings.items->device, cases[c][2]);
        assert_string_equal(taken.readings.items->port, cases[c][3]);
    }
    assert_ok(try_text("gpu1/mlx5_0/ports/2/hw_counters/np_cnp_sent", "8\n"));
    assert_counter("gpu1", "mlx5_0/2", CNPS_SENT, 8);
    assert_ok(try_text("gpu1/hw_counters/np_cnp_sent", "8\n"));
    assert_counter("gpu1", "", CNPS_SENT, 8);
}

TEST(outputs_of_a_loop_are_numbered_unless_it_names_them)
{
    assert_ok(try_text("gpu1",
                       "$ for i in eth0 eth1; do ethtool -S $i; done\n"
                       "NIC statistics:\n  rx_prio3_pause: 1\nNIC statistics:\n  rx_prio3_pause: 2\n"));
    assert_counter("gpu1", "#1", PAUSES_RECEIVED, 1);
    assert_counter("gpu1", "#2", PAUSES_RECEIVED, 2);

    assert_ok(try_text(
        "hosts.txt",
        "gpu1: link mlx5_0/1 np_cnp_sent 4\ngpu1: eth0\ngpu1: NIC statistics:\n"
        "gpu1:   rx_prio3_pause: 1\ngpu1: eth1\ngpu1: NIC statistics:\ngpu1:   rx_prio3_pause: 2\n"));
    assert_counter("gpu1", "eth0", PAUSES_RECEIVED, 1);
    assert_counter("gpu1", "eth1", PAUSES_RECEIVED, 2);
}

TEST(one_output_is_not_taken_for_another)
{
    assert_ok(try_text("", "mlx5_0/ports/1/hw_counters/np_cnp_sent:12\nlink mlx5_0/1 np_cnp_sent 10\n"));
    assert_counter("", "mlx5_0", CNPS_SENT, 10);
    assert_ok(try_text(
        "",
        "Port RxPfc TxPfc\n---- ----- -----\nEt1 1 2\n\nLocalPort Peer TTL\n--------- ---- ---\nEt1 7 120\n"));
    assert_counter("", "Ethernet1", PAUSES_SENT, 2);
    assert_ok(try_text("", "rx_packets: 1740996900\n"));
    assert_int_equal(taken.readings.count, 0);
    assert_ok(try_text("gpu1/rx_write_requests", "1740996900\n"));
    assert_int_equal(taken.readings.count, 0);
}

TEST(dates_are_read_as_date_prints_them)
{
    static const char *const dates[] = {"1740996900",
                                        "1740996900.000",
                                        "2025-03-03T11:15:00+01:00",
                                        "2025-03-03 10:15:00",
                                        "2025-03-03T10:15:00Z",
                                        "Mon Mar  3 10:15:00 CET 2025",
                                        "Mon Mar  3 10:15:00 AM UTC 2025",
                                        "Mon 03 Mar 2025 10:15:00 AM UTC",
                                        "Mon, 03 Mar 2025 10:15:00 +0000"};
    for (int d = 0; d < COUNT_OF(dates); d++) {
        assert_ok(try_text("", dates[d]));
        assert_counter("", "", CLOCK_MS, 1740996900e3);
    }
    assert_ok(try_text("", "2025-03-03 10:15:00 the job has started on all hosts\n"));
    assert_int_equal(taken.readings.count, 0);
}

TEST(what_could_be_misread_is_refused_with_its_line)
{
    static const char *const cases[][3] = {
        {"\nnp_cnp_sent: 1.234\n", "input:2: ", "'1.234'"},
        {"np_cnp_sent: 12,34\n", "input:1: ", "'12,34'"},
        {"np_cnp_sent: 1 234\n", "input:1: ", "np_cnp_sent"},
        {"np_cnp_sent: -4\n", "input:1: ", "'-4'"},
        {"np_cnp_sent: 18446744073709551616\n", "input:1: ", "'18446744073709551616'"},
        {"link mlx5_0/1 np_cnp_sent\n", "input:1: ", "np_cnp_sent"},
        {"np_cnp_sent:1\nnp_cnp_sent:2\n", "input:2: ", "input:1"},
        {"Port TxQ Counter/pkts Drop/pkts\nEthernet0 UC3 5\n", "input:2: ", "3 cells"},
        {"a1: x\na1: {\"Ethernet0\": {\"TX_OK\": \n", "input:2: ", "JSON"},
        {"rdma_np_cnp_sent_total{device=\"mlx5_0} 4\n", "input:1: ", "rdma_np_cnp_sent_total"},
        {"rdma_np_cnp_sent_total 4x\n", "input:1: ", "'4x'"},
        {"gpu[1-99999999]: np_cnp_sent:1\n", "input:1: ", "524288"}};
    for (int c = 0; c < COUNT_OF(cases); c++)
        assert_refused(try_text("", cases[c][0]), cases[c][1], cases[c][2]);
    assert_refused(try_text("", formatted("link mlx5_0/1 %9000s np_cnp_sent 1\n", "")), "8191 bytes");
    assert_refused(try_text("", formatted("%0200d: np_cnp_sent:1\n", 1)), "127 bytes");
    assert_ok(try_text("", "np_cnp_sent: 18446744073709551615\nnp_cnp_sent: 18446744073709551615\n"));
    assert_true(taken.readings.count == 1 && taken.readings.items->value == UINT64_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(nics_are_read_under_prefixes_banners_prompts_and_headings),
        IN_SCRATCH(sonic_tables_give_the_unicast_roce_queue),
        IN_SCRATCH(cumulus_leaves_are_told_apart_by_their_branches),
        IN_SCRATCH(eos_tables_and_json_name_the_same_ports),
        IN_SCRATCH(every_vendors_json_is_read),
        IN_SCRATCH(both_exporters_are_read),
        IN_SCRATCH(a_file_or_the_lines_before_name_the_device_and_port),
        IN_SCRATCH(outputs_of_a_loop_are_numbered_unless_it_names_them),
        IN_SCRATCH(one_output_is_not_taken_for_another),
        IN_SCRATCH(dates_are_read_as_date_prints_them),
        IN_SCRATCH(what_could_be_misread_is_refused_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
