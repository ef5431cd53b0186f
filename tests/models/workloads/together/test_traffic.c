#include "models/workloads/together/background.h"
#include "models/workloads/together/checkpoint.h"
#include "tests/support/fabrics.h"

TEST(a_distribution_is_linear_between_its_points)
{
    size_point points[] = {{0, 0}, {20e3, 0.6}, {2e6, 1}};
    assert_near(size_distribution_mean_bytes(&(size_distribution){points, .count = 3}),
                0.6 * 10e3 + 0.4 * 1.01e6, 1e-12);
    assert_exactly(size_class_end_bytes(0), 10e3);
    assert_exactly(size_class_end_bytes(2), 1e6);
}

TEST(every_writer_sends_to_storage_and_the_storage_shares_them)
{
    const fabric *net = fabric_of((clos_shape){.servers = 6});
    fabric writers = *net, storage = *net;
    writers.host_count = 4;
    storage.hosts += 4;
    storage.host_count = 2;
    job work = {.servers = &storage};
    int sent[6] = {0}, received[6] = {0};
    assert_ok(checkpoint_compile(&writers, 8e6, 1, &test_memory, &work, &said));
    for (const demand *each = work.demands.items; each < LIST_END(&work.demands); each++) {
        sent[each->source]++;
        received[each->target]++;
    }
    assert_memory_equal(sent, ((int[]){1, 1, 1, 1, 0, 0}), sizeof sent);
    assert_memory_equal(received, ((int[]){0, 0, 0, 0, 2, 2}), sizeof received);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_distribution_is_linear_between_its_points),
        IN_SCRATCH(every_writer_sends_to_storage_and_the_storage_shares_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
