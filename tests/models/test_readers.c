#include "models/readers/catalog/catalog.h"
#include "models/readers/layers/pipedream.h"
#include "models/readers/layers/profile.h"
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

TEST(bad_flow_tables_are_refused_with_their_line)
{
    static const char *const cases[][2] = {
        {"", "found no header row"},
        {"src,dst\n1,0\n", "flows.csv:1: expected a column named 'bytes'"},
        {"src,dst,bytes\n", "no rows"},
        {"src,dst,bytes,afer\n1,0,5,\n", "did you mean 'after'?"},
        {"src,dst,bytes\n1,0,5\n1,9,5\n", "flows.csv:3: dst: node 9 is a switch"},
        {"src,dst,bytes\n1,1,5\n", "flows.csv:2: "},
        {"src,dst,bytes\n1,0,-5\n", "flows.csv:2: bytes: "},
        {"src,dst,bytes\n1,0,\"1,500\"\n", "could be a decimal or thousands"},
        {"src,dst,bytes\n1,0,5,6\n", "this row has 4 cells"},
        {"src,dst,bytes\n1,0,\"5\n", "never closed"},
        {"id,src,dst,bytes\na,1,0,5\na,2,0,5\n", "'a' is taken"},
        {"src,dst,bytes,after\n1,0,5,7\n", "no flow has the id '7'"},
        {"id,src,dst,bytes,after\na,1,0,5,b\nb,2,0,5,a\n", "a dependency cycle"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_text("flows.csv", cases[i][0]);
        assert_refused(load_text(STAR_FABRIC FLOW_WORKLOAD), cases[i][1]);
    }
    write_bytes("flows.csv",
                "\x7F"
                "ELF\0\0\1",
                7);
    assert_refused(load_text(STAR_FABRIC FLOW_WORKLOAD), "not a text file");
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
    assert_contains(loaded.noticed.notes.items[0].text,
                    "topology.txt:6: what follows the 2 declared links is ignored");
    assert_refused(load_topology("3 1 3\n2\n0 2 25Gbps 1us 0\n1 2 25Gbps 1us 0\n"),
                   "declares 3 links, and the file holds 2");
    assert_refused(load_topology("3 1 2\n2\n0 2 25Gbps 1us 0\n1 3 25Gbps 1us 0\n"),
                   "topology.txt:4: a link's second node");
    assert_refused(load_topology("4 2 2\n2 3\n0 2 25Gbps 1us 0\n1 3 25Gbps 1us 0\n"), "flows.csv:2: ");
}

static status read_layers(const char *text, layer_list *layers)
{
    const text_file file = {.path = "profile", text};
    *layers = (layer_list){0};
    return (format_of(&file) == &pipedream_format ? pipedream_read : layer_table_read)(
        &file, &(reading){.noticed.memory = &test_memory}, layers, &said);
}

#define NODE(name, kind, forward, size)                  \
    name " -- " kind " -- forward_compute_time=" forward \
         ", backward_compute_time=2.000, activation_size=[8.0; 4.0], parameter_size=" size "\n"

TEST(a_pipedream_graph_is_put_in_order_without_its_data_loading)
{
    const char *nodes = NODE("node10", "Linear(in=4, out=2)", "3.0", "40.000")
        NODE("node1", "Input", "99.0", "0.000") NODE("node9", "Conv2d(3, 64)", "1.5", "7168.000");
    layer_list layers;
    assert_ok(read_layers(formatted("%s\tnode9 -- node10\n\tnode1 -- node9\n", nodes), &layers));
    assert_int_equal(layers.count, 3);
    assert_exactly(layers.items[0].forward_s, 0);
    assert_exactly(layers.items[1].forward_s, 0.0015);
    assert_exactly(layers.items[2].gradient_bytes, 40);
    assert_refused(read_layers(formatted("%s\tnode9 -- node11\n", nodes), &layers),
                   "profile:4: no line describes the node 'node11'");
    assert_refused(read_layers(formatted("%s\tnode9 -- node10\n\tnode10 -- node9\n", nodes), &layers),
                   "back to itself");
}

TEST(a_layer_table_counts_four_bytes_for_a_parameter)
{
    layer_list layers;
    assert_ok(read_layers("name,parameters,forward_ms,backward_us\nfc,1000,2,500\n", &layers));
    assert_exactly(layers.items[0].gradient_bytes, 4000);
    assert_exactly(layers.items[0].forward_s, 0.002);
    assert_exactly(layers.items[0].backward_s, 0.0005);
    assert_refused(read_layers("parameters,bytes,forward_ms,backward_ms\n1,4,1,1\n", &layers),
                   "one of the columns");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(a_table_means_the_same_however_it_was_saved),
        WITH_JOBS(bad_flow_tables_are_refused_with_their_line),
        WITH_JOBS(a_topology_file_is_read_and_checked),
        WITH_JOBS(a_pipedream_graph_is_put_in_order_without_its_data_loading),
        WITH_JOBS(a_layer_table_counts_four_bytes_for_a_parameter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
