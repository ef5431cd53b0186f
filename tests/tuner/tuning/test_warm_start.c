/* Studies that begin with what earlier ones found, on a made-up simulator. */
#include "tests/support/made_up.h"
#include "tests/support/sql.h"

#include <stdlib.h>

#define BOTH "vary: [kmin, rpg_time_reset], seeds: 1, confirm: 0"

static double best_timer;

static void bowl(made_up_run *run)
{
    run->time_us = 1000 * (1 + pow(run->timer - best_timer, 2) + 0.1 * pow(log10(run->kmin_bytes / 50e3), 2));
}

/* The fastest timers pause. */
static void bowl_with_cliff(made_up_run *run)
{
    bowl(run);
    run->pause_us = run->timer < 0.4 ? 500 : 0;
}

static json_t *study_of(const char *fabric_keys, const char *tune, study_request request)
{
    json_t *result;
    request.seed = 1;
    request.is_without_guards = true;
    assert_ok(run_study(fabric_keys, tune, request, &result));
    return result;
}

static json_t *warm(const char *tune, int trial_count)
{
    return study_of("", tune, (study_request){.trial_count = trial_count, .wants_warm_start = true});
}

static json_t *first_study(void (*made_up_behaviour)(made_up_run *))
{
    best_timer = 0.2;
    return result_of(made_up_behaviour, BOTH, 24);
}

/* Of each of a study's trials that meet the condition, in which `settings` is JSON. */
static const char *listed(int study_id, const char *what, const char *condition)
{
    return sql_text(
        "trials.db",
        formatted("SELECT coalesce(group_concat(it, ' '), '') FROM (SELECT %s AS it FROM trial JOIN candidate"
                  " ON candidate.id = candidate WHERE trial.study = %d AND %s ORDER BY number)",
                  what, study_id, condition));
}

static double value_in(int study_id, int trial, const char *key)
{
    return json_number_value(
        json_object_get(parsed(listed(study_id, "settings", formatted("number = %d", trial))), key));
}

static int carried_count(json_t *result)
{
    const char *text = note_text(result, "warm-start"), *last = text ? strstr(text, " to ") : NULL;
    return last ? (int)strtol(last + 4, NULL, 10) : text != NULL;
}

TEST(the_advice_and_the_best_trials_within_the_limits_come_first_and_are_simulated_again)
{
    json_t *cold = first_study(bowl_with_cliff);
    assert_string_equal(text_at(cold, "verdict"), "change");
    assert_string_not_equal(listed(1, "number", "excess > 0 AND objective < 0"), "");
    best_timer = 0.3;
    const int count = carried_count(warm(BOTH, 12));
    assert_between(count, 3, 8);
    assert_string_equal(listed(2, "settings", "number = 0"), listed(1, "settings", "number = 0"));
    assert_near(value_in(2, 1, "kmin"), number_at(cold, "recommended.settings.kmin"), 0.005);
    assert_exactly(value_in(2, 1, "rpg_time_reset"), number_at(cold, "recommended.settings.rpg_time_reset"));
    for (int trial = 2; trial <= count; trial++) {
        const char *is_it = formatted("number = %d", trial);
        const char *earlier = listed(
            1, "objective",
            formatted("excess <= 0 AND objective < 0 AND settings = '%s'", listed(2, "settings", is_it)));
        assert_string_not_equal(earlier, "");
        assert_string_not_equal(earlier, listed(2, "objective", is_it));
    }
    assert_string_equal(sql_text("trials.db", "SELECT count(DISTINCT candidate) FROM trial WHERE study = 2"),
                        "12");
}

TEST(values_are_kept_to_the_ranges_and_to_what_is_varied)
{
    (void)first_study(bowl);
    json_t *result = warm(
        "vary: [rpg_time_reset, rpg_ai_rate], ranges: {rpg_time_reset: [100, 900]}, seeds: 1, confirm: 0",
        12);
    assert_true(carried_count(result) > 0);
    assert_exactly(value_in(2, 1, "rpg_time_reset"), 100);
    assert_exactly(value_in(2, 1, "rpg_ai_rate"), value_in(2, 0, "rpg_ai_rate"));
    for (int trial = 1; trial < 12; trial++) {
        assert_exactly(value_in(2, trial, "kmin"), value_in(2, 0, "kmin"));
        assert_between(value_in(2, trial, "rpg_time_reset"), 100, 900);
    }
    assert_string_equal(sql_text("trials.db", "SELECT count(DISTINCT candidate) FROM trial WHERE study = 2"),
                        "12");
}

TEST(a_scope_takes_the_general_value_that_held_there)
{
    const double kmin = number_at(first_study(bowl), "recommended.settings.kmin");
    (void)warm("vary: [kmin@leaf], seeds: 1, confirm: 0", 2);
    assert_near(value_in(2, 1, "kmin@leaf"), kmin, 0.005);
    assert_exactly(value_in(2, 1, "kmin"), value_in(2, 0, "kmin"));
}

TEST(without_a_study_of_this_fabric_the_study_is_an_ordinary_one)
{
    static const char *const others[] = {", switch_buffer: 7MB", ", leaves: 3, spines: 1"};
    const study_request asked = {.trial_count = 24, .wants_warm_start = true};
    best_timer = 0.2;
    behaviour = bowl;
    for (int i = 0; i < COUNT_OF(others); i++)
        assert_false(has_note(study_of(others[i], BOTH, asked), "warm-start"));
    assert_false(has_note(study_of("", BOTH, asked), "warm-start"));
    assert_false(has_note(first_study(bowl), "warm-start"));
    assert_string_equal(listed(3, "settings", "true"), listed(4, "settings", "true"));

    (void)study_of(others[0], BOTH, asked);
    assert_string_equal(sql_text("trials.db", "SELECT group_concat(DISTINCT source) FROM warm_start"), "1");
}

TEST(a_damaged_study_is_passed_over_and_an_unfinished_one_serves)
{
    (void)first_study(bowl);
    (void)first_study(bowl);
    run_sql("trials.db",
            "UPDATE study SET result = NULL WHERE id = 1; UPDATE study SET batch = 0 WHERE id = 2");
    assert_true(carried_count(warm(BOTH, 12)) > 1);
    assert_string_equal(sql_text("trials.db", "SELECT group_concat(DISTINCT source) FROM warm_start"), "1");
}

TEST(only_a_study_with_something_to_carry_over_is_warm)
{
    const study_request asked = {.search = "random", .trial_count = 40, .wants_warm_start = true};
    best_timer = 0.2;
    behaviour = bowl;
    assert_false(has_note(study_of("", BOTH, asked), "warm-start"));
    assert_true(has_note(study_of("", BOTH, asked), "warm-start"));
    json_t *unrelated = study_of("", "vary: [rpg_ai_rate, rpg_hai_rate], seeds: 1, confirm: 0", asked);
    assert_false(has_note(unrelated, "warm-start"));
}

TEST(a_local_method_sets_out_from_the_best_that_was_carried_over)
{
    (void)first_study(bowl);
    const int count = carried_count(
        study_of("", BOTH, (study_request){.search = "bobyqa", .trial_count = 12, .wants_warm_start = true}));
    const double best_kmin = strtod(
        listed(2, "settings ->> 'kmin'",
               formatted("objective = (SELECT min(objective) FROM trial WHERE study = 2 AND number <= %d)",
                         count)),
        NULL);
    assert_true(best_kmin != value_in(2, 0, "kmin"));
    assert_true(value_in(2, count + 1, "kmin") == best_kmin ||
                value_in(2, count + 2, "kmin") == best_kmin); /* it moves one setting at a time */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(the_advice_and_the_best_trials_within_the_limits_come_first_and_are_simulated_again),
        WITH_PROGRAM(values_are_kept_to_the_ranges_and_to_what_is_varied),
        WITH_PROGRAM(a_scope_takes_the_general_value_that_held_there),
        WITH_PROGRAM(without_a_study_of_this_fabric_the_study_is_an_ordinary_one),
        WITH_PROGRAM(a_damaged_study_is_passed_over_and_an_unfinished_one_serves),
        WITH_PROGRAM(only_a_study_with_something_to_carry_over_is_warm),
        WITH_PROGRAM(a_local_method_sets_out_from_the_best_that_was_carried_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
