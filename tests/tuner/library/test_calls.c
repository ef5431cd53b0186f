/* The library through its public header alone. test_python.py holds its numbers against the commands'. */
#include "tuner/library/rocetune.h"

#include "tests/support/jobs.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>

#define assert_done(call) ((call) == ROCETUNE_OK ? (void)0 : fail_at(__FILE__, __LINE__, "%s", why.text))
#define assert_bad(call, cause) (require((call) == ROCETUNE_BAD_INPUT), assert_contains(why.text, cause))

static rocetune_simulator *opened;
static rocetune_message why;

static int leave(void **state)
{
    rocetune_free(opened);
    opened = NULL;
    (void)setlocale(LC_ALL, "C");
    return scratch_leave(state);
}

#define WITH_LIBRARY(test) cmocka_unit_test_setup_teardown(test, scratch_enter, leave)

static void load(const char *yaml)
{
    rocetune_free(opened);
    write_text("scenario.yaml", yaml);
    assert_done(rocetune_load("scenario.yaml", NULL, &opened, &why));
}

static void load_incast(const char *more)
{
    write_incast(8, "1MB");
    load(formatted("%s%s", STAR_FABRIC FLOW_WORKLOAD, more));
}

static double metric(const char *workload, const char *name)
{
    double value;
    assert_done(rocetune_metric(opened, workload, name, &value, &why));
    return value;
}

static double simulated_us(const rocetune_options *options)
{
    rocetune_outcome outcome;
    assert_done(rocetune_simulate(opened, options, &outcome, &why));
    assert_int_equal(outcome, ROCETUNE_FINISHED);
    return metric(NULL, "iteration_time_us");
}

static rocetune_options with_seeds(int seed_count, int thread_count)
{
    rocetune_options options;
    rocetune_default_options(opened, &options);
    options.seed_count = seed_count;
    options.thread_count = thread_count;
    return options;
}

static double value_of(const char *name)
{
    double value;
    assert_done(rocetune_get(opened, name, &value, &why));
    return value;
}

static rocetune_setting listed(const char *name)
{
    rocetune_setting setting;
    for (int i = 0; rocetune_setting_at(opened, i, &setting); i++)
        if (strcmp(setting.name, name) == 0)
            return setting;
    return (rocetune_setting){0};
}

static rocetune_limits limits_now(void)
{
    rocetune_limits limits;
    assert_done(rocetune_check_limits(opened, &limits, &why));
    return limits;
}

TEST(a_lone_flow_takes_its_bytes_over_the_link_that_a_change_gives)
{
    write_incast(1, "100MB");
    write_text("scenario.yaml", STAR_FABRIC FLOW_WORKLOAD);
    char path[] = "scenario.yaml", change[] = "fabric.link=50G";
    assert_done(rocetune_load(path, (const char *[]){change, NULL}, &opened, &why));
    memset(path, 0, sizeof path); /* the library has its own copies */
    memset(change, 0, sizeof change);
    assert_between(simulated_us(NULL), 16000, 16000 * 1.07);
    assert_exactly(metric(rocetune_workload_name(opened, 0), "fabric_bytes"), metric(NULL, "fabric_bytes"));
    assert_null(rocetune_workload_name(opened, 1));
    assert_true(isnan(metric(NULL, "compute_time_us")));
}

TEST(bad_input_names_its_cause_and_changes_nothing)
{
    assert_bad(rocetune_load("absent.yaml", NULL, &opened, &why), "absent.yaml");
    assert_null(opened);
    assert_bad(rocetune_load("absent.yaml", (const char *[]){"kmin=1", NULL}, &opened, &why), "kmin=1");
    assert_int_equal(rocetune_load(NULL, NULL, &opened, NULL), ROCETUNE_BAD_INPUT);

    load_incast("");
    double value;
    rocetune_limits limits;
    assert_int_equal(rocetune_metric(opened, NULL, "pause_time_us", &value, &why), ROCETUNE_BAD_INPUT);
    assert_int_equal(rocetune_check_limits(opened, &limits, &why), ROCETUNE_BAD_INPUT);
    const double time_us = simulated_us(NULL);
    assert_bad(rocetune_metric(opened, NULL, "speed", &value, &why), "speed");
    assert_bad(rocetune_metric(opened, "nobody", "pause_time_us", &value, &why), "nobody");
    assert_bad(rocetune_set(opened, "kmn", 1e5, &why), "kmn");
    assert_bad(rocetune_set(opened, "credit", 1e6, &why), "credit");
    assert_bad(rocetune_set_text(opened, "kmin", "soon", &why), "soon");
    assert_bad(rocetune_get(opened, "kmin@leaf", &value, &why), "kmin@leaf");
    const double unheld[] = {999, -1, 3e9, NAN, INFINITY};
    for (int i = 0; i < COUNT_OF(unheld); i++)
        assert_bad(rocetune_set(opened, "kmin", unheld[i], &why), "kmin");

    rocetune_outcome outcome;
    const struct {
        rocetune_options options;
        const char *field;
    } cases[] = {{{.seed_count = 0, .thread_count = 1}, "seed_count"},
                 {{.seed_count = 1, .thread_count = 0}, "thread_count"},
                 {{.seed_count = 1, .thread_count = 1, .tolerance = NAN}, "tolerance"},
                 {{.seed_count = 1, .thread_count = 1, .engine = (rocetune_engine)2}, "engine"}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_bad(rocetune_simulate(opened, &cases[i].options, &outcome, &why), cases[i].field);
    assert_exactly(metric(NULL, "iteration_time_us"), time_us);
    assert_exactly(simulated_us(NULL), time_us);

    assert_done(rocetune_set(opened, "kmin", 2e6, &why));
    assert_bad(rocetune_check_settings(opened, &why), "kmax");
    assert_bad(rocetune_simulate(opened, NULL, &outcome, &why), "kmax");
}

TEST(a_number_is_rounded_to_what_a_device_holds_and_text_is_exact)
{
    load_incast("");
    assert_done(rocetune_set(opened, "pmax", 0.0749, &why));
    assert_exactly(value_of("pmax"), 0.07);
    assert_done(rocetune_set(opened, "rpg_time_reset", 54.6, &why));
    assert_exactly(value_of("rpg_time_reset"), 55);
    assert_done(rocetune_set_text(opened, "rpg_ai_rate", "1Gbps", &why));
    assert_exactly(value_of("rpg_ai_rate"), 1000);
    assert_done(rocetune_set_text(opened, "pmax", "0.5%", &why));
    assert_exactly(value_of("pmax"), 0.005);
    assert_done(rocetune_set_text(opened, "kmin@leaf", "20KB", &why));
    assert_exactly(listed("kmin@leaf").value, 20e3);
    assert_true(isnan(listed("kmin@leaf").today));

    assert_null(rocetune_warning(opened, 0));
    assert_done(rocetune_set_text(opened, "kmax", "400", &why));
    assert_contains(rocetune_warning(opened, 0), "kmax");
    rocetune_reset(opened);
    assert_null(rocetune_warning(opened, 0));
    assert_exactly(value_of("pmax"), 1);
    assert_null(listed("kmin@leaf").unit);
}

TEST(settings_are_listed_with_the_ranges_that_the_scenario_gives)
{
    load_incast("settings: {kmin: 30KB}\n"
                "tune: {vary: [kmin], ranges: {kmin: [20KB, 90KB]}, choices: {routing: [spray]}}\n");
    const rocetune_setting kmin = listed("kmin"), pmax = listed("pmax"), routing = listed("routing");
    assert_string_equal(kmin.unit, "bytes");
    assert_true(kmin.is_varied && kmin.is_logarithmic && kmin.low == 20e3 && kmin.high == 90e3);
    assert_exactly(kmin.today, 30e3);
    assert_true(!pmax.is_varied && pmax.low == 0.01 && pmax.high == 1 && pmax.step == 0.01);
    require(routing.choices);
    assert_string_equal(routing.choices[2], "spray");
    assert_int_equal(routing.offered_choices, 1U << 0 | 1U << 2);
    assert_null(listed("credit").unit);

    rocetune_setting each;
    for (int i = 0; rocetune_setting_at(opened, i, &each); i++) {
        require(each.unit && each.help);
        assert_done(rocetune_set(opened, each.name, each.low, &why));
        assert_done(rocetune_set(opened, each.name, each.high, &why));
        assert_exactly(value_of(each.name), each.high);
    }
}

TEST(the_pause_limit_follows_todays_settings_on_the_same_seeds)
{
    load_incast("settings: {kmin: 5KB, kmax: 20KB}\n");
    for (int seed_count = 1; seed_count <= 3; seed_count += 2) {
        const rocetune_options options = with_seeds(seed_count, 1);
        rocetune_reset(opened);
        const double floor_us = 0.01 * simulated_us(&options), today_us = metric(NULL, "pause_time_us");
        assert_true(limits_now().hold);

        assert_done(rocetune_set_text(opened, "preset", "pfc-only", &why));
        (void)simulated_us(&options);
        const rocetune_limits broken = limits_now();
        assert_true(!broken.hold && broken.excess > 0);
        assert_string_equal(broken.metric, "pause_time_us");
        assert_exactly(broken.value, metric(NULL, "pause_time_us"));
        assert_exactly(broken.limit, fmax(today_us, floor_us));
    }
    load_incast("settings: {preset: pfc-only}\ntune: {limits: {pause_time: none}}\n");
    (void)simulated_us(NULL);
    assert_true(limits_now().hold && !limits_now().metric);
}

TEST(a_deadlock_is_an_outcome_and_the_simulator_goes_on)
{
    write_text("ring.txt", "8 4 8\n4 5 6 7\n0 4 100G 1us 0\n1 5 100G 1us 0\n2 6 100G 1us 0\n3 7 100G 1us 0\n"
                           "4 5 100G 1us 0\n5 6 100G 1us 0\n6 7 100G 1us 0\n7 4 100G 1us 0\n");
    write_text("flows.csv",
               "src,dst,bytes,path\n0,3,9MB,4 5 6 7\n1,0,9MB,5 6 7 4\n2,1,9MB,6 7 4 5\n3,2,9MB,7 4 5 6\n");
    load("fabric: {file: ring.txt, switch_buffer: 8MB}\n" FLOW_WORKLOAD
         "settings: {kmin: 5KB, kmax: 20KB}\n");
    assert_done(rocetune_set_text(opened, "preset", "pfc-only", &why));
    rocetune_outcome outcome;
    assert_done(rocetune_simulate(opened, NULL, &outcome, &why));
    assert_int_equal(outcome, ROCETUNE_STALLED);
    assert_contains(why.text, "deadlock");
    assert_true(isnan(metric(NULL, "iteration_time_us")));
    assert_false(limits_now().hold);
    rocetune_reset(opened);
    assert_true(simulated_us(NULL) > 3 * 9e6 * 8 / 100e3);
}

static void *simulate_alone(void *time_us)
{
    rocetune_simulator *own;
    rocetune_outcome outcome;
    if (rocetune_load("scenario.yaml", NULL, &own, NULL) == ROCETUNE_OK &&
        rocetune_simulate(own, NULL, &outcome, NULL) == ROCETUNE_OK)
        (void)rocetune_metric(own, NULL, "iteration_time_us", time_us, NULL);
    rocetune_free(own);
    return NULL;
}

TEST(threads_change_no_number)
{
    load_incast("");
    const rocetune_options one = with_seeds(5, 1), three = with_seeds(5, 3);
    assert_exactly(simulated_us(&three), simulated_us(&one));
    pthread_t threads[4];
    double times_us[COUNT_OF(threads)] = {0};
    for (int t = 0; t < COUNT_OF(threads); t++)
        require(pthread_create(&threads[t], NULL, simulate_alone, &times_us[t]) == 0);
    for (int t = 0; t < COUNT_OF(threads); t++)
        require(pthread_join(threads[t], NULL) == 0);
    for (int t = 0; t < COUNT_OF(threads); t++)
        assert_exactly(times_us[t], simulated_us(NULL));
}

static void interrupt_at_second_word(void *heard_count, double seconds_left)
{
    assert_between(seconds_left, 0, 1e6);
    if (++*(int *)heard_count == 2)
        rocetune_interrupt(opened);
}

TEST(an_interrupt_stops_one_call_only)
{
    load_incast("");
    int heard_count = 0;
    rocetune_options options = with_seeds(50, 1);
    options.on_progress = interrupt_at_second_word;
    options.context = &heard_count;
    rocetune_outcome outcome;
    double value;
    assert_int_equal(rocetune_simulate(opened, &options, &outcome, &why), ROCETUNE_INTERRUPTED);
    assert_int_equal(heard_count, 2);
    assert_int_equal(rocetune_metric(opened, NULL, "pause_time_us", &value, &why), ROCETUNE_BAD_INPUT);
    assert_true(simulated_us(NULL) > 0);
}

/* The scope's name has a decimal point, and is looked up on every thread. */
static double time_with_fractions_us(void)
{
    write_incast(4, "0.5MB");
    load("fabric: {servers: 5, link: 2.5Gbps, switch_buffer: 4.5MB}\n" FLOW_WORKLOAD
         "settings: {pmax: 0.25}\n");
    assert_done(rocetune_set_text(opened, "kmin@2.5Gbps", "1.5KB", &why));
    assert_done(rocetune_set(opened, "kmax@2.5Gbps", 9000, &why));
    assert_exactly(value_of("pmax") * value_of("kmin@2.5Gbps"), 375);
    const rocetune_options options = with_seeds(16, 4);
    return simulated_us(&options);
}

TEST(a_decimal_comma_in_the_host_changes_nothing)
{
    const double expected_us = time_with_fractions_us();
    // NOLINTNEXTLINE(cert-env33-c): the command is fixed
    require(system("localedef -i de_DE -f ISO-8859-1 ./comma") == 0);
    require(setenv("LOCPATH", ".", 1) == 0 && setlocale(LC_ALL, "comma"));
    assert_exactly(time_with_fractions_us(), expected_us);
    assert_string_equal(formatted("%.1f", 0.5), "0,5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_LIBRARY(a_lone_flow_takes_its_bytes_over_the_link_that_a_change_gives),
        WITH_LIBRARY(bad_input_names_its_cause_and_changes_nothing),
        WITH_LIBRARY(a_number_is_rounded_to_what_a_device_holds_and_text_is_exact),
        WITH_LIBRARY(settings_are_listed_with_the_ranges_that_the_scenario_gives),
        WITH_LIBRARY(the_pause_limit_follows_todays_settings_on_the_same_seeds),
        WITH_LIBRARY(a_deadlock_is_an_outcome_and_the_simulator_goes_on),
        WITH_LIBRARY(threads_change_no_number),
        WITH_LIBRARY(an_interrupt_stops_one_call_only),
        WITH_LIBRARY(a_decimal_comma_in_the_host_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
