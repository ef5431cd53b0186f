/* The runtime and its sampling, under a scripted workload. Four hosts on one switch face four on another,
 * over one link, and connection k goes from host k to host k + 4. A fifth goes from host 5 to host 4, and
 * meets only the first. Nothing is marked, so senders keep their line rate and queues end in pauses. */
#include "common/units.h"
#include "simcore/runs/probes.h"
#include "simcore/runs/run.h"
#include "tests/support/scratch.h"

enum {
    HOSTS = 8,
    NEAR_SWITCH = HOSTS,
    FAR_SWITCH,
    TRUNK_PORT = 2 * HOSTS,
    CONNECTIONS = 5,
    MOST_THREADS = 3
};

static const double LINE_BYTES_PER_PS = 0.0125, WIRE_SHARE = (4096.0 + 82) / 4096;

/* ---- The script ---- */

/* So many times: compute, and then post the operation and wait for it. */
typedef struct {
    int count;
    double compute_us;
    sim_operation operation;
} scripted_step;

/* Threads run side by side, each until a step with no count. The run ends with the last. */
typedef struct {
    scripted_step threads[MOST_THREADS][4];
    bool never_finishes;
} script;

typedef struct {
    const script *plan;
    sim_runtime *runtime;
    int step[MOST_THREADS], done[MOST_THREADS], threads_left;
} script_run;

static void go_on(script_run *run, int thread)
{
    const scripted_step *steps = run->plan->threads[thread];
    if (run->done[thread] > 0 && run->done[thread] == steps[run->step[thread]].count) {
        run->step[thread]++;
        run->done[thread] = 0;
    }
    if (steps[run->step[thread]].count > 0)
        sim_compute(
            run->runtime,
            (sim_work){"compute", thread, sim_from_seconds(steps[run->step[thread]].compute_us / 1e6)},
            (int64_t)2 * thread);
    else if (--run->threads_left == 0 && !run->plan->never_finishes)
        sim_finish(run->runtime);
}

static void hear(void *state, int64_t tag)
{
    script_run *run = state;
    const int thread = (int)(tag / 2);
    if (tag % 2 == 0) {
        sim_post(run->runtime, run->plan->threads[thread][run->step[thread]].operation, tag + 1);
        return;
    }
    run->done[thread]++;
    go_on(run, thread);
}

static void *begin(const void *plan, sim_runtime *runtime, arena *memory)
{
    script_run *run = ARENA_NEW(memory, script_run, 1);
    require(run);
    *run = (script_run){.plan = plan, .runtime = runtime, .threads_left = MOST_THREADS};
    sim_begin_measuring(runtime);
    for (int thread = 0; thread < MOST_THREADS; thread++)
        go_on(run, thread);
    return run;
}

/* ---- The fabric ---- */

static const sim_transfer transfers[] = {{0, SIM_NO_TRANSFER, .share = 1},
                                         {1, SIM_NO_TRANSFER, .share = 1},
                                         {2, SIM_NO_TRANSFER, .share = 1},
                                         {3, SIM_NO_TRANSFER, .share = 1},
                                         {4, SIM_NO_TRANSFER, .share = 1}};
static const sim_transfer ring_transfers[] = {{0, 1, .share = 1.0 / 256}, {1, 0, .share = 1.0 / 256}};
static const sim_pattern single = {transfers, 1, 1, .name = "single"},
                         pair = {transfers, 2, 1, .name = "pair"},
                         other_pair = {transfers + 2, 2, 1, .name = "other pair"},
                         apart = {transfers + 4, 1, 1, .name = "apart"},
                         ring = {ring_transfers, 2, 256, .name = "ring"},
                         deep_ring = {ring_transfers, 2, 256, .name = "deep ring", .lead = 3};

static sim_operation repeated(const sim_pattern *pattern, double bytes)
{
    return (sim_operation){.pattern = pattern, .bytes = bytes, .repeats = true};
}

/* Host k sends on port 2k, and receives on port 2k + 1. */
static sim_setup setup_for(const script *plan, double headroom_bytes)
{
    static const sim_workload workload = {begin, hear, NULL};
    static const int ports[CONNECTIONS][3] = {
        {0, TRUNK_PORT, 9}, {2, TRUNK_PORT, 11}, {4, TRUNK_PORT, 13}, {6, TRUNK_PORT, 15}, {10, 9}};
    static const bool is_switch[FAR_SWITCH + 1] = {[NEAR_SWITCH] = true, [FAR_SWITCH] = true};
    static sim_network network;
    static sim_route routes[CONNECTIONS];
    static sim_connection connections[CONNECTIONS];
    static dcqcn_marking marking[TRUNK_PORT + 2];
    sim_link links[HOSTS + 1] = {[HOSTS] = {NEAR_SWITCH, FAR_SWITCH, 100e9, .delay_s = 1e-6}};
    for (int host = 0; host < HOSTS; host++)
        links[host] = (sim_link){host, host < HOSTS / 2 ? NEAR_SWITCH : FAR_SWITCH, 100e9, .delay_s = 1e-6};
    const sim_network_plan wiring = {
        FAR_SWITCH + 1, HOSTS + 1, is_switch, links, {4e6, 0, 0.125, headroom_bytes, 0, headroom_bytes < 0},
        4096,           82,        NULL};
    assert_ok(sim_network_build(&wiring, &test_memory, &network, &said));
    for (int c = 0; c < CONNECTIONS; c++) {
        routes[c] = (sim_route){.ports = ports[c], .hop_count = c < 4 ? 3 : 2, .share = 1};
        connections[c] = (sim_connection){c, 1};
    }
    for (int p = 0; p < network.port_count; p++)
        marking[p] = (dcqcn_marking){1e9, 2e9, 1};
    static const dcqcn_rules any_rules = {.cut_period_ps = PS_PER_US, .alpha_period_ps = PS_PER_US};
    static const dcqcn_rules *rules[HOSTS];
    for (int host = 0; host < HOSTS; host++)
        rules[host] = &any_rules;
    return (sim_setup){.network = &network,
                       .marking = marking,
                       .rules = rules,
                       .route_count = CONNECTIONS,
                       .routes = routes,
                       .connection_count = CONNECTIONS,
                       .connections = connections,
                       .workload = &workload,
                       .workload_plan = plan,
                       .engine = &sim_fluid_engine,
                       .window_effort = 1e7};
}

static sim_result result_of(sim_setup setup, double tolerance)
{
    sim_result result;
    setup.tolerance = tolerance;
    assert_ok(sim_run(&setup, &test_memory, &result, &said));
    return result;
}

static sim_port_counters total_of(sim_result result)
{
    sim_port_counters total = {0};
    for (const sim_port_counters *port = result.ports; port < result.ports + TRUNK_PORT + 2; port++) {
        total.paused_ps += port->paused_ps;
        total.queue_byte_ps += port->queue_byte_ps;
        total.overflow_bytes += port->overflow_bytes;
        assert_between(port->queue_byte_ps / (double)result.span_ps, 0, port->peak_queue_bytes);
        assert_between(port->paused_ps + port->wire_bytes / LINE_BYTES_PER_PS, 0,
                       1.001 * (double)result.span_ps);
    }
    return total;
}

/* Returns the share that was simulated. */
static double assert_sampling_agrees(sim_setup setup, double tolerance)
{
    const sim_result whole = result_of(setup, 0), sampled = result_of(setup, tolerance);
    assert_true(sampled.is_sampled && !whole.is_sampled);
    assert_exactly(whole.span_error_ps, 0);
    assert_between(sampled.span_error_ps, 1, tolerance * (double)sampled.span_ps);
    assert_near((double)sampled.span_ps, (double)whole.span_ps,
                fmin(3 * sampled.span_error_ps / SIM_INTERVAL_ERRORS / (double)whole.span_ps, tolerance));
    assert_exactly(sampled.payload_bytes, whole.payload_bytes);
    assert_exactly(sampled.ports[TRUNK_PORT].wire_bytes, whole.ports[TRUNK_PORT].wire_bytes);
    assert_exactly(sampled.transfer_count, whole.transfer_count);
    assert_near(sampled.transfer_ps, whole.transfer_ps, 0.03);
    assert_near(sampled.sending_ps[0], whole.sending_ps[0], 0.1);
    assert_near(total_of(sampled).paused_ps, total_of(whole).paused_ps, 0.05);
    assert_near(total_of(sampled).queue_byte_ps, total_of(whole).queue_byte_ps, 0.05);
    assert_near(total_of(sampled).overflow_bytes, total_of(whole).overflow_bytes, 0.05);
    return sampled.simulated_share;
}

/* ---- Whole runs ---- */

TEST(an_operation_takes_its_bytes_and_a_round_trip)
{
    const script plan = {.threads = {{{3, 100, repeated(&single, 4096e3)}}}};
    const double each_ps =
        100e6 + 4096e3 * WIRE_SHARE / LINE_BYTES_PER_PS + 6e6 + 2 * 4178 / LINE_BYTES_PER_PS;
    for (int e = 0; e < 2; e++) {
        sim_setup setup = setup_for(&plan, -1);
        setup.engine = e ? &sim_packet_engine : &sim_fluid_engine;
        assert_near((double)result_of(setup, 0).span_ps, 3 * each_ps, 1e-4);
    }
}

TEST(an_operation_lasts_at_least_its_time_inside_servers)
{
    script plan = {.threads = {{{200, 0, repeated(&pair, 1e6)}}}};
    plan.threads[0][0].operation.least_ps = (sim_ps)500 * PS_PER_US;
    sim_setup setup = setup_for(&plan, -1);
    assert_exactly((double)result_of(setup, 0).span_ps, 200 * 500e6);
    assert_near((double)result_of(setup, 0.02).span_ps, 200 * 500e6, 1e-9);
    setup.engine = NULL;
    assert_exactly((double)result_of(setup, 0).span_ps, 200 * 500e6);
}

TEST(every_step_of_a_ring_pays_its_delay)
{
    script plan = {.threads = {{{1, 0, repeated(&ring, 256 * 4096e2)}}}};
    const sim_ps plain_ps = result_of(setup_for(&plan, -1), 0).span_ps;
    plan.threads[0][0].operation.step_delay_ps = (sim_ps)1000 * PS_PER_US;
    assert_near((double)result_of(setup_for(&plan, -1), 0).span_ps, (double)plain_ps + 256 * 1000e6, 0.01);
}

TEST(steps_under_way_together_share_one_delay_and_keep_their_pace)
{
    script plan = {.threads = {{{1, 0, repeated(&deep_ring, 256 * 4096)}}}};
    sim_operation *operation = &plan.threads[0][0].operation;
    operation->step_delay_ps = (sim_ps)1000 * PS_PER_US;
    assert_near((double)result_of(setup_for(&plan, -1), 0).span_ps, 64 * 1000e6, 0.01);
    operation->relay_ps = (sim_ps)500 * PS_PER_US; /* the last four steps lead to no others */
    assert_near((double)result_of(setup_for(&plan, -1), 0).span_ps, 64 * 1000e6 + 63 * 500e6, 0.01);
    operation->step_gap_ps = (sim_ps)2000 * PS_PER_US;
    operation->tail_ps = (sim_ps)7000 * PS_PER_US;
    assert_near((double)result_of(setup_for(&plan, -1), 0).span_ps, 255 * 2000e6 + 1000e6 + 7000e6, 1e-4);
}

TEST(rounds_repeat_a_pattern_and_its_bytes)
{
    script plan = {.threads = {{{1, 0, repeated(&single, 1e6)}}}};
    const sim_result once = result_of(setup_for(&plan, -1), 0);
    plan.threads[0][0].operation.extra_rounds = 9;
    const sim_result tenfold = result_of(setup_for(&plan, -1), 0);
    assert_exactly(tenfold.payload_bytes, 10 * once.payload_bytes);
    assert_near((double)tenfold.span_ps, 10.0 * (double)once.span_ps, 1e-6);
}

TEST(a_workload_that_waits_for_nothing_stalls_and_a_run_can_be_cancelled)
{
    const script plan = {.threads = {{{20, 1, repeated(&pair, 1e6)}}}, .never_finishes = true};
    sim_setup setup = setup_for(&plan, -1);
    sim_result result;
    assert_int_equal(sim_run(&setup, &test_memory, &result, &said), STATUS_STALLED);
    atomic_bool cancel = true;
    setup.cancel = &cancel;
    assert_int_equal(sim_run(&setup, &test_memory, &result, &said), STATUS_INTERRUPTED);
}

/* ---- Sampling ---- */

TEST(like_operations_are_projected_with_their_queues_and_pauses)
{
    const script plan = {.threads = {{{2000, 50, repeated(&pair, 2e6)}}}};
    assert_between(assert_sampling_agrees(setup_for(&plan, -1), 0.01), 0, 0.05);
}

TEST(overflow_is_projected_too)
{
    const script plan = {.threads = {{{400, 200, repeated(&pair, 2e6)}}}};
    sim_setup setup = setup_for(&plan, 5e3);
    setup.engine = &sim_packet_engine;
    assert_true(total_of(result_of(setup, 0)).overflow_bytes > 0);
    assert_between(assert_sampling_agrees(setup, 0.01), 0, 0.25);
}

/* The second thread halves the first one's rate for a third of the run. */
TEST(neighbours_slow_each_other_only_while_both_run)
{
    const script plan = {
        .threads = {{{3000, 10, repeated(&pair, 2e6)}},
                    {{1, 300e3, repeated(&other_pair, 2e6)}, {700, 10, repeated(&other_pair, 2e6)}}}};
    assert_between(assert_sampling_agrees(setup_for(&plan, -1), 0.02), 0, 0.4);
}

TEST(an_operation_that_does_not_repeat_meets_those_that_do)
{
    const script plan = {.threads = {{{3000, 10, repeated(&pair, 2e6)}},
                                     {{1, 300e3, {.pattern = &other_pair, .bytes = 200e6}}}}};
    assert_between(assert_sampling_agrees(setup_for(&plan, -1), 0.01), 0.03, 0.15);
}

TEST(a_change_of_size_is_sampled_anew)
{
    const script plan = {.threads = {{{1000, 10, repeated(&pair, 2e6)}, {1000, 10, repeated(&pair, 1e5)}}}};
    assert_between(assert_sampling_agrees(setup_for(&plan, -1), 0.01), 0, 0.1);
}

TEST(one_long_ring_is_sampled_by_its_steps)
{
    const script plan = {.threads = {{{1, 0, repeated(&ring, 256 * 2e6)}}}};
    assert_between(assert_sampling_agrees(setup_for(&plan, -1), 0.05), 0, 0.4);
}

TEST(only_the_critical_path_adds_to_the_error)
{
    script plan = {.threads = {{{1000, 10, repeated(&pair, 2e6)}}}};
    assert_true(result_of(setup_for(&plan, -1), 0.05).span_error_ps > 0);
    static const sim_pattern nothing = {.name = "nothing"};
    plan.threads[1][0] = (scripted_step){1, 1e6, repeated(&nothing, 1)};
    const sim_result hidden = result_of(setup_for(&plan, -1), 0.05);
    assert_true(hidden.is_sampled);
    assert_exactly(hidden.span_error_ps, 0);
    assert_exactly((double)hidden.span_ps, 1e12);
}

TEST(a_tighter_tolerance_simulates_more_and_in_the_end_everything)
{
    const script plan = {.threads = {{{2000, 50, repeated(&pair, 2e6)}}}};
    const sim_setup setup = setup_for(&plan, -1);
    const sim_result loose = result_of(setup, 0.05), tight = result_of(setup, 0.004),
                     exact = result_of(setup, 1e-5);
    assert_between(tight.simulated_share, 2 * loose.simulated_share, 0.6);
    assert_between(tight.span_error_ps, 1, 0.004 * (double)tight.span_ps);
    assert_false(exact.is_sampled);
    assert_int_equal(exact.span_ps, result_of(setup, 0).span_ps);
}

TEST(operations_that_share_no_port_are_sampled_apart)
{
    script plan = {.threads = {{{2000, 50, repeated(&other_pair, 2e6)}}}};
    const sim_result alone = result_of(setup_for(&plan, -1), 0.02);
    plan.threads[1][0] = (scripted_step){100, 3000, {.pattern = &apart, .bytes = 1e6, .repeats = true}};
    const sim_result beside = result_of(setup_for(&plan, -1), 0.02);
    assert_near((double)beside.work_count, (double)alone.work_count, 0.05);
    assert_near((double)beside.span_ps, (double)alone.span_ps, 1e-3);
}

/* ---- Probes ---- */

TEST(probes_carry_what_only_packets_see_to_the_whole_run)
{
    const script plan = {.threads = {{{1000, 200, repeated(&pair, 2e6)}}}};
    sim_setup setup = setup_for(&plan, 5e3);
    const sim_result fluid = result_of(setup, 0.01);
    sim_result probed;
    setup.tolerance = 0.01;
    assert_ok(sim_run_probed(&setup, 4 * 4e6 * WIRE_SHARE, &test_memory, &probed, &said));
    setup.engine = &sim_packet_engine;
    const sim_result packets = result_of(setup, 0);
    assert_exactly(total_of(fluid).overflow_bytes, 0);
    assert_near(total_of(probed).overflow_bytes, total_of(packets).overflow_bytes, 0.15);
    assert_near(total_of(probed).paused_ps, total_of(packets).paused_ps, 0.05);
    assert_near((double)probed.span_ps, (double)packets.span_ps, 0.005);
    assert_near((double)probed.span_ps - probed.engine_gap_ps, (double)fluid.span_ps, 1e-3);
    assert_near(probed.packet_share, 0.004, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(an_operation_takes_its_bytes_and_a_round_trip),
        IN_SCRATCH(an_operation_lasts_at_least_its_time_inside_servers),
        IN_SCRATCH(every_step_of_a_ring_pays_its_delay),
        IN_SCRATCH(steps_under_way_together_share_one_delay_and_keep_their_pace),
        IN_SCRATCH(rounds_repeat_a_pattern_and_its_bytes),
        IN_SCRATCH(a_workload_that_waits_for_nothing_stalls_and_a_run_can_be_cancelled),
        IN_SCRATCH(like_operations_are_projected_with_their_queues_and_pauses),
        IN_SCRATCH(overflow_is_projected_too),
        IN_SCRATCH(neighbours_slow_each_other_only_while_both_run),
        IN_SCRATCH(an_operation_that_does_not_repeat_meets_those_that_do),
        IN_SCRATCH(a_change_of_size_is_sampled_anew),
        IN_SCRATCH(one_long_ring_is_sampled_by_its_steps),
        IN_SCRATCH(only_the_critical_path_adds_to_the_error),
        IN_SCRATCH(a_tighter_tolerance_simulates_more_and_in_the_end_everything),
        IN_SCRATCH(operations_that_share_no_port_are_sampled_apart),
        IN_SCRATCH(probes_carry_what_only_packets_see_to_the_whole_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
