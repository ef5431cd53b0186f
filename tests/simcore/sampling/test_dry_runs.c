/* What dry runs learn of two communicators, each of one queue pair. */
#include "simcore/sampling/dry_runs.h"
#include "tests/support/star.h"

static const sim_transfer transfers[] = {{0, SIM_NO_TRANSFER, .share = 1},
                                         {1, SIM_NO_TRANSFER, .share = 0.5}};
static const sim_pattern first = {transfers, 1, 1, .name = "first"},
                         second = {transfers + 1, 1, 1, .name = "second"};

static sim_setup star_setup(void)
{
    static const sim_connection connections[] = {{0, 1}, {1, 1}};
    sim_setup setup = *star_traffic()->setup;
    setup.connection_count = 2;
    setup.connections = connections;
    return setup;
}

/* Both begin together, and the run ends with the first. Returns that one's time. */
static sim_ps run_once(dry_runs *runs)
{
    int first_cause = 0, second_cause = 0;
    dry_runs_begin_measuring(runs);
    const sim_ps time_ps =
        dry_runs_post(runs, &(sim_operation){.pattern = &first, .bytes = 1e6}, &first_cause);
    (void)dry_runs_post(runs, &(sim_operation){.pattern = &second, .bytes = 1e6}, &second_cause);
    dry_runs_end_one(runs, first_cause);
    return time_ps;
}

TEST(only_what_the_end_waited_for_is_critical)
{
    const sim_setup setup = star_setup();
    dry_runs runs;
    dry_runs_open(&runs, &setup, &test_memory);
    sim_ps longest_ps = 0;
    for (int run = 0; run < 8; run++) {
        const sim_ps time_ps = run_once(&runs);
        assert_between((double)time_ps * STAR_BYTES_PER_PS, 1e6, 3e6);
        longest_ps = sim_later(longest_ps, time_ps);
    }
    assert_exactly(dry_runs_find(&runs, &first)->critical_ps, (double)longest_ps);
    assert_exactly(dry_runs_find(&runs, &second)->critical_ps, 0);
    assert_near(dry_runs_find(&runs, &second)->link_ps_per_byte, 0.5 / STAR_BYTES_PER_PS, 1e-12);
    assert_true(dry_runs_find(&runs, &first)->settings == dry_runs_find(&runs, &second)->settings);
}

TEST(a_nic_with_other_rules_sets_its_communicator_apart)
{
    sim_setup setup = star_setup();
    dcqcn_rules slow = *setup.rules[0];
    slow.increase_period_ps = 1000 * (sim_ps)PS_PER_US;
    setup.rules = (const dcqcn_rules *[]){setup.rules[0], &slow, setup.rules[2]};
    dry_runs runs;
    dry_runs_open(&runs, &setup, &test_memory);
    (void)run_once(&runs);
    assert_true(dry_runs_find(&runs, &first)->settings != dry_runs_find(&runs, &second)->settings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(only_what_the_end_waited_for_is_critical),
        IN_SCRATCH(a_nic_with_other_rules_sets_its_communicator_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
