#include "models/readers/topology/cabling_files.h"
#include "tests/support/readings.h"

static status read_cables(const char *first, const char *second, cabling *cabled)
{
    const text_file files[] = {{.path = "first", .text = first}, {.path = "second", .text = second}};
    *cabled = (cabling){.found = new_reading()};
    return cabling_read(files, second ? 2 : 1, cabled, &said);
}

static const char *cables_of(const char *first, const char *second)
{
    cabling cabled;
    const char *text = "";
    assert_ok(read_cables(first, second, &cabled));
    assert_int_equal(cabled.server_count, 1);
    for (const cable *each = cabled.cables.items; each < LIST_END(&cabled.cables); each++)
        text = formatted("%s%s:%s-%s:%s ", text, each->ends[0].name, each->ends[0].port, each->ends[1].name,
                         each->ends[1].port);
    return text;
}

#define NEIGHBOUR(port, name, far_port)                                      \
    "Interface: " port ", via: LLDP, RID: 1\n  Chassis:\n    SysName: " name \
    "\n  Port:\n    PortID: ifname " far_port "\n"
#define LEAF \
    "### leaf1\nLLDP neighbors:\n" NEIGHBOUR("swp1", "gpu1", "eth1") NEIGHBOUR("swp9", "spine1", "swp2")
#define SPINE "### spine1\nLLDP neighbors:\n" NEIGHBOUR("swp2", "leaf1", "swp9")
#define PLAN "graph g {\nspine1:swp2 -- leaf1:swp9\nleaf1:swp1 -- gpu1:eth1\n}\n"

TEST(a_plan_and_both_ends_sightings_settle_to_the_same_cables)
{
    const char *expected = "gpu1:eth1-leaf1:swp1 leaf1:swp9-spine1:swp2 ";
    assert_string_equal(cables_of(PLAN, NULL), expected);
    assert_string_equal(cables_of(LEAF, SPINE), expected);
    assert_string_equal(cables_of(SPINE, LEAF), expected);
    assert_refused(read_cables(LEAF, PLAN, &(cabling){0}), "second", "LLDP");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_plan_and_both_ends_sightings_settle_to_the_same_cables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
