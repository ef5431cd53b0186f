/* Fails the allocations of a whole study, our own and Jansson's. It goes on from the database each time. */
#include "tests/support/failing_memory.h"
#include "tests/support/made_up.h"
#include "tuner/report/page.h"

#include <unistd.h>

static status finish(const char *db_path, const study_request *request, char *result, size_t size)
{
    const worker_pool workers = pool_of_threads(1);
    study subject = {0};
    status code = request ? study_create(&subject, db_path, request, &said)
                          : study_open(&subject, db_path, 0, DB_WRITE, &said);
    if (code == STATUS_OK)
        code = finish_study(&subject, &workers);
    if (code == STATUS_OK)
        text_format(result, size, "%s", subject.record.result);
    study_release(&subject);
    return code;
}

TEST(a_study_that_keeps_running_out_of_memory_ends_as_one_that_does_not)
{
    static char expected[1 << 16], actual[1 << 16];
    const study_request request = {.scenario_path = "scenario.yaml", .trial_count = 12};
    write_incast(2, "200KB");
    write_text("scenario.yaml", STAR_FABRIC FLOW_WORKLOAD
               "settings: {kmin: 20KB}\ntune: {vary: [ecn], seeds: 1, confirm: 60MB}\n");
    assert_ok(finish("unbroken.db", &request, expected, sizeof expected));
    int failures = 0;
    for (long successes = 0;; successes += 1 + successes / 40, failures++) {
        const bool is_new = !file_exists("broken.db");
        memory_fail_after(successes);
        const status code = finish("broken.db", is_new ? &request : NULL, actual, sizeof actual);
        if (!memory_has_failed()) {
            assert_ok(code);
            break;
        }
        if (code != STATUS_OK) {
            assert_says(code, STATUS_FAILED, "out of memory");
        } else { /* Jansson can do without some */
            assert_string_equal(actual, expected);
            require(unlink("broken.db") == 0);
        }
    }
    assert_true(failures > 100);
    assert_string_equal(actual, expected);
}

TEST(a_report_is_whole_or_says_that_memory_ran_out)
{
    write_incast(2, "200KB");
    write_text("scenario.yaml", STAR_FABRIC FLOW_WORKLOAD
               "settings: {kmin: 20KB}\ntune: {vary: [kmin], seeds: 1, confirm: 0}\n");
    (void)output_of("tune scenario.yaml --trials 12");
    (void)output_of("report --html page.html");
    const char *expected = read_whole("page.html", NULL);
    bool has_failed = true;
    for (long successes = 0; has_failed; successes += 1 + successes / 20) {
        study subject = {0};
        const char *page;
        assert_ok(study_open(&subject, "rocetune.db", 0, DB_READ, &said));
        memory_fail_after(successes);
        const status code = page_of_study(&subject, "rocetune.db", NULL, &page, &said);
        has_failed = memory_has_failed();
        if (code == STATUS_OK)
            assert_string_equal(page, expected);
        else
            assert_says(code, STATUS_FAILED, "out of memory");
        study_release(&subject);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(a_study_that_keeps_running_out_of_memory_ends_as_one_that_does_not),
        WITH_PROGRAM(a_report_is_whole_or_says_that_memory_ran_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
