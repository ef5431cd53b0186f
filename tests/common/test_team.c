/* Threads that share short rounds of work. */
#include "common/team.h"
#include "tests/support/check.h"

#include <time.h>

typedef struct {
    int64_t added, totals[TEAM_MOST_THREADS];
} tally;

static void add(void *context, int part)
{
    tally *own = context;
    own->totals[part] += own->added;
}

/* With more threads than cores too, and after they have gone to sleep. */
TEST(each_part_of_each_round_is_done_once)
{
    enum { ROUNDS = 2000 };
    for (int wanted = 1; wanted <= 2 * TEAM_MOST_THREADS; wanted *= 2) {
        thread_team *team = team_start(wanted);
        const int size = wanted < TEAM_MOST_THREADS ? wanted : TEAM_MOST_THREADS;
        tally counted = {0};
        assert_int_equal(team_size(team), size);
        for (counted.added = 1; counted.added <= ROUNDS; counted.added++) {
            team_run(team, add, &counted);
            assert_int_equal(counted.totals[size - 1], counted.added * (counted.added + 1) / 2);
            if (counted.added == ROUNDS / 2)
                assert_int_equal(nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL), 0);
        }
        team_stop(team);
        for (int part = 0; part < TEAM_MOST_THREADS; part++)
            assert_int_equal(counted.totals[part], part < size ? ROUNDS * (ROUNDS + 1) / 2 : 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_part_of_each_round_is_done_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
