/* Jobs together, through the commands and in a study. */
#include "tests/support/program.h"

/* Server 0 takes an incast over the uplink that the ring's link to server 1 also crosses. */
#define SHARED                                                                                                                              \
    "fabric: {servers: 8, leaves: 2, spines: 1, link: 100G, uplink: 400G, switch_buffer: 2MB}\n"                                            \
    "workload: {together: [{name: ring, servers: [1, 7], layers: [{bytes: 2MB, forward: 10us, backward: 10us}], framework: bytescheduler}," \
    " {name: ps, servers: [0, 4-6], layers: [{bytes: 8MB, forward: 10us, backward: 10us}], framework: bytescheduler, sync: parameter-server, weight: 3}]}\n"

TEST(simulate_and_explain_say_who_is_slowed_and_by_what)
{
    write_text("job.yaml", SHARED "settings: {preset: pfc-only}\n");
    json_t *reply = json_of("simulate job.yaml");
    assert_string_equal(text_at(reply, "jobs.0.name"), "ring");
    assert_between(number_at(reply, "jobs.0.slowdown"), 1.2, 4);
    assert_between(number_at(reply, "jobs.1.slowdown"), 0.98, 1.1);
    assert_near(number_at(reply, "iteration_time_us"),
                (number_at(reply, "jobs.0.metrics.iteration_time_us") +
                 3 * number_at(reply, "jobs.1.metrics.iteration_time_us")) /
                    4,
                1e-9);
    assert_contains(output_of("simulate job.yaml --trace timeline.json"), "ring");

    json_t *worst = at(json_of("explain job.yaml"), "interference.0");
    assert_string_equal(text_at(worst, "job"), "ring");
    assert_string_equal(text_at(worst, "slowed_by"), "ps");
    assert_near(number_at(worst, "share"), 1 - 1 / number_at(reply, "jobs.0.slowdown"), 1e-6);
    assert_between(number_at(worst, "pause_spreading"), 0.8, 1);
    assert_string_equal(text_at(worst, "links.0.1"), "spine 10");
}

TEST(each_job_has_its_own_job_settings)
{
    write_text("job.yaml", SHARED);
    json_t *today = json_of("simulate job.yaml"),
           *changed = json_of("simulate job.yaml --set partition@ps=250KB");
    assert_true(number_at(changed, "jobs.1.metrics.exposed_overhead_time_us") >
                4 * number_at(today, "jobs.1.metrics.exposed_overhead_time_us"));
    assert_exactly(number_at(changed, "jobs.0.metrics.exposed_overhead_time_us"),
                   number_at(today, "jobs.0.metrics.exposed_overhead_time_us"));
}

TEST(a_study_stores_each_job_and_resumes)
{
    write_text("job.yaml", SHARED "tune: {seeds: 2, confirm: 0, guards: none}\n");
    (void)json_of("tune job.yaml --trials 6 --db parts.db");
    json_t *resumed = json_of("resume --trials 12 --db parts.db"),
           *whole = json_of("tune job.yaml --trials 12");
    assert_true(json_equal(at(resumed, "recommended"), at(whole, "recommended")));
    assert_true(number_at(whole, "current.jobs.1.metrics.iteration_time_us") >
                number_at(whole, "current.jobs.0.metrics.iteration_time_us"));
    (void)output_of("report --html page.html");
    assert_contains(read_whole("page.html", NULL), "<th>ring</th>");
    (void)output_of("export --format job --workload ps --today");
}

TEST(the_tail_of_short_flows_can_be_limited)
{
    write_text("sizes.txt", "0 0\n20000 60\n2000000 100\n");
    write_text(
        "job.yaml", STAR_FABRIC
        "workload: {background: sizes.txt, load: 50%, flow_count: 1500}\ntune: {limits: {short_flow_tail: current, pause_time: none}}\n");
    json_t *field =
        at(json_of("compare job.yaml same:kmin=150KB late:preset=pfc-only --seeds 2"), "alternatives");
    assert_between(number_at(field, "2.metrics.short_flow_tail") /
                       number_at(field, "0.metrics.short_flow_tail"),
                   1.5, 10);
    assert_true(json_is_true(at(field, "1.within_limits")));
    assert_true(json_is_false(at(field, "2.within_limits")));
    assert_exactly(number_at(field, "0.jobs.0.by_size.1.up_to_bytes"), 1e5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(simulate_and_explain_say_who_is_slowed_and_by_what),
        WITH_PROGRAM(each_job_has_its_own_job_settings),
        WITH_PROGRAM(a_study_stores_each_job_and_resumes),
        WITH_PROGRAM(the_tail_of_short_flows_can_be_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
