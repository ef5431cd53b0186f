/* What must hold for any scenario, tried on seeded random ones; and every fast path against its
 * plain twin. */
#include "common/random.h"
#include "tests/support/jobs.h"

enum { CASES = 40, HOSTS = 16, SEEDS = 64 };

static int drawn(random_stream *random, int low, int high)
{
    return (int)round(low * pow((double)high / low, random_unit(random)));
}

static const char *random_fabric(random_stream *random)
{
    static const char *const shapes[] = {
        "servers: 16", "servers: 16, leaves: 4, spines: 2",
        "type: rail, servers: 8, gpus_per_server: 2, leaves: 4, spines: 2",
        "type: fat-tree, servers: 16, pods: 2, leaves: 4, spines: 4, cores: 2"};
    const char *shape = shapes[random_below(random, COUNT_OF(shapes))];
    const int gbps = 100 << random_below(random, 3), uplink_gbps = gbps << random_below(random, 2);
    return formatted("fabric: {%s, link: %dGbps, uplink: %dGbps, switch_buffer: %dMB}\n", shape, gbps,
                     uplink_gbps, drawn(random, 4, 32));
}

static const char *random_settings(random_stream *random)
{
    const int kmin = drawn(random, 10, 2000), kmax = kmin + drawn(random, 10, 4000),
              pmax = drawn(random, 1, 100);
    const int timer = drawn(random, 10, 900), period = drawn(random, 2, 100),
              counter = random_below(random, 2) * 2000;
    return formatted(
        "settings: {kmin: %dKB, kmax: %dKB, pmax: %d%%, rpg_time_reset: %d, rate_reduce_monitor_period: %d,\n"
        "  rpg_byte_reset: %d, rpg_min_rate: 1000, rpg_ai_rate: 100, rpg_hai_rate: 1000}\n",
        kmin, kmax, pmax, timer, period, counter);
}

/* Half of the flows go to a few hosts, so that there is congestion. Returns their bytes. */
static double write_random_flows(random_stream *random, int scale)
{
    const char *table = "src,dst,bytes,delay_us,after\n";
    double total_bytes = 0;
    for (int flow = 0, count = drawn(random, 4, 40); flow < count; flow++) {
        const int target = random_below(random, flow % 2 ? HOSTS : 2),
                  source = (target + 1 + random_below(random, HOSTS - 1)) % HOSTS;
        const int bytes = flow % 5 ? drawn(random, 500000, 4000000) : drawn(random, 1, 100000),
                  delay = drawn(random, 1, 200);
        const char *after = flow % 4 == 3 ? formatted("%d", random_below(random, flow)) : "";
        table = formatted("%s%d,%d,%d,%d,%s\n", table, source, target, scale * bytes, scale * delay, after);
        total_bytes += scale * bytes;
    }
    write_text("flows.csv", table);
    return total_bytes;
}

/* Returns the bytes that an iteration sends. */
static double load_random_case(int number)
{
    random_stream random = random_open((uint64_t)number, 0);
    const char *fabric_text = random_fabric(&random), *settings_text = random_settings(&random);
    const char *options =
        formatted("queue_pairs: %d%s", 1 << random_below(&random, 2), number % 3 ? "" : ", window: 200KB");
    if (number % 4) {
        const double bytes = write_random_flows(&random, 1);
        assert_ok(load_text(
            formatted("%s%sworkload: {flows: flows.csv, %s}\n", fabric_text, settings_text, options)));
        return bytes;
    }
    const bool is_ring = number % 8;
    assert_ok(load_text(formatted(
        "%s%sworkload: {layers: [{bytes: 1MB, forward: 50us, backward: 90us, repeat: 3}], workers: 6,\n"
        "  placement: scattered, framework: bytescheduler, sync: %s, " SIMPLE_RINGS ", %s}\n",
        fabric_text, settings_text, is_ring ? "ring" : "parameter-server", options)));
    const double ranks = 6.0 * loaded.net.gpus_per_server;
    return 3e6 * 2 * 6 * (is_ring ? (ranks - 1) / ranks : 1);
}

static void assert_physical(run_options options, double sent_bytes)
{
    evaluation outcome;
    assert_ok(try_run(options, "", &outcome));
    const double *of = outcome.measured.of;
    assert_near(of[METRIC_FABRIC_BYTES], sent_bytes, 1e-4);
    assert_between(of[METRIC_ITERATION_TIME], of[METRIC_BANDWIDTH_BOUND], INFINITY);
    assert_between(of[METRIC_PEAK_QUEUE], of[METRIC_MEAN_QUEUE], loaded.net.buffer.size_bytes);
    assert_exactly(of[METRIC_OVERFLOW], 0);
    for (int i = 0; i < outcome.hot_link_count; i++) /* a port is sending or paused, never both */
        assert_between(outcome.hot_links[i].utilisation +
                           outcome.hot_links[i].pause_time_us / of[METRIC_ITERATION_TIME],
                       0, 1.02);
    if (loaded.jobs[0].uses == FRAMEWORK_NONE) /* the bound and the collisions add up to the busiest link */
        assert_between(of[METRIC_BANDWIDTH_BOUND] + of[METRIC_COLLISION_TIME], 0, of[METRIC_ITERATION_TIME]);
}

/* A run ends only when every posted byte is delivered, so one that lost a byte would stall. */
TEST(bytes_are_conserved_and_no_link_beats_its_rate)
{
    for (int number = 0; number < CASES; number++) {
        const double bytes = load_random_case(number);
        assert_physical((run_options){.engine = &sim_fluid_engine, .seed = 1}, bytes);
        assert_physical((run_options){.engine = &sim_fluid_engine, .seed = 2, .plain_steps = true}, bytes);
        assert_physical((run_options){.engine = &sim_packet_engine, .seed = 3}, bytes);
        assert_physical((run_options){.engine = &sim_packet_engine, .seed = 4, .packet_share = 0.3}, bytes);
    }
}

TEST(the_portable_kernel_equals_the_avx2_one_bit_for_bit)
{
    for (int number = 0; number < CASES; number++) {
        (void)load_random_case(number);
        const metrics best = run_with((run_options){.engine = &sim_fluid_engine, .seed = 5}, "");
        const metrics portable =
            run_with((run_options){.engine = &sim_fluid_engine, .seed = 5, .no_avx2 = true}, "");
        assert_memory_equal(&best, &portable, sizeof best);
    }
}

static double mean_time_us(run_options options)
{
    double total_us = 0;
    for (options.seed = 1; options.seed <= SEEDS; options.seed++)
        total_us += time_us(run_with(options, ""));
    return total_us / SEEDS;
}

/* Marking is random, so single cases differ by their noise; on average the methods must agree closely. */
static void assert_agree(run_options fast, run_options plain, double mean_error)
{
    double total_error = 0;
    for (int number = 0; number < CASES; number++) {
        (void)load_random_case(number);
        const double error = fabs(mean_time_us(fast) / mean_time_us(plain) - 1);
        assert_between(error, 0, 0.12);
        total_error += error;
    }
    assert_between(total_error / CASES, 0, mean_error);
}

TEST(long_steps_agree_with_stepping_through_everything)
{
    assert_agree((run_options){.engine = &sim_fluid_engine},
                 (run_options){.engine = &sim_fluid_engine, .plain_steps = true}, 0.03);
}

/* Flows a hundred times as long, so that they settle. */
TEST(settled_steps_agree_with_stepping_through_everything)
{
    enum { LONG_CASES = 12 };
    double total_error = 0;
    for (int number = 0; number < LONG_CASES; number++) {
        random_stream random = random_open((uint64_t)number, 1);
        const char *fabric_text = random_fabric(&random), *settings_text = random_settings(&random);
        const double bytes = write_random_flows(&random, 100);
        assert_ok(load_text(formatted("%s%sworkload: {flows: flows.csv%s}\n", fabric_text, settings_text,
                                      number % 3 ? "" : ", window: 200KB")));
        const run_options quick = {.engine = &sim_fluid_engine, .seed = 1};
        const run_options plain = {.engine = &sim_fluid_engine, .seed = 1, .plain_steps = true};
        assert_physical(quick, bytes);
        total_error += fabs(time_us(run_with(quick, "")) / time_us(run_with(plain, "")) - 1);
    }
    assert_between(total_error / LONG_CASES, 0, 0.03);
}

TEST(crowded_nics_take_longer_steps_and_agree_with_stepping_through_everything)
{
    assert_ok(load_text("fabric: {servers: 64, leaves: 8, spines: 8, link: 100G}\n"
                        "workload: {collective: all-to-all, sizes: 32MiB}\n"));
    evaluation quick, plain;
    assert_ok(try_run((run_options){.engine = &sim_fluid_engine}, "", &quick));
    assert_ok(try_run((run_options){.engine = &sim_fluid_engine, .plain_steps = true}, "", &plain));
    assert_near(time_us(quick.measured), time_us(plain.measured), 0.03);
    assert_near(quick.measured.of[METRIC_PEAK_QUEUE], plain.measured.of[METRIC_PEAK_QUEUE], 0.1);
    const double base_steps = 2 * time_us(quick.measured) / 16; /* with the warm-up */
    assert_between((double)quick.work_count / (64 * 63), 0.3 * base_steps, 0.7 * base_steps);
}

TEST(the_fluid_engine_agrees_with_packets)
{
    assert_agree((run_options){.engine = &sim_fluid_engine}, (run_options){.engine = &sim_packet_engine},
                 0.04);
}

/* NVIDIA's floor is 1 Mb/s, at which one packet would silence a flow for a hundred increases of its rate. */
TEST(the_engines_agree_when_flows_are_cut_to_the_default_floor)
{
    write_incast(6, "4MB");
    assert_ok(load_text(STAR_FABRIC FLOW_WORKLOAD));
    assert_near(time_us(run_seeds(&sim_fluid_engine, 16, "")), time_us(run_seeds(&sim_packet_engine, 16, "")),
                0.1);
}

TEST(probes_agree_with_packets_throughout)
{
    assert_agree((run_options){.engine = &sim_packet_engine, .packet_share = 0.25},
                 (run_options){.engine = &sim_packet_engine}, 0.04);
    write_incast(8, "40MB"); /* phases end with a step, so they must be many steps long */
    assert_ok(load_text(STAR_FABRIC FLOW_WORKLOAD));
    assert_near(run_with((run_options){.engine = &sim_packet_engine, .packet_share = 0.25}, "")
                    .of[METRIC_PACKET_SHARE],
                0.25, 0.02);
}

TEST(handing_over_between_engines_invents_no_congestion)
{
    assert_ok(load_text(
        "fabric: {servers: 4, leaves: 2, spines: 1, link: 400Gbps}\nworkload: {collective: all-reduce, sizes: 128MiB}\n"));
    const metrics whole = run_with((run_options){.engine = &sim_packet_engine}, "");
    for (int percent = 8; percent < 100; percent *= 2) {
        const metrics mixed =
            run_with((run_options){.engine = &sim_packet_engine, .packet_share = percent / 100.0}, "");
        assert_near(time_us(mixed), time_us(whole), 0.01);
        assert_between(mixed.of[METRIC_PEAK_QUEUE], 0, whole.of[METRIC_PEAK_QUEUE] + 10e3);
    }
}

TEST(a_result_depends_on_its_seed_and_nothing_else)
{
    (void)load_random_case(1);
    for (int e = 0; e < 2; e++) {
        const metrics first = run_with((run_options){.engine = both_engines[e], .seed = 7}, "kmin=10KB");
        const metrics other = run_with((run_options){.engine = both_engines[e], .seed = 8}, "kmin=10KB");
        const metrics again = run_with((run_options){.engine = both_engines[e], .seed = 7}, "kmin=10KB");
        assert_memory_equal(&first, &again, sizeof first);
        assert_memory_not_equal(&first, &other, sizeof first);
    }
}

TEST(idle_time_and_uncongested_flows_cost_a_few_events)
{
    write_text("flows.csv", "src,dst,bytes,delay_us\n1,0,100GB,0\n2,3,100GB,60000000\n");
    assert_ok(load_text(STAR_FABRIC FLOW_WORKLOAD));
    evaluation outcome;
    assert_ok(try_run((run_options){.engine = &sim_fluid_engine}, "", &outcome));
    assert_between((double)outcome.work_count, 1, 10);
}

TEST(long_flows_take_longer_steps_to_the_same_end)
{
    write_incast(3, "400MB");
    assert_ok(load_text("fabric: {servers: 4, link: 400Gbps}\n" FLOW_WORKLOAD
                        "settings: {rpg_time_reset: 10, rpg_ai_rate: 500}\n"));
    evaluation quick, plain;
    assert_ok(try_run((run_options){.engine = &sim_fluid_engine}, "", &quick));
    assert_ok(try_run((run_options){.engine = &sim_fluid_engine, .plain_steps = true}, "", &plain));
    assert_near(time_us(quick.measured), time_us(plain.measured), 0.03);

    write_incast(3, "125MB"); /* they settle after a third of their time */
    assert_ok(load_file("scenario.yaml"));
    assert_ok(try_run((run_options){.engine = &sim_fluid_engine}, "", &quick));
    const double base_steps = time_us(quick.measured) / 8;
    assert_between((double)quick.work_count / 3, 0.55 * base_steps, 0.7 * base_steps);
}

TEST(queue_pairs_keep_their_rates_from_one_message_to_the_next)
{
    /* Fresh queue pairs would meet at line rate in every iteration, and fill the queue as in the first. */
    assert_ok(load_text(
        STAR_FABRIC
        "workload: {layers: [{bytes: 2MB, forward: 10us, backward: 10us}], sync: parameter-server}\n"));
    const double kept_bytes =
        run_seeds(&sim_packet_engine, 2, "rpg_time_reset=100ms rpg_byte_reset=0").of[METRIC_PEAK_QUEUE];
    write_incast(8, "2MB");
    assert_ok(load_text(STAR_FABRIC FLOW_WORKLOAD));
    assert_between(
        kept_bytes, 0,
        run_seeds(&sim_packet_engine, 2, "rpg_time_reset=100ms rpg_byte_reset=0").of[METRIC_PEAK_QUEUE] / 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(bytes_are_conserved_and_no_link_beats_its_rate),
        WITH_JOBS(the_portable_kernel_equals_the_avx2_one_bit_for_bit),
        WITH_JOBS(long_steps_agree_with_stepping_through_everything),
        WITH_JOBS(settled_steps_agree_with_stepping_through_everything),
        WITH_JOBS(crowded_nics_take_longer_steps_and_agree_with_stepping_through_everything),
        WITH_JOBS(the_fluid_engine_agrees_with_packets),
        WITH_JOBS(the_engines_agree_when_flows_are_cut_to_the_default_floor),
        WITH_JOBS(probes_agree_with_packets_throughout),
        WITH_JOBS(handing_over_between_engines_invents_no_congestion),
        WITH_JOBS(a_result_depends_on_its_seed_and_nothing_else),
        WITH_JOBS(idle_time_and_uncongested_flows_cost_a_few_events),
        WITH_JOBS(long_flows_take_longer_steps_to_the_same_end),
        WITH_JOBS(queue_pairs_keep_their_rates_from_one_message_to_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
