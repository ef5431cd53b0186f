#include "models/readers/nccl_variables/nccl_settings.h"
#include "tests/support/readings.h"

TEST(variables_become_settings_or_options)
{
    reading *found = new_reading();
    nccl_options options = {0};
    assert_ok(nccl_settings_read(sample_file("nccl.conf"), found, &options, &said));
    assert_exactly(setting_found(found, SETTING_QUEUE_PAIRS, (port_class){0}), 4);
    assert_exactly(setting_found(found, SETTING_BUFFER_SIZE, (port_class){0}), 2 << 20);
    assert_int_equal(options.barred_algorithms[ALL_REDUCE], 1U << NCCL_NVLS | 1U << NCCL_NVLS_TREE);
    assert_false(options.has_no_pxn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(variables_become_settings_or_options),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
