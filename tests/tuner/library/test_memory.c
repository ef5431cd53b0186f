/* Fails each allocation of a simulator's life in turn. */
#include "tuner/library/rocetune.h"

#include "tests/support/failing_memory.h"
#include "tests/support/jobs.h"

static rocetune_status live(rocetune_message *why)
{
    rocetune_simulator *opened;
    rocetune_outcome outcome;
    rocetune_limits limits;
    rocetune_status code =
        rocetune_load("scenario.yaml", (const char *[]){"fabric.link=50G", NULL}, &opened, why);
    if (code == ROCETUNE_OK)
        code = rocetune_simulate(opened, NULL, &outcome, why);
    if (code == ROCETUNE_OK)
        code = rocetune_check_limits(opened, &limits, why);
    rocetune_free(opened);
    return code;
}

TEST(any_failed_allocation_is_a_failed_call)
{
    write_incast(2, "100KB");
    write_text("scenario.yaml", STAR_FABRIC FLOW_WORKLOAD "tune: {guards: none}\n");
    long failures = 0;
    for (;; failures++) {
        rocetune_message why;
        memory_fail_after(failures);
        const rocetune_status code = live(&why);
        if (!memory_has_failed()) {
            assert_int_equal(code, ROCETUNE_OK);
            break;
        }
        assert_int_equal(code, ROCETUNE_FAILED);
        assert_contains(why.text, "memory");
    }
    assert_true(failures >= 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {IN_SCRATCH(any_failed_allocation_is_a_failed_call)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
