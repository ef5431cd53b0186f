/* The packet engine with no runtime around it. */
#include "simcore/packet/engine.h"
#include "tests/support/star.h"

/* Each packet is stored before it is forwarded, which the round trip holds. */
TEST(packets_leave_back_to_back)
{
    const double bytes = 1000 * 4178.0;
    for (int pair_count = 1; pair_count <= 2; pair_count++) {
        sim_traffic *traffic = star_traffic();
        const sim_ps time_ps = star_time_ps(&sim_packet_engine, traffic, pair_count, bytes);
        assert_near((double)(time_ps - traffic_round_trip_ps(traffic->pairs)),
                    pair_count * bytes / STAR_BYTES_PER_PS, 1e-6);
        assert_near(traffic->result->ports[5].peak_queue_bytes, (pair_count - 1) * bytes, 0.002);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {IN_SCRATCH(packets_leave_back_to_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
