/* What an inquiry tells of itself while it runs. */
#include "tests/support/jobs.h"
#include "tuner/explain/answer.h"

static struct {
    int count, activity_count;
    const char *activity;
    double first_left_s, last_left_s;
} heard;

static void hear(const char *activity, double seconds_left)
{
    heard.activity_count += activity != heard.activity;
    heard.activity = activity;
    heard.first_left_s = heard.count++ == 0 ? seconds_left : heard.first_left_s;
    heard.last_left_s = seconds_left;
}

static explain_answer answer_with(progress_meter *meter, int seed_count)
{
    const inquiry asked = {&loaded,    0, loaded.current, {.engine = &sim_fluid_engine, .seed = 1},
                           seed_count, 2, true,           meter};
    explain_answer answer;
    assert_ok(answer_inquiry(&asked, &test_memory, &answer, &said));
    return answer;
}

TEST(the_time_left_runs_down_to_none_and_changes_no_result)
{
    write_incast(8, "2MB");
    assert_ok(load_text(STAR_FABRIC FLOW_WORKLOAD));
    for (int seed_count = 1; seed_count <= 3; seed_count += 2) {
        progress_meter meter = {hear, 2, .lock = PTHREAD_MUTEX_INITIALIZER};
        memset(&heard, 0, sizeof heard);
        const explain_answer told = answer_with(&meter, seed_count), untold = answer_with(NULL, seed_count);
        assert_true(heard.count >= told.simulation_count);
        assert_int_equal(heard.activity_count, 3);
        assert_true(heard.first_left_s > 0);
        assert_between(heard.last_left_s, 0, 1e-9);
        assert_exactly(told.causes.items->time_us, untold.causes.items->time_us);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(the_time_left_runs_down_to_none_and_changes_no_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
