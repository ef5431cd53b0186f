/* Parameter servers' orders on cases worked out by hand. 12.5 MB take 1 ms on the server's link. */
#include "tests/support/jobs.h"

#include "common/random.h"
#include "common/units.h"

static void load_job(int servers, const char *workload)
{
    assert_ok(
        load_text(formatted("fabric: {servers: %d, link: 100Gbps, header: 0}\nsettings: {preset: pfc-only}\n"
                            "workload: {sync: parameter-server, piece_overhead: 0us, warm_up: 3, %s}\n",
                            servers, workload)));
}

static double time_ms(const sim_engine *engine, const char *changes)
{
    return time_us(run_seeds(engine, 1, changes)) / 1000;
}

TEST(staggered_workers_compute_while_others_transfer)
{
    /* At once: 3 pushes, 3 pulls and the compute. In turns, only one of the pulls is not hidden. */
    load_job(4, "layers: [{bytes: 12.5MB, forward: 2ms, backward: 3ms}]");
    for (int e = 0; e < 2; e++) {
        assert_near(time_ms(both_engines[e], "order=all-at-once"), 3 + 3 + 5, 0.01);
        assert_near(time_ms(both_engines[e], "order=staggered"), 1 + 5 + 3, 0.01);
    }
}

/* One iteration from the moment that the server has the sum, with one transfer at a time each way. */
static double period_ms(const int *pulls, const int *pushes, const double *compute_ms)
{
    double ready_ms[3], end_ms = 0;
    for (int place = 0; place < 3; place++)
        ready_ms[pulls[place]] = place + 1 + compute_ms[pulls[place]];
    for (int place = 0; place < 3; place++)
        end_ms = greater(end_ms, ready_ms[pushes[place]]) + 1;
    return end_ms;
}

TEST(the_best_order_matches_an_exhaustive_search_over_three_workers)
{
    static const int orders[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    random_stream random = random_open(1, 0);
    for (int c = 0; c < 20; c++) {
        double compute_ms[3];
        for (int w = 0; w < 3; w++)
            compute_ms[w] = 4 + 0.5 * random_below(&random, 8);
        double best_ms = INFINITY;
        for (int both = 0; both < 36; both++)
            best_ms = lesser(best_ms, period_ms(orders[both / 6], orders[both % 6], compute_ms));
        load_job(
            4,
            formatted(
                "layers: [{bytes: 12.5MB, forward: 0.5ms, backward: 0.5ms}], stragglers: [{worker: 0, compute: %g}, {worker: 1, compute: %g}, {worker: 2, compute: %g}]",
                compute_ms[0], compute_ms[1], compute_ms[2]));
        assert_near(time_ms(&sim_fluid_engine, "order=staggered"), best_ms, 0.01);
        assert_between(time_ms(&sim_fluid_engine, "order=all-at-once"), 1.02 * best_ms, INFINITY);
    }
}

TEST(priority_serves_the_first_layer_before_those_that_came_earlier)
{
    /* One worker. All four tensors are ready at once, the first layer's last, and its forward pass takes 5
     * ms. First come, it is the fourth push and then a pull. By priority only one push goes before it. */
    load_job(
        2,
        "framework: bytescheduler, layers: [{bytes: 12.5MB, forward: 5ms, backward: 1us}, {bytes: 12.5MB, forward: 0us, backward: 1us, repeat: 3}]");
    assert_near(time_ms(&sim_fluid_engine, "partition=1GB credit=1GB order=fifo"), 4 + 1 + 5, 0.01);
    assert_near(time_ms(&sim_fluid_engine, "partition=1GB credit=1GB order=priority"), 2 + 1 + 5, 0.01);
}

TEST(tensors_are_spread_over_the_servers_by_size)
{
    /* Dealt in turn, one server would hold both large tensors. By size each holds half of the bytes. */
    load_job(
        6,
        "parameter_servers: 2, layers: [{bytes: 25MB, forward: 0us, backward: 1us}, {bytes: 1MB, forward: 0us, backward: 1us},"
        " {bytes: 25MB, forward: 0us, backward: 1us}, {bytes: 1MB, forward: 0us, backward: 1us}]");
    assert_near(run_seeds(&sim_fluid_engine, 1, "bucket=16KB").of[METRIC_BANDWIDTH_BOUND], 4 * 26 * 80,
                0.001);
}

TEST(every_order_sends_the_same_bytes)
{
    static const char *const names[] = {"all-at-once", "fifo", "priority", "staggered"};
    load_job(
        7,
        "framework: bytescheduler, parameter_servers: 2, iterations: 8, layers: [{bytes: 3MB, forward: 100us, backward: 200us, repeat: 5}]");
    for (int i = 0; i < COUNT_OF(names); i++)
        assert_near(run_seeds(&sim_fluid_engine, 1, formatted("partition=1MB credit=3MB order=%s", names[i]))
                        .of[METRIC_FABRIC_BYTES],
                    2 * 5 * 15e6, 0.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(staggered_workers_compute_while_others_transfer),
        WITH_JOBS(the_best_order_matches_an_exhaustive_search_over_three_workers),
        WITH_JOBS(priority_serves_the_first_layer_before_those_that_came_earlier),
        WITH_JOBS(tensors_are_spread_over_the_servers_by_size),
        WITH_JOBS(every_order_sends_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
