/* Times that arithmetic gives, on both engines. */
#include "tests/support/jobs.h"

/* On the wire at 100 Gb/s, with the default 82 bytes of header for every 4,096. */
static double wire_us(double payload_bytes)
{
    return (payload_bytes + ceil(payload_bytes / 4096) * 82) * 8 / 100e3;
}

/* Through one switch: four link delays, one packet stored and forwarded, and the acknowledgement twice. */
static const double ROUND_TRIP_US = 4 + (4178 + 2 * 60) * 8 / 100e3;

static void assert_time_on_both(const char *changes, double expected_us, double share)
{
    for (int e = 0; e < 2; e++)
        assert_near(time_us(run_seeds(both_engines[e], 1, changes)), expected_us, share);
}

TEST(one_flow_takes_its_bytes_over_the_rate_and_a_round_trip)
{
    write_incast(1, "4096000");
    assert_ok(load_text(STAR_FABRIC FLOW_WORKLOAD));
    assert_time_on_both("", wire_us(4096000) + ROUND_TRIP_US, 1e-5);
}

TEST(a_flow_starts_its_delay_after_the_last_that_it_waits_for)
{
    write_text("flows.csv",
               "id,src,dst,bytes,delay_us,after\na,1,0,409600,7,\nb,2,3,4096000,0,\nc,4,5,409600,100,a b\n");
    assert_ok(load_text(STAR_FABRIC FLOW_WORKLOAD));
    assert_time_on_both("", wire_us(4096000) + 100 + wire_us(409600) + 2 * ROUND_TRIP_US, 1e-5);
}

TEST(a_window_allows_its_bytes_in_each_round_trip)
{
    write_incast(1, "40960000");
    assert_ok(load_text(STAR_FABRIC "workload: {flows: flows.csv, window: 16712}\n")); /* four packets */
    assert_time_on_both("", 2500 * (ROUND_TRIP_US + wire_us(4096) / 2), 0.04);
}

TEST(pfc_alone_keeps_the_bottleneck_busy_and_pauses_the_senders)
{
    write_incast(8, "4096000");
    assert_ok(load_text(STAR_FABRIC FLOW_WORKLOAD "settings: {preset: pfc-only}\n"));
    assert_time_on_both("", 8 * wire_us(4096000) + ROUND_TRIP_US, 1e-3);
    for (int e = 0; e < 2; e++) {
        const metrics measured = run_seeds(both_engines[e], 1, "");
        /* Seven of eight are paused until the buffer holds all that is left. */
        assert_near(measured.of[METRIC_PAUSE_TIME],
                    7 * (time_us(measured) - wire_us(measured.of[METRIC_PEAK_QUEUE])), 0.05);
        assert_exactly(measured.of[METRIC_OVERFLOW], 0);
    }
}

TEST(a_wide_incast_does_not_leap_past_pfc_in_one_step)
{
    write_incast(120, "1MB");
    assert_ok(load_text("fabric: {servers: 121, link: 100Gbps, switch_buffer: 16MB}\n" FLOW_WORKLOAD));
    /* Packets also fill the ports' headroom, which a fluid never enters. */
    assert_between(run_seeds(&sim_fluid_engine, 1, "preset=pfc-only").of[METRIC_PEAK_QUEUE],
                   0.95 * (16e6 - 121 * (4096 + 37500)),
                   run_seeds(&sim_packet_engine, 1, "preset=pfc-only").of[METRIC_PEAK_QUEUE]);
}

TEST(too_little_headroom_overflows_on_packets)
{
    write_incast(8, "1MB");
    assert_ok(
        load_text("fabric: {servers: 9, link: 100Gbps, switch_buffer: 1MB, headroom: 5KB}\n" FLOW_WORKLOAD));
    assert_between(run_seeds(&sim_packet_engine, 1, "preset=pfc-only").of[METRIC_OVERFLOW], 1, 8.2e6);
}

TEST(a_paused_uplink_holds_back_a_flow_that_is_not_congested)
{
    /* Hosts 4 to 6 and 1 flood host 0. The victim, 7 to 2, shares only the fast link between the leaves. */
    write_text(
        "flows.csv",
        "id,src,dst,bytes,after\na,4,0,9MB,\nb,5,0,9MB,\nc,6,0,9MB,\nd,1,0,9MB,\nvictim,7,2,9MB,\nnext,7,3,40MB,victim\n");
    const char *shape =
        "fabric: {servers: 8, leaves: 2, spines: 1, link: 100Gbps, uplink: 800Gbps, switch_buffer: %s}\n" FLOW_WORKLOAD;
    for (int e = 0; e < 2; e++) {
        assert_ok(load_text(formatted(shape, "1GB")));
        assert_near(time_us(run_seeds(both_engines[e], 1, "preset=pfc-only")), wire_us(49e6), 0.03);
        assert_ok(load_text(formatted(shape, "2MB")));
        assert_between(time_us(run_seeds(both_engines[e], 1, "preset=pfc-only")),
                       wire_us(49e6) + wire_us(9e6), wire_us(76e6));
    }
}

TEST(a_ring_all_reduce_takes_two_n_minus_one_steps)
{
    assert_ok(load_text(
        "fabric: {servers: 4, link: 100Gbps}\n"
        "workload: {layers: [{bytes: 16384000, forward: 1ms, backward: 2ms}], piece_overhead: 0us, " SIMPLE_RINGS
        "}\n" NO_LATENCY));
    /* Every link also carries the acknowledgements of the flow that comes the other way. */
    const double step_us = wire_us(4096000) * (1 + 60.0 / 4178) + ROUND_TRIP_US;
    assert_time_on_both("", 3000 + 6 * step_us, 2e-3);
    const metrics measured = run_seeds(&sim_fluid_engine, 1, "");
    assert_exactly(measured.of[METRIC_FABRIC_BYTES], 2 * 3 * 16384000);
    assert_near(measured.of[METRIC_EXPOSED_FABRIC_TIME], 6 * step_us, 4e-3);
}

TEST(inside_one_server_a_ring_stays_on_nvlink)
{
    assert_ok(load_text(
        "fabric: {servers: 1, gpus_per_server: 8, link: 100Gbps, nvlink: 800Gbps}\n"
        "workload: {layers: [{bytes: 80MB, forward: 1ms, backward: 2ms}], piece_overhead: 0us, " SIMPLE_RINGS
        "}\n"));
    const metrics measured = run_seeds(&sim_fluid_engine, 1, "");
    assert_near(measured.of[METRIC_EXPOSED_NVLINK_TIME], 2 * 7.0 / 8 * 80e6 * 8 / 800e3, 1e-6);
    assert_exactly(measured.of[METRIC_EXPOSED_FABRIC_TIME], 0);
    assert_exactly(measured.of[METRIC_FABRIC_BYTES], 0);
}

TEST(a_compute_bound_job_takes_its_compute_time)
{
    assert_ok(load_text("fabric: {servers: 4, link: 100Gbps}\n"
                        "workload:\n  layers:\n  - {forward: 5ms, backward: 10ms}\n"
                        "  - {bytes: 1MB, forward: 1ms, backward: 2ms, repeat: 3}\n"));
    assert_time_on_both("bucket=1MB", 24000, 1e-9);
}

TEST(a_credit_of_one_piece_is_stop_and_wait)
{
    assert_ok(load_text(
        "fabric: {servers: 2, link: 100Gbps}\n"
        "workload: {layers: [{bytes: 4096000, forward: 1ms, backward: 2ms}], framework: bytescheduler,\n"
        "           sync: parameter-server, piece_overhead: 100us}\n"));
    const double transfer_us = wire_us(409600) + ROUND_TRIP_US;
    assert_time_on_both("partition=409600 credit=409600", 3000 + 10 * (100 + 2 * transfer_us), 1e-5);
    /* With credit for all, only the overhead is paid one piece after another. */
    assert_time_on_both("partition=409600 credit=4096000", 3000 + 10 * 100 + 2 * transfer_us, 1e-5);
}

TEST(small_pieces_let_the_first_layer_overtake_a_large_one)
{
    assert_ok(
        load_text("fabric: {servers: 2, link: 100Gbps}\n"
                  "workload:\n  framework: bytescheduler\n  sync: parameter-server\n  piece_overhead: 10us\n"
                  "  layers:\n  - {bytes: 100KB, forward: 4ms, backward: 100us}\n"
                  "  - {bytes: 40MB, forward: 100us, backward: 100us}\n"));
    const double whole_us = time_us(run_seeds(&sim_fluid_engine, 1, "partition=40MB credit=4MB"));
    assert_near(whole_us, 4200 + 2 * wire_us(40e6), 0.01);
    /* It waits only for the pieces that are already in flight. */
    assert_between(time_us(run_seeds(&sim_fluid_engine, 1, "partition=1MB credit=4MB")), 4300,
                   4300 + wire_us(5e6));
    assert_between(time_us(run_seeds(&sim_fluid_engine, 1, "partition=20KB credit=4MB")), 20000,
                   21000); /* overhead */
}

/* The fixed point of the DCQCN paper's averaged equations has 20 KB queued for two flows at 40 Gb/s. */
TEST(two_flows_settle_near_the_papers_fixed_point)
{
    write_incast(2, "250MB");
    assert_ok(load_text(
        "fabric: {servers: 3, link: 40Gbps, payload: 1000B, header: 0B}\n" FLOW_WORKLOAD
        "settings: {kmin: 5KB, kmax: 200KB, pmax: 1%, dce_tcp_g: 1020, dce_tcp_rtt: 55, rpg_time_reset: 55,\n"
        "  rpg_byte_reset: 10MB, rpg_threshold: 5, rpg_ai_rate: 40, min_time_between_cnps: 50, clamp_tgt_rate: 1}\n"));
    for (int e = 0; e < 2; e++)
        assert_between(run_seeds(both_engines[e], 1, "").of[METRIC_MEAN_QUEUE], 10e3, 40e3);
}

TEST(a_cycle_of_paused_links_is_reported_as_a_deadlock)
{
    const char *links = "0 4 100Gbps 1us 0\n1 5 100Gbps 1us 0\n2 6 100Gbps 1us 0\n3 7 100Gbps 1us 0\n"
                        "4 5 100Gbps 1us 0\n5 6 100Gbps 1us 0\n6 7 100Gbps 1us 0\n7 4 100Gbps 1us 0\n";
    write_text("ring.txt", formatted("8 4 8\n4 5 6 7\n%s", links));
    write_text(
        "flows.csv",
        "src,dst,bytes,path\n0,3,50MB,4 5 6 7\n1,0,50MB,5 6 7 4\n2,1,50MB,6 7 4 5\n3,2,50MB,7 4 5 6\n");
    assert_ok(load_text("fabric: {file: ring.txt, switch_buffer: 1MB}\n" FLOW_WORKLOAD));
    evaluation outcome;
    for (int e = 0; e < 2; e++)
        assert_says(try_run((run_options){.engine = both_engines[e]}, "preset=pfc-only", &outcome),
                    STATUS_STALLED, "deadlock", "leaf 4", "leaf 5");
}

TEST(a_run_that_is_cancelled_says_so)
{
    write_incast(8, "1MB");
    assert_ok(load_text(STAR_FABRIC FLOW_WORKLOAD));
    const atomic_bool cancel = true;
    evaluation outcome;
    for (int e = 0; e < 2; e++)
        assert_says(try_run((run_options){.engine = both_engines[e], .cancel = &cancel}, "", &outcome),
                    STATUS_INTERRUPTED, "interrupted");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(one_flow_takes_its_bytes_over_the_rate_and_a_round_trip),
        WITH_JOBS(a_flow_starts_its_delay_after_the_last_that_it_waits_for),
        WITH_JOBS(a_window_allows_its_bytes_in_each_round_trip),
        WITH_JOBS(pfc_alone_keeps_the_bottleneck_busy_and_pauses_the_senders),
        WITH_JOBS(a_wide_incast_does_not_leap_past_pfc_in_one_step),
        WITH_JOBS(too_little_headroom_overflows_on_packets),
        WITH_JOBS(a_paused_uplink_holds_back_a_flow_that_is_not_congested),
        WITH_JOBS(a_ring_all_reduce_takes_two_n_minus_one_steps),
        WITH_JOBS(inside_one_server_a_ring_stays_on_nvlink),
        WITH_JOBS(a_compute_bound_job_takes_its_compute_time),
        WITH_JOBS(a_credit_of_one_piece_is_stop_and_wait),
        WITH_JOBS(small_pieces_let_the_first_layer_overtake_a_large_one),
        WITH_JOBS(two_flows_settle_near_the_papers_fixed_point),
        WITH_JOBS(a_cycle_of_paused_links_is_reported_as_a_deadlock),
        WITH_JOBS(a_run_that_is_cancelled_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
