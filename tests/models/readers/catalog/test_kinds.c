#include "models/readers/catalog/catalog.h"
#include "tests/support/readings.h"

TEST(each_file_is_told_by_its_content)
{
    static const char *const kinds[][2] = {{"cabling.dot", "dot"},
                                           {"containerlab.yml", "containerlab"},
                                           {"counters.prom", "counters"},
                                           {"flow-table.csv", "flow-table"},
                                           {"layer-table.csv", "layer-table"},
                                           {"lldp.json", "lldp"},
                                           {"nccl-tests.json", "nccl-tests"},
                                           {"nvue-config.yaml", "nvue-config"},
                                           {"scenario.yaml", "scenario"},
                                           {"sonic-config.json", "sonic-config"}};
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        const file_format *format = format_of(sample_file(kinds[i][0]));
        require(format);
        assert_string_equal(format->name, kinds[i][1]);
    }
    assert_null(format_of(file_of("Some prose.\n")));
}

TEST(a_file_under_the_wrong_key_is_sent_to_the_right_one)
{
    const file_format *format;
    assert_refused(format_for(sample_file("cabling.dot"), ROLE_BIT(ROLE_FLOWS), NULL, &format, &said),
                   "input", "fabric.file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(each_file_is_told_by_its_content),
        IN_SCRATCH(a_file_under_the_wrong_key_is_sent_to_the_right_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
