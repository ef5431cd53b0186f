/* A quick part of the comparison with ns-3, held to the same bars. `make bench` runs all of it. */
#include "models/parsing/table.h"
#include "tests/support/jobs.h"

#include <stdlib.h>

enum { SETTING_COLUMNS = 12, TIME_COLUMN = SETTING_COLUMNS, QUEUE_COLUMN, ROW_STRIDE = 4, MAX_ROWS = 64 };

static const char *const columns[] = {"kmin",
                                      "kmax",
                                      "pmax",
                                      "rpg_time_reset",
                                      "rate_reduce_monitor_period",
                                      "dce_tcp_rtt",
                                      "dce_tcp_g",
                                      "rpg_threshold",
                                      "rpg_ai_rate",
                                      "rpg_hai_rate",
                                      "rpg_min_rate",
                                      "clamp_tgt_rate",
                                      "iteration_time_us",
                                      "peak_queue_bytes",
                                      "iteration_time_sd_us",
                                      "mean_queue_bytes",
                                      NULL};

typedef struct {
    int count;
    double time[MAX_ROWS], queue[MAX_ROWS];
} errors;

static void compare_row(const table_reader *table, const sim_engine *engine, errors *found)
{
    const char *changes = "";
    for (int c = 0; c < SETTING_COLUMNS; c++)
        changes = formatted("%s%s=%s ", changes, columns[c], table_cell(table, c));
    const metrics ours = run_seeds(engine, 5, changes);
    require(found->count < MAX_ROWS);
    found->time[found->count] = fabs(time_us(ours) / strtod(table_cell(table, TIME_COLUMN), NULL) - 1);
    found->queue[found->count++] =
        fabs(ours.of[METRIC_PEAK_QUEUE] / strtod(table_cell(table, QUEUE_COLUMN), NULL) - 1);
}

static void compare_case(const char *name, const sim_engine *engine, errors *found)
{
    const char *folder = formatted("%s/tests/reference/%s", SOURCE_FOLDER, name);
    const text_file results = {.path = "results.csv", read_whole(formatted("%s/results.csv", folder), NULL)};
    warnings ignored = {.memory = &test_memory};
    table_reader table;
    assert_ok(load_file(formatted("%s/scenario.yaml", folder)));
    assert_ok(table_open(&table, &results, columns, &test_memory, &ignored, &said));
    bool has_row = true;
    for (int row = 0; has_row; row++) {
        assert_ok(table_next_row(&table, &has_row, &said));
        if (has_row && row % ROW_STRIDE == 0)
            compare_row(&table, engine, found);
    }
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void assert_follows_ns3(const sim_engine *engine, double time_bar, double queue_bar)
{
    static const char *const cases[] = {"incast8-100g", "mixed-load-100g", "pfc-victim-100g",
                                        "ps-pushpull-100g", "three-tier-200g"};
    errors found = {0};
    for (int i = 0; i < COUNT_OF(cases); i++)
        compare_case(cases[i], engine, &found);
    assert_between(found.count, 20, MAX_ROWS);
    qsort(found.time, (size_t)found.count, sizeof(double), compare_numbers);
    qsort(found.queue, (size_t)found.count, sizeof(double), compare_numbers);
    assert_between(found.time[found.count / 2], 0, time_bar);
    assert_between(found.queue[found.count / 2], 0, queue_bar);
}

TEST(the_fluid_engine_follows_ns3)
{
    assert_follows_ns3(&sim_fluid_engine, 0.025, 0.05);
}

TEST(the_packet_engine_follows_ns3)
{
    assert_follows_ns3(&sim_packet_engine, 0.015, 0.025);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(the_fluid_engine_follows_ns3),
        WITH_JOBS(the_packet_engine_follows_ns3),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
