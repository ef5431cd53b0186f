#include "models/readers/slurm/slurm.h"
#include "tests/support/scratch.h"

TEST(ranges_multiply_and_keep_their_zeros)
{
    text_list names = {0};
    assert_ok(slurm_expand("r[1-2]n[09-10]x,login", &test_memory, &names, &said));
    assert_int_equal(names.count, 5);
    assert_string_equal(names.items[2], "r2n09x");
    assert_refused(slurm_expand("gpu[01-04,0", &test_memory, &names, &said), "'gpu[01-04,0'");
    assert_refused(slurm_expand("gpu[0-999999999]", &test_memory, &names, &said), "524288");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(ranges_multiply_and_keep_their_zeros),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
