/* Why a job is slow, and what if. */
#include "tests/support/program.h"

#define CLOS(keys) "fabric: {servers: 8, leaves: 2, link: 100G, " keys "}\n"
#define SHIFT "src,dst,bytes\n0,4,5MB\n1,5,5MB\n2,6,5MB\n3,7,5MB\n4,0,5MB\n5,1,5MB\n6,2,5MB\n7,3,5MB\n"
#define LAYERS "workload: {layers: [{bytes: 8MB, forward: 1ms, backward: 2ms, repeat: 3}], "
#define SLOW_UPLINK                                                     \
    CLOS("spines: 4, faults: [{between: [leaf2, spine3], speed: 10G}]") \
    "workload: {collective: all-to-all, sizes: 16MB}\n"

static json_t *explained(const char *scenario_text, const char *flows)
{
    write_text("flows.csv", flows);
    write_text("job.yaml", scenario_text);
    return json_of("explain job.yaml");
}

TEST(each_cause_alone_comes_first_with_its_link_and_a_remedy_that_gains)
{
    static const struct {
        const char *kind, *scenario_text, *flows, *path, *name;
    } cases[] = {
        {"slow-link", SLOW_UPLINK, "", "links.0", "[\"leaf 9\", \"spine 12\"]"},
        {"slow-link",
         CLOS("spines: 4, routing: spray, faults: [{switch: spine1, speed: down}]") FLOW_WORKLOAD, SHIFT,
         "links.1", "[\"leaf 9\", \"spine 10\"]"},
        {"oversubscription", CLOS("spines: 1") FLOW_WORKLOAD, SHIFT, "ratio", "4"},
        {"hash-collisions", CLOS("spines: 4") FLOW_WORKLOAD, SHIFT, "hosts", "[]"},
        {"incast", CLOS("spines: 4") FLOW_WORKLOAD, "src,dst,bytes\n0,2,5MB\n1,2,5MB\n3,2,5MB\n5,2,5MB\n",
         "hosts", "[\"host 2\"]"},
        {"pause-spreading", STAR_FABRIC FLOW_WORKLOAD "settings: {preset: pfc-only}\n",
         "src,dst,bytes\n1,0,5MB\n2,0,5MB\n3,0,5MB\n4,0,5MB\n5,0,5MB\n1,8,25MB\n", "links.0.1", "\"leaf 9\""},
        {"slow-recovery", STAR_FABRIC FLOW_WORKLOAD, "src,dst,bytes\n1,0,60MB\n2,0,2MB\n", "links.0",
         "[\"host 0\", \"leaf 9\"]"},
        {"host-overhead", STAR_FABRIC LAYERS "framework: bytescheduler, piece_overhead: 2ms}\n", "", "links",
         "[]"},
        {"straggler", STAR_FABRIC LAYERS "stragglers: [{worker: 5, compute: 2}]}\n", "", "hosts",
         "[\"host 5\"]"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        json_t *reply = explained(cases[i].scenario_text, cases[i].flows);
        assert_string_equal(text_at(reply, "causes.0.kind"), cases[i].kind);
        assert_true(json_equal(at(reply, formatted("causes.0.%s", cases[i].path)),
                               at(parsed(formatted("[%s]", cases[i].name)), "0")));
        assert_between(number_at(reply, "causes.0.remedies.0.gain"), 0.03, 1);
        assert_between(number_at(reply, "simulations"), 2, 20);
    }
}

TEST(a_healthy_fabric_has_no_cause_and_a_study_spends_no_trial_on_it)
{
    json_t *reply = explained(CLOS("spines: 4, routing: spray") FLOW_WORKLOAD, SHIFT);
    assert_int_equal(json_array_size(at(reply, "causes")), 0);
    assert_exactly(number_at(reply, "simulations"), 1);
    json_t *result = json_of("tune job.yaml");
    assert_string_equal(text_at(result, "verdict"), "keep");
    assert_exactly(number_at(result, "trials"), 1);
    (void)output_of("report --html page.html");

    write_text("job.yaml", STAR_FABRIC LAYERS "framework: ddp}\n");
    (void)output_of("tune job.yaml --trials 12");
    size_t i;
    json_t *trial, *trials = json_of("trials");
    json_array_foreach (trials, i, trial)
        assert_true(number_at(trial, "settings.kmin") == 150e3 &&
                    number_at(trial, "settings.rpg_ai_rate") == 5 &&
                    (i == 0) == (number_at(trial, "settings.bucket") == 25 << 20));
    assert_int_equal(json_array_size(trials), 12);
}

TEST(compare_gives_each_remedy_the_gain_that_explain_did)
{
    size_t c, r, checked = 0;
    json_t *each, *tried, *causes = at(explained(SLOW_UPLINK, ""), "causes");
    json_array_foreach (causes, c, each)
        json_array_foreach (at(each, "remedies"), r, tried) {
            if (!json_is_string(at(tried, "changes")))
                continue;
            const finished run =
                wait_for(start_process(WORDS(program_path, "compare", "job.yaml", text_at(tried, "changes"),
                                             "--seeds", "1", "--json"),
                                       0));
            assert_near(number_at(parsed(run.out), "alternatives.1.gain.mean"), number_at(tried, "gain"),
                        1e-9);
            checked++;
        }
    assert_between((double)checked, 2, 10);
}

TEST(a_study_names_the_slow_link_and_does_not_blame_hashing)
{
    write_text("job.yaml", SLOW_UPLINK "tune: {guards: none}\n");
    const finished run = rocetune("tune job.yaml --trials 2");
    assert_contains(run.err, "leaf 9 - spine 12");
    assert_string_equal(text_at(json_of("report"), "causes.0.kind"), "slow-link");
    (void)output_of("report --html page.html");
    assert_contains(read_whole("page.html", NULL), "opacity=\"1.00\"><title>");
    assert_contains(read_whole("page.html", NULL), "<title>leaf 9 -&#62; spine 12: ");
}

TEST(a_remedy_that_harms_is_marked_and_a_drained_link_is_named)
{
    const char *text = output_of("explain " SOURCE_FOLDER "/examples/slow-link.yaml");
    assert_shows(text, "makes it worse: stagger the workers");
    assert_shows(text, "% repair these links");
    assert_shows(text, "% drain leaf 12 - spine 15,");
}

TEST(pause_is_traced_to_the_port_where_it_starts)
{
    json_t *reply = explained(CLOS("spines: 4, switch_buffer: 2MB, pfc_alpha: 0.125") FLOW_WORKLOAD
                              "settings: {preset: pfc-only}\n",
                              "src,dst,bytes\n4,0,9MB\n5,0,9MB\n6,0,9MB\n7,0,9MB\n1,0,9MB\n");
    assert_string_equal(text_at(reply, "pause.ports.0.link"), "leaf 8 -> host 0");
    assert_between(number_at(reply, "pause.explained"), 0.95, 1 + 1e-9);
    assert_exactly(number_at(reply, "pause.total_us"),
                   number_at(json_of("simulate job.yaml"), "pause_time_us"));
    reply = explained(CLOS("spines: 1, switch_buffer: 2MB") FLOW_WORKLOAD "settings: {preset: pfc-only}\n",
                      SHIFT);
    assert_string_equal(text_at(reply, "pause.tiers.0.to"), "spine");
    assert_between(number_at(reply, "pause.tiers.0.share"), 0.95, 1 + 1e-9);
}

static double time_of(const char *line)
{
    return number_at(json_of(line), "iteration_time_us");
}

TEST(a_key_on_the_command_line_is_the_same_as_in_the_file)
{
    write_text("flows.csv", SHIFT);
    write_text("narrow.yaml", CLOS("spines: 1") FLOW_WORKLOAD);
    write_text("wide.yaml", CLOS("spines: 4, delay: 3us") FLOW_WORKLOAD "calibration: {efficiency: 0.9}\n");
    write_text("two.yaml",
               CLOS("spines: 1") "workloads: [{name: a, flows: flows.csv}, {name: b, flows: flows.csv}]\n");
    assert_exactly(
        time_of(
            "simulate narrow.yaml --set fabric.spines=4 --set fabric.delay=3us --set calibration.efficiency=90%"),
        time_of("simulate wide.yaml"));
    assert_exactly(
        time_of("simulate wide.yaml --set fabric.spines=1 --set fabric.delay= --set calibration.efficiency="),
        time_of("simulate narrow.yaml"));
    write_text("one.csv", "src,dst,bytes\n0,1,1000\n");
    json_t *reply = json_of("simulate two.yaml --set workloads.b.flows=one.csv --set workloads.0.weight=3");
    assert_exactly(number_at(reply, "workloads.1.metrics.fabric_bytes"), 1000);
    assert_exactly(number_at(reply, "workloads.0.weight"), 0.75);
    assert_exits("simulate two.yaml --set workloads.c.weight=3", 2, "workloads", "'c'");
    assert_exits("compare narrow.yaml two.yaml", 2, "two.yaml", "narrow.yaml", "2 workloads");
}

TEST(a_list_sweeps_one_key_and_files_are_alternatives_too)
{
    write_text("flows.csv", SHIFT);
    write_text("narrow.yaml", CLOS("spines: 1") FLOW_WORKLOAD);
    write_text("wide.yaml", CLOS("spines: 4") FLOW_WORKLOAD "settings: {kmin: 1MB}\n");
    json_t *reply =
        json_of("compare narrow.yaml fabric.spines=1,2,4,kmin=1MB wide.yaml --seeds 4 --plot gains.svg");
    assert_string_equal(text_at(reply, "alternatives.3.name"), "fabric.spines=4");
    assert_true(json_equal(at(reply, "alternatives.3.metrics"), at(reply, "alternatives.4.metrics")));
    assert_true(json_equal(at(reply, "alternatives.3.gain"), at(reply, "alternatives.4.gain")));
    assert_between(number_at(reply, "alternatives.4.gain.mean"), 0.1, 0.8);
    assert_contains(read_whole("gains.svg", NULL), ">fabric.spines=2<");
    assert_contains(output_of("compare narrow.yaml @same:kmin=150KB --csv"), "\n'@same,0,0,0,true,");
    static const char *const bad[][2] = {{"kmin=1KB,2KB,kmax=3MB,4MB", "kmin=1KB,2KB,kmax=3MB,4MB"},
                                         {"a:kmin=1KB a:kmin=2KB", "'a'"},
                                         {"fabric.spine=2", "spines"},
                                         {"missing.yaml", "missing.yaml"},
                                         {"fabric.link.speed=1G", "link"}};
    for (int i = 0; i < COUNT_OF(bad); i++)
        assert_exits(formatted("compare narrow.yaml %s", bad[i][0]), 2, bad[i][1]);
}

TEST(faults_count_within_a_tier_and_node_numbers_keep_their_meaning)
{
    static const char *const same[] = {"[leaf 9, spine 12]", "[9, 12]", "[leaf2, spine03]",
                                       "[Leaf 2, spine-3]"};
    write_text("flows.csv", SHIFT);
    for (int i = 0; i < COUNT_OF(same); i++) {
        write_text("job.yaml",
                   formatted(CLOS("spines: 4, routing: spray, faults: [{between: %s, speed: 10G}]")
                                 FLOW_WORKLOAD,
                             same[i]));
        assert_true(json_equal(at(json_of("explain job.yaml"), "causes.0.links.0"),
                               parsed("[\"leaf 9\", \"spine 12\"]")));
    }
    static const char *const bad[][2] = {{"{between: [leaf0, spine1]", "'leaf0'"},
                                         {"{switch: host 1", "host 1"},
                                         {"{between: [host 5, leaf2]", "host 5"},
                                         {"{switch: leaf1", "host 0"}};
    for (int i = 0; i < COUNT_OF(bad); i++) {
        write_text("job.yaml",
                   formatted(CLOS("spines: 4, faults: [%s, speed: down}]") FLOW_WORKLOAD, bad[i][0]));
        assert_exits("simulate job.yaml", 2, bad[i][1]);
    }
}

TEST(a_link_that_fails_moves_no_other_flow)
{
    write_text("flows.csv", SHIFT);
    write_text("job.yaml", "fabric: {servers: 12, leaves: 3, spines: 4, link: 100G}\n" FLOW_WORKLOAD);
    write_text(
        "failed.yaml",
        "fabric: {servers: 12, leaves: 3, spines: 4, link: 100G, faults: [{between: [host 9, leaf3], speed: down}]}\n" FLOW_WORKLOAD);
    assert_near(time_of("simulate failed.yaml --engine packet --seeds 4"),
                time_of("simulate job.yaml --engine packet --seeds 4"), 1e-9);
}

TEST(a_collective_shows_its_pause)
{
    write_text(
        "job.yaml",
        CLOS(
            "spines: 1, switch_buffer: 2MB") "workload: {collective: all-to-all, sizes: 16MB}\nsettings: {preset: pfc-only}\n");
    const char *text = output_of("simulate job.yaml");
    assert_contains(
        text, metric_text(METRIC_PAUSE_TIME, number_at(json_of("simulate job.yaml"), "pause_time_us")).text);
    assert_contains(text, "rocetune explain");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(each_cause_alone_comes_first_with_its_link_and_a_remedy_that_gains),
        WITH_PROGRAM(a_healthy_fabric_has_no_cause_and_a_study_spends_no_trial_on_it),
        WITH_PROGRAM(compare_gives_each_remedy_the_gain_that_explain_did),
        WITH_PROGRAM(a_study_names_the_slow_link_and_does_not_blame_hashing),
        WITH_PROGRAM(a_remedy_that_harms_is_marked_and_a_drained_link_is_named),
        WITH_PROGRAM(pause_is_traced_to_the_port_where_it_starts),
        WITH_PROGRAM(a_key_on_the_command_line_is_the_same_as_in_the_file),
        WITH_PROGRAM(a_list_sweeps_one_key_and_files_are_alternatives_too),
        WITH_PROGRAM(faults_count_within_a_tier_and_node_numbers_keep_their_meaning),
        WITH_PROGRAM(a_link_that_fails_moves_no_other_flow),
        WITH_PROGRAM(a_collective_shows_its_pause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
