#include "models/readers/recorded/text_workload.h"
#include "tests/support/readings.h"

TEST(rows_become_steps_whose_groups_follow_the_header)
{
    script listed = {0};
    double gathered_bytes = 0;
    assert_ok(text_workload_read(sample_file("text-workload.txt"),
                                 &(script_frame){.available_gpus = 16, .first_dimension = 2}, new_reading(),
                                 &listed, &said));
    assert_int_equal(listed.gpus, 8);
    for (const script_step *step = listed.steps.items; step < LIST_END(&listed.steps); step++)
        if (step->kind == ALL_GATHER && step->bytes > 0) {
            assert_true(step->size == 2 && step->stride == 1 && !step->is_in_background);
            gathered_bytes += step->bytes;
        }
    assert_exactly(gathered_bytes, 2e6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(rows_become_steps_whose_groups_follow_the_header),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
