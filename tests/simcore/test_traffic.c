/* When a sender hears that its messages have ended. */
#include "tests/support/star.h"

enum { TAG = 7, LATE_PS = 30 };

TEST(messages_of_one_transfer_end_as_one_with_the_latest)
{
    sim_traffic *traffic = star_traffic();
    for (int round = 0; round < 3; round++) {
        const int completion = traffic_expect(traffic, 2, TAG + round);
        traffic_post(traffic, &traffic->pairs[0], 100, completion, 0);
        traffic_post(traffic, &traffic->pairs[1], 100, completion, 0);
        traffic_complete_message(traffic, &traffic->pairs[0], 900);
        assert_int_equal(sim_agenda_next_ps(&traffic->agenda), SIM_NEVER);
        traffic_complete_message(traffic, &traffic->pairs[1], 500);
        const sim_event event = sim_agenda_take(&traffic->agenda);
        assert_int_equal(event.at_ps, 900);
        assert_int_equal(event.subject, TAG + round);
    }
    assert_int_equal(traffic->completions.count, 1);
}

TEST(a_late_message_ends_sooner_unless_it_would_have_waited_anyway)
{
    sim_traffic *traffic = star_traffic();
    traffic->late_ps = LATE_PS;
    for (int posted = 0; posted < 2; posted++)
        traffic_post(traffic, traffic->pairs, 100, traffic_expect(traffic, 1, TAG), 100);
    traffic_complete_message(traffic, traffic->pairs, 500);
    traffic_complete_message(traffic, traffic->pairs, 900);
    assert_int_equal(sim_agenda_take(&traffic->agenda).at_ps, 500 - LATE_PS);
    assert_int_equal(sim_agenda_take(&traffic->agenda).at_ps, 900);

    const sim_ps sent_ps = 2000, idle_ps = LATE_PS / 3;
    traffic_post(traffic, &traffic->pairs[1], 100, traffic_expect(traffic, 1, TAG), 0);
    traffic_complete_message(traffic, &traffic->pairs[1],
                             sent_ps + traffic_round_trip_ps(&traffic->pairs[1]));
    traffic_post(traffic, &traffic->pairs[1], 100, traffic_expect(traffic, 1, TAG), sent_ps + idle_ps);
    traffic_complete_message(traffic, &traffic->pairs[1], PS_PER_US);
    assert_int_equal(sim_agenda_take(&traffic->agenda).at_ps, PS_PER_US - idle_ps);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(messages_of_one_transfer_end_as_one_with_the_latest),
        IN_SCRATCH(a_late_message_ends_sooner_unless_it_would_have_waited_anyway),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
