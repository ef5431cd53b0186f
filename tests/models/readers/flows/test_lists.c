#include "models/readers/flows/flow_sizes.h"
#include "models/readers/flows/flow_table.h"
#include "models/readers/flows/ns3_flows.h"
#include "tests/support/fabrics.h"
#include "tests/support/readings.h"

static job work;

/* From flows.csv, for nine hosts on one switch. */
static status read_flows(void)
{
    file_set files = {0};
    text_file file;
    work = (job){0};
    status code = files_read(&files, NULL, "flows.csv", &file, &said);
    if (code == STATUS_OK)
        code = flow_table_read(&file, fabric_of((clos_shape){.servers = 9}), &test_memory,
                               &new_reading()->noticed, &work, &said);
    files_release(&files);
    return code;
}

TEST(each_row_is_a_connection)
{
    write_text("flows.csv", "src,dst,bytes\n1,0,2MB\n1,5,3MB\n");
    assert_ok(read_flows());
    require(work.demands.count == 2);
    assert_int_equal(work.demands.items[1].target, 5);
    assert_exactly(work.run_bytes, 5e6);
}

TEST(bad_flow_tables_are_refused_with_their_line)
{
    static const char *const cases[][3] = {
        {"", "flows.csv:1: ", "header"},
        {"src,dst\n1,0\n", "flows.csv:1: ", "'bytes'"},
        {"src,dst,bytes\n", "flows.csv:1: ", "rows"},
        {"src,dst,bytes,afer\n1,0,5,\n", "flows.csv:1: ", "'after'"},
        {"src,dst,bytes\n1,0,5\n1,9,5\n", "flows.csv:3: dst", "node 9"},
        {"src,dst,bytes\n1,1,5\n", "flows.csv:2: ", "host 1"},
        {"src,dst,bytes\n1,0,-5\n", "flows.csv:2: bytes", "'-5'"},
        {"src,dst,bytes\n1,0,\"1,500\"\n", "flows.csv:2: bytes", "'1,500'"},
        {"src,dst,bytes\n1,0,5,6\n", "flows.csv:2: ", "4 cells"},
        {"src,dst,bytes\n1,0,\"5\n", "flows.csv:2: ", "quote"},
        {"id,src,dst,bytes\na,1,0,5\na,2,0,5\n", "flows.csv:3: id", "'a'"},
        {"src,dst,bytes,after\n1,0,5,7\n", "flows.csv:2: after", "'7'"},
        {"id,src,dst,bytes,after\na,1,0,5,b\nb,2,0,5,a\n", "flows.csv:3: after", "cycle"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_text("flows.csv", cases[i][0]);
        assert_refused(read_flows(), cases[i][1], cases[i][2]);
    }
    write_bytes("flows.csv",
                "\x7F"
                "ELF\0\0\1",
                7);
    assert_refused(read_flows(), "flows.csv", "UTF-8");
}

TEST(an_ns3_list_ends_at_its_count_and_starts_with_its_first_flow)
{
    ns3_flow_list list = {0};
    assert_ok(ns3_flows_read(sample_file("ns3-flows.txt"), new_reading(), &list, &said));
    require(list.speaks == DIALECT_HPCC && list.flows.count == 2);
    assert_exactly(list.flows.items[1].size, 5e6);
    assert_near(list.flows.items[1].start_s, 100e-6, 1e-9);
}

TEST(a_distribution_may_be_in_percent)
{
    size_distribution sizes = {0};
    assert_ok(flow_sizes_read(sample_file("flow-sizes.txt"), new_reading(), &sizes, &said));
    assert_near(size_distribution_mean_bytes(&sizes), 0.6 * 10e3 + 0.4 * 1.01e6, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(each_row_is_a_connection),
        IN_SCRATCH(bad_flow_tables_are_refused_with_their_line),
        IN_SCRATCH(an_ns3_list_ends_at_its_count_and_starts_with_its_first_flow),
        IN_SCRATCH(a_distribution_may_be_in_percent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
