/* Settings that are words: compared, searched, listed and exported. */
#include "tests/support/practice.h"

#include "tuner/result/stragglers.h"

static void write_job(const char *tune)
{
    write_text(
        "job.yaml",
        formatted(
            "fabric: {servers: 4, leaves: 2, spines: 2, link: 100Gbps, faults: [{between: [4, 6], speed: 10Gbps}]}\n"
            "workload: {layers: [{bytes: 2MB, forward: 1ms, backward: 1ms}], sync: parameter-server, stragglers: [{worker: 0, compute: 3}], allow: {rebalance_from: 16}}\n"
            "tune: {vary: [bucket], %s}\n",
            tune));
}

TEST(compare_runs_named_alternatives_on_the_same_seeds)
{
    write_job("");
    json_t *reply = json_of(
        "compare job.yaml same:routing=ecmp both:routing=tensor-aware,remedy=rebalance order=fifo --seeds 3");
    assert_exactly(number_at(reply, "alternatives.1.gain.high"), 0);
    assert_string_equal(text_at(reply, "alternatives.2.name"), "both");
    assert_string_equal(text_at(reply, "alternatives.3.settings.order"), "fifo");
    assert_exactly(
        number_at(reply, "alternatives.2.metrics.iteration_time_us"),
        number_at(json_of("simulate job.yaml --set routing=tensor-aware --set remedy=rebalance --seeds 3"),
                  "iteration_time_us"));
    assert_true(json_is_true(at(reply, "alternatives.2.workloads.0.changes_training")));
    const char *text = output_of("compare job.yaml remedy=rebalance");
    assert_true(
        json_is_null(at(json_of("compare job.yaml order=fifo --seeds 1"), "alternatives.1.gain.high")));
    assert_names(text, "worker 0", "server 1");
    assert_shows(text, ONLY_TIME_COUNTED);
    assert_exits("compare job.yaml", 2, "SCENARIO ALTERNATIVE...");
    assert_exits("compare job.yaml a:routing=sprey", 2, "'a'", "routing", "'sprey'", "'spray'");
}

TEST(a_threshold_without_its_unit_is_doubted_once)
{
    static const char *const lines[] = {"simulate job.yaml --set kmin=400 --set kmax=1500",
                                        "compare job.yaml kmin=400,kmax=1500 --seeds 1",
                                        "compare job.yaml pmax=5% --set kmin=400 --set kmax=1500 --seeds 1",
                                        "explain job.yaml --set kmin=400 --set kmax=1500"};
    write_job("");
    for (int i = 0; i < COUNT_OF(lines); i++)
        assert_string_equal(rocetune(lines[i]).err,
                            "rocetune: warning: kmin is 400 bytes, less than one packet; did you mean 400KB? "
                            "kmax is 1500 bytes, less than one packet; did you mean 1500KB?\n");
    assert_names(rocetune("simulate job.yaml --set kmin@leaf=150").err, "kmin@leaf", "150KB");
    assert_string_equal(rocetune("simulate job.yaml --set kmin=0").err, "");
}

TEST(a_bad_change_is_blamed_on_where_it_was_given)
{
    write_job("");
    assert_exits("simulate job.yaml --set fabric.link=400", 2, "rocetune: --set: link: ");
    assert_exits("explain job.yaml --set fabric.link=[", 2, "rocetune: --set: ");
    assert_exits("explain job.yaml --set fabric.link.x=1", 2, "rocetune: --set: link ");
    assert_exits("compare job.yaml a:fabric.link=400", 2, "'a': link: ");
}

TEST(help_gives_each_command_its_own_defaults)
{
    write_job("");
    assert_shows(output_of("compare --help"),
                 formatted("S+N-1 (default: %.0f)", number_at(json_of("compare job.yaml pmax=5%"), "seeds")));
    assert_shows(output_of("simulate --help"),
                 formatted("S+N-1 (default: %.0f)", number_at(json_of("simulate job.yaml"), "seeds")));
    assert_shows(output_of("verify --help"), "(default: all");
    assert_shows(output_of("push --help"), "(default: the next");
}

TEST(choices_are_searched_only_where_the_cluster_has_them)
{
    write_job("");
    assert_null(json_object_get(at(json_of("tune job.yaml --trials 6"), "recommended.settings"), "routing"));
    assert_null(strstr(output_of("trials --csv"), "routing"));

    write_job("choices: {routing: [tensor-aware], remedy: [rebalance]}");
    json_t *result = json_of("tune job.yaml --trials 24");
    assert_string_equal(text_at(result, "recommended.settings.routing"), "tensor-aware");
    assert_string_equal(text_at(result, "recommended.settings.remedy"), "rebalance");
    assert_string_equal(text_at(result, "current.workloads.0.stragglers.0.cause"), "compute");
    const char *table = output_of("trials --csv");
    assert_contains(table, ",ecmp,none,");
    assert_true(!strstr(table, "spray") && !strstr(table, "relay"));
    assert_shows(output_of("resume --trials 28"), ONLY_TIME_COUNTED);
    assert_contains(rocetune("export --format eos").err, "routing: tensor-aware");
    assert_string_equal(text_at(json_of("report"), "recommended.workloads.0.remedies.0"), "rebalance");
    assert_names(output_of("report"), ": rebalance");
    (void)output_of("report --html page.html");
    assert_names(read_whole("page.html", NULL), "worker 0 (compute)", ": rebalance");
}

TEST(a_choice_takes_no_range_and_a_number_no_choices)
{
    static const char *const cases[][2] = {{"choices: {kmin: [1KB]}", "tune.ranges"},
                                           {"ranges: {routing: [ecmp, spray]}", "tune.choices"},
                                           {"choices: {remedy: [withhold]}", "allow: {withhold"},
                                           {"choices: {routing@leaf: [spray]}", "@"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_job(cases[i][0]);
        assert_exits("simulate job.yaml", 2, cases[i][1]);
    }
}

static int trial_with(const char *remedy_name)
{
    size_t i;
    json_t *each, *trials = json_of("trials");
    json_array_foreach (trials, i, each)
        if (strcmp(text_at(each, "settings.remedy"), remedy_name) == 0)
            return (int)number_at(each, "number");
    fail_msg("no trial has the remedy %s", remedy_name);
    return -1;
}

TEST(a_chosen_trial_says_all_that_it_needs)
{
    write_job("choices: {remedy: [none, in-turn]}");
    replace_text("job.yaml", "tune:", "settings: {remedy: relay}\ntune:");
    (void)output_of("tune job.yaml --trials 16");
    const int in_turn = trial_with("in-turn"), untreated = trial_with("none");
    for (int i = 0; i < 2; i++) {
        const char *text =
            output_of(formatted(i == 0 ? "confirm --trial %d" : "export --format job --trial %d", in_turn));
        assert_names(text, "rebalance");
        assert_shows(text, ONLY_TIME_COUNTED);
    }
    (void)output_of(formatted("confirm --trial %d", untreated));
    assert_contains(output_of(formatted("export --format job --trial %d", untreated)), "remedy: none");
}

TEST(a_study_can_vary_nccls_settings_and_the_pfc_threshold)
{
    write_text(
        "job.yaml",
        "fabric: {servers: 4, leaves: 2, spines: 1, link: 100G}\nworkload: {collective: all-to-all, sizes: 16MB}\n"
        "tune: {vary: [channels, buffer_size, dynamic_th], seeds: 2}\n");
    (void)output_of("tune job.yaml --trials 12");
    size_t i;
    json_t *trial, *trials = json_of("trials");
    double lowest = 0;
    json_array_foreach (trials, i, trial) {
        const double channels = number_at(trial, "settings.channels");
        assert_true(channels == 0 ? i == 0 : channels == exp2(round(log2(channels))));
        assert_exactly(fmod(log2(number_at(trial, "settings.buffer_size")), 1), 0);
        lowest = fmin(lowest, number_at(trial, "settings.dynamic_th"));
    }
    assert_between(lowest, -4, -1);
}

TEST(a_study_of_settings_that_cannot_act_is_refused)
{
    const char *keys =
        "model: {layers: 1, hidden: 64, heads: 1, mlp: 64, vocabulary: 9}, sequence: 8, global_batch: 2, gpu_tflops: 1, sharding: full";
    write_text(
        "job.yaml",
        formatted(
            "fabric: {servers: 2, link: 100G}\nworkloads: [{name: a, %s}, {name: b, %s}]\ntune: {vary: [scheduler]}\n",
            keys, keys));
    assert_exits("tune job.yaml", 2, "FSDP");
    assert_true(number_at(json_of("simulate job.yaml"), "iteration_time_us") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(compare_runs_named_alternatives_on_the_same_seeds),
        WITH_PROGRAM(a_threshold_without_its_unit_is_doubted_once),
        WITH_PROGRAM(a_bad_change_is_blamed_on_where_it_was_given),
        WITH_PROGRAM(help_gives_each_command_its_own_defaults),
        WITH_PROGRAM(choices_are_searched_only_where_the_cluster_has_them),
        WITH_PROGRAM(a_choice_takes_no_range_and_a_number_no_choices),
        WITH_PROGRAM(a_chosen_trial_says_all_that_it_needs),
        WITH_PROGRAM(a_study_can_vary_nccls_settings_and_the_pfc_threshold),
        WITH_PROGRAM(a_study_of_settings_that_cannot_act_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
