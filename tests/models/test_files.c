#include "tests/support/jobs.h"

static double time_of_flows(void)
{
    assert_ok(load_text(STAR_FABRIC FLOW_WORKLOAD));
    return time_us(run_seeds(&sim_fluid_engine, 1, ""));
}

TEST(a_table_means_the_same_however_it_was_saved)
{
    static const char *const variants[] = {
        "src,dst,bytes,delay_us\r\n1,0,2000000,1.5\r\n2,0,3000000,0\r\n",
        "\xEF\xBB\xBFsrc,dst,bytes,delay_us\n1,0,2MB,1.5\n\n# a remark\n2,0,3 MB,",
        "My flows\nSRC;Dst;Bytes;Delay us\n1;0;2000000;1,5\n2;0;3000000;0\n;;;\n",
        "id,src,dst,bytes,delay_us\na,1,0,\"2,000,000\",1.5\nb,2,0,3 000 000,0\nTotal,3,0,5000000,1.5\n",
        "delay_us\tbytes\tdst\tsrc\n1.5\t2000000\t0\t1\n0\t3000000\t0\t2\n",
        "\"src\", \"dst\", \"bytes\", \"delay_us\"\r\"1\", 0, 2e6, 1.5\r2, 0, 3e6, 0\r",
    };
    const char *plain = "src,dst,bytes,delay_us\n1,0,2000000,1.5\n2,0,3000000,0\n";
    write_text("flows.csv", plain);
    const double expected_us = time_of_flows();
    for (int i = 0; i < COUNT_OF(variants); i++) {
        write_text("flows.csv", variants[i]);
        assert_exactly(time_of_flows(), expected_us);
    }
    char utf16[128] = "\xFF\xFE";
    for (size_t i = 0; plain[i]; i++)
        utf16[2 + 2 * i] = plain[i];
    write_bytes("flows.csv", utf16, 2 + 2 * strlen(plain));
    assert_exactly(time_of_flows(), expected_us);
}

static status load_topology(const char *text)
{
    write_incast(1, "1MB");
    write_text("topology.txt", text);
    return load_text("fabric: {file: topology.txt}\n" FLOW_WORKLOAD);
}

TEST(a_topology_file_is_read_and_checked)
{
    assert_ok(load_topology("3 1 2\n2\n0 2 25Gbps 0.001ms 0\n1 2 25Gbps 1000ns 0\n\nSome prose.\n"));
    assert_exactly(loaded.net.network.host_speed_bps, 25e9);
    assert_int_equal(loaded.net.network.ports[0].delay_ps, PS_PER_US);
    assert_contains(loaded.noticed.notes.items[0].text, "topology.txt:6: ");
    assert_refused(load_topology("3 1 3\n2\n0 2 25Gbps 1us 0\n1 2 25Gbps 1us 0\n"),
                   "topology.txt:4: ", "3 links");
    assert_refused(load_topology("3 1 2\n2\n0 2 25Gbps 1us 0\n1 3 25Gbps 1us 0\n"),
                   "topology.txt:4: ", "'3'");
    assert_refused(load_topology("4 2 2\n2 3\n0 2 25Gbps 1us 0\n1 3 25Gbps 1us 0\n"), "flows.csv:2: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(a_table_means_the_same_however_it_was_saved),
        WITH_JOBS(a_topology_file_is_read_and_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
