/* A study's result on its way into the database and back. */
#include "tests/support/values.h"
#include "tuner/result/result.h"

#define ONE(type, ...)                               \
    {                                                \
        BOXED(&test_memory, type, __VA_ARGS__), 1, 1 \
    }

static metrics metrics_from(double first)
{
    metrics made;
    for (int id = 0; id < METRIC_COUNT; id++)
        made.of[id] = first + id;
    return made;
}

static sample_summary sample_with(double kmin_bytes)
{
    const member_summary member = {
        "ring", 0.5, 4, metrics_from(100), ONE(size_class_summary, {0, NAN, 12, 1.5, 2.5}), 1.25};
    const training_summary trained = {ONE(straggler_summary, {2, 3, "both", 1.75, 2.25, 6}),
                                      ONE(remedy, REMEDY_WITHHOLD), true};
    const workload_summary workload = {
        "dense",
        1,
        metrics_from(200),
        ONE(link_summary, {"leaf 9 -> host 0", 0.875, 10, 20, 30}),
        ONE(member_summary, member),
        BOXED(&test_memory, training_summary, trained),
        BOXED(&test_memory, collective_summary, {"all-reduce", 8, 1e6, 11, 19.25})};
    return (sample_summary){ONE(setting_entry, {{SETTING_KMIN, "spine"}, kmin_bytes}),
                            metrics_from(kmin_bytes), .members = workload.members,
                            .workloads = ONE(workload_summary, workload)};
}

/* No two numbers of one struct are alike, so that fields which were swapped would show. */
static study_result whole_result(void)
{
    const search_estimate gain = {.mean = 0.25, .low = 0.125, .high = 0.375};
    const step_summary step = {PLACE_SWITCHES,
                               ONE(const char *, "kmin@spine"),
                               BOXED(&test_memory, search_estimate, gain),
                               {.mean = 0.5, .low = NAN, .high = NAN},
                               true,
                               "cumulus",
                               BOXED(&test_memory, halfway_summary, {gain, 40}),
                               sample_with(4e5)};
    const guard_course course = {{1, 2, 3}, 4, ONE(guard_figures, {5, 6, 7})};
    const entrant_summary trial = {"trial 3", BOXED(&test_memory, trial_summary, {3, 0.625}),
                                   gain,      true,
                                   false,     .taken = sample_with(5e5)};
    const entrant_summary stalled = {"pfc-only",
                                     NULL,
                                     {.mean = NAN, .low = NAN, .high = NAN},
                                     false,
                                     true,
                                     .taken = {.measured = no_metrics(), .stall = "deadlock"},
                                     .fate = BOXED(&test_memory, entrant_fate, FATE_STALLS)};
    return (study_result){
        .heading = {7, "job.yaml", "bayes", 1ULL << 60, 200, 5, true, true},
        .is_change = true,
        .reason = "why",
        .steps = ONE(step_summary, step),
        .changed = step.changed,
        .on_bound = ONE(const char *, "pmax"),
        .notes = ONE(note, {"on-bound", "words"}),
        .current = sample_with(1e5),
        .recommended = step.after,
        .gain = gain,
        .causes = ONE(cause_summary, {CAUSE_OVERSUBSCRIPTION, 80, 0.75, "thin",
                                      ONE(named_link, {"leaf 8", "spine 10"}), ONE(const char *, "host 1"),
                                      ONE(tried_remedy, {"add spines", "fabric.spines=4", 0.0625}), 4}),
        .limits = ONE(workload_limits, {"dense", NAN, 50, 60}),
        .guards = ONE(guard_summary, {"incast", "incast of 7", "packet", 6, NULL,
                                      BOXED(&test_memory, guard_course, course)}),
        .toll = {0.03125, ONE(const char *, "incast")},
        .confirmation = {"packet", 9000000, 32, 6, 0.5, 1e12, 0.001, true},
        .challenger = trial,
        .baselines = ONE(entrant_summary, stalled),
        .finalists = ONE(entrant_summary, trial),
    };
}

static const char *stored(const study_result *result)
{
    const char *text;
    assert_ok(write_json(encode_result(result), SHOWN_DIGITS, &test_memory, &text, &said));
    return text;
}

static study_result read_back(const char *text)
{
    study_result read;
    assert_ok(read_result(text, &test_memory, &read, &said));
    return read;
}

TEST(decoding_gives_what_was_encoded)
{
    const study_result whole = whole_result();
    study_result read = read_back(stored(&whole));
    read.stored = NULL; /* so that it is encoded from its fields */
    assert_string_equal(stored(&read), stored(&whole));

    assert_true(read.heading.seed == whole.heading.seed && read.is_change && !read.is_confirmed);
    assert_true(read.has_causes && read.has_guards);
    assert_memory_equal(&read.current.measured, &whole.current.measured, sizeof(metrics));
    const step_summary *step = read.steps.items;
    assert_true(step->where == PLACE_SWITCHES && step->gain->low == 0.125 && isnan(step->total_gain.low));
    assert_exactly(step->halfway->pause_time_us, 40);
    assert_string_equal(step->after.values.items->key.scope, "spine");
    assert_exactly(step->after.values.items->value, 4e5);
    const workload_summary *workload = step->after.workloads.items;
    assert_int_equal(*workload->training->remedies.items, REMEDY_WITHHOLD);
    assert_exactly(workload->members.items->by_size.items->tail_slowdown, 2.5);
    assert_exactly(workload->collective->busbw, 19.25);
    assert_string_equal(read.causes.items->links.items->b, "spine 10");
    assert_exactly(read.guards.items->course->steps.items->pause_time_us, 6);
    assert_true(!read.baselines.items->trial && read.finalists.items->trial->number == 3);
    assert_string_equal(read.baselines.items->taken.stall, "deadlock");
    require(read.baselines.items->fate != NULL);
    assert_int_equal(*read.baselines.items->fate, FATE_STALLS);
    assert_null(read.challenger.fate);
    assert_null(read.finalists.items->taken.stall);
}

TEST(the_decoder_supplies_what_an_earlier_release_did_not_store)
{
    const study_result read = read_back(
        "{\"finished\": true, \"verdict\": \"change\", \"confirmed\": true, \"changed\": [\"queue_pairs\", \"kmin\"], \"confirmation\": {\"seeds\": 6},"
        "\"current\": {\"settings\": {\"kmin\": 20000, \"queue_pairs\": 1}}, \"recommended\": {\"settings\": {\"kmin\": 40000, \"queue_pairs\": 4}}}");
    assert_true(!read.has_causes && !read.has_guards && !read.heading.is_calibrated);
    assert_true(read.confirmation.is_semifinal_on_packets);
    assert_int_equal(read.steps.count, 2);
    const step_summary *steps = read.steps.items;
    assert_true(steps[0].where == PLACE_SWITCHES && steps[1].where == PLACE_JOB && !steps[0].gain);
    setting_change change;
    assert_true(
        setting_list_change("queue_pairs", &before_step(&read, 1)->values, &steps[1].after.values, &change));
    assert_true(change.is_raised);
    assert_exactly(number_at(kept_value(encode_result(&read)), "steps.0.settings.kmin"), 40000);
}

TEST(a_damaged_setting_or_place_is_refused_by_name)
{
    study_result read;
    assert_refused(read_result("{\"steps\": [{\"where\": \"attic\"}]}", &test_memory, &read, &said), "attic");
    assert_refused(read_result("{\"steps\": [], \"current\": {\"settings\": {\"pmax\": 7}}}", &test_memory,
                               &read, &said),
                   "pmax");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_VALUES(decoding_gives_what_was_encoded),
        WITH_VALUES(the_decoder_supplies_what_an_earlier_release_did_not_store),
        WITH_VALUES(a_damaged_setting_or_place_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
