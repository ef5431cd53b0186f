/* The fluid engine with no runtime around it. */
#include "simcore/fluid/engine.h"
#include "tests/support/star.h"

TEST(a_lone_flow_takes_no_steps)
{
    sim_traffic *traffic = star_traffic();
    const sim_ps time_ps = star_time_ps(&sim_fluid_engine, traffic, 1, 1e9);
    assert_near((double)(time_ps - traffic_round_trip_ps(traffic->pairs)), 1e9 / STAR_BYTES_PER_PS, 1e-9);
    assert_int_equal(traffic->result->work_count, 1);
}

TEST(two_flows_share_a_port_and_queue_what_it_cannot_send)
{
    sim_traffic *traffic = star_traffic();
    assert_near((double)star_time_ps(&sim_fluid_engine, traffic, 2, 8e6), 16e6 / STAR_BYTES_PER_PS, 0.005);
    assert_near(traffic->result->ports[5].peak_queue_bytes, 8e6, 0.025);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_lone_flow_takes_no_steps),
        IN_SCRATCH(two_flows_share_a_port_and_queue_what_it_cannot_send),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
