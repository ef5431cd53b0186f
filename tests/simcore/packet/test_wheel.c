#include "common/random.h"
#include "simcore/packet/wheel.h"
#include "tests/support/check.h"

TEST(the_agenda_gives_events_by_time_and_then_as_they_came)
{
    arena memory = {0};
    sim_agenda agenda = {0};
    random_stream random = random_open(1, 0);
    for (int i = 0; i < 500; i++)
        sim_agenda_add(&agenda, &memory, random_below(&random, 40), 0, i);
    sim_event last = {.at_ps = -1};
    for (int i = 0; i < 500; i++) {
        const sim_event next = sim_agenda_take(&agenda);
        assert_true(next.at_ps > last.at_ps || (next.at_ps == last.at_ps && next.subject > last.subject));
        last = next;
    }
    assert_int_equal(sim_agenda_next_ps(&agenda), SIM_NEVER);
    arena_release(&memory);
}

/* The heap is the wheel's plain twin. Each event that is taken adds another, near or far. */
TEST(the_wheel_gives_the_same_times_as_the_agenda)
{
    static event_wheel wheel;
    arena memory = {0};
    sim_agenda agenda = {0};
    random_stream random = random_open(2, 0);
    wheel_open(&wheel, &memory, 4, 0);
    sim_ps now_ps = 0;
    for (int added = 0; added < 20000;) {
        for (; agenda.heap.count < 30; added++) {
            wheel_node *node = wheel_new_node(&wheel);
            require(node);
            node->at_ps = now_ps + 16 * (sim_ps)pow(5000, random_unit(&random));
            wheel_add(&wheel, node);
            sim_agenda_add(&agenda, &memory, node->at_ps, 0, added);
        }
        wheel_node *node = wheel_take_slot(&wheel, SIM_NEVER - 1);
        require(node);
        for (; node; node = node->next) {
            now_ps = sim_agenda_take(&agenda).at_ps;
            assert_int_equal(node->at_ps, now_ps);
        }
    }
    arena_release(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_agenda_gives_events_by_time_and_then_as_they_came),
        cmocka_unit_test(the_wheel_gives_the_same_times_as_the_agenda),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
