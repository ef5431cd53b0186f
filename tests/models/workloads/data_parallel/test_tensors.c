#include "models/workloads/data_parallel/servers.h"
#include "models/workloads/data_parallel/tensors.h"
#include "models/workloads/data_parallel/training.h"
#include "tests/support/fabrics.h"

static job work;
static settings values;
static job_run told;

/* Three layers on four workers, with two parameter servers unless it is a ring. */
static training_run run_of(framework uses, sync_kind kind, server_order order)
{
    static layer layers[] = {{10e6, 1e-3, 2e-3}, {1e6, 1e-3, 2e-3}, {3e6, 1e-3, 2e-3}};
    const fabric *net = fabric_of((clos_shape){.servers = 6});
    const training_plan plan = {.layers = {layers, .count = 3},
                                .sync = {kind, 4, .parameter_server_count = kind == SYNC_RING ? 0 : 2},
                                .compute_scale = 1};
    work = (job){.name = "job", .uses = uses, .warm_up = 1, .iterations = 2};
    assert_ok(training_compile(&plan, net, &test_memory, &work, &said));
    settings_set_defaults(&values);
    values.entries[SETTING_PARTITION].value = values.entries[SETTING_BUCKET].value = 4e6;
    told = job_run_of(net, &work, &values, 1);
    return (training_run){training_of(&work), &told, .memory = &test_memory, .order = order,
                          .worker_count = 4};
}

TEST(ddp_fills_buckets_from_the_last_layer_and_the_first_waits_for_all)
{
    const training_run run = run_of(FRAMEWORK_DDP, SYNC_RING, ORDER_ALL_AT_ONCE);
    gradient_cut cut = {0};
    require(tensors_cut(&run, &cut) && cut.tensors.count == 2);
    assert_exactly(cut.tensors.items[0].piece_bytes, 4e6);
    assert_exactly(cut.tensors.items[1].piece_bytes, 10e6);
    assert_memory_equal(cut.needed, ((int[]){2, 0, 0}), 3 * sizeof(int));
    assert_near(work.run_bytes, 3 * 14e6 * 2 * (4 - 1), 1e-12);
}

TEST(bytescheduler_cuts_each_tensor_evenly_and_each_layer_waits_for_its_own)
{
    const training_run run = run_of(FRAMEWORK_BYTESCHEDULER, SYNC_PARAMETER_SERVER, ORDER_FIFO);
    gradient_cut cut = {0};
    require(tensors_cut(&run, &cut) && cut.tensors.count == 3);
    assert_exactly(cut.tensors.items[2].piece_bytes, ceil(10e6 / 3));
    assert_memory_equal(cut.needed, ((int[]){3, 1, 1}), 3 * sizeof(int));
    assert_near(work.run_bytes, 3 * 14e6 * 2 * 4, 1e-12);
}

TEST(a_server_takes_one_push_at_a_time_by_arrival_or_by_layer)
{
    for (server_order order = ORDER_FIFO; order <= ORDER_PRIORITY; order++) {
        const training_run run = run_of(FRAMEWORK_BYTESCHEDULER, SYNC_PARAMETER_SERVER, order);
        server_queues *queues = servers_open(&run);
        news first, second;
        require(queues);
        servers_request(queues, 1, 2, (news){PIECE_PUSHED, 0, 7});
        servers_request(queues, 1, 0, (news){PIECE_PUSHED, 3, 8});
        assert_false(servers_take(queues, 0, PIECE_PUSHED, &first) ||
                     servers_take(queues, 1, PIECE_PULLED, &first));
        require(servers_take(queues, 1, PIECE_PUSHED, &first) &&
                !servers_take(queues, 1, PIECE_PUSHED, &second));
        servers_release(queues, 1, PIECE_PUSHED);
        require(servers_take(queues, 1, PIECE_PUSHED, &second));
        assert_int_equal(first.piece, order == ORDER_FIFO ? 7 : 8);
        assert_int_equal(second.piece, order == ORDER_FIFO ? 8 : 7);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(ddp_fills_buckets_from_the_last_layer_and_the_first_waits_for_all),
        IN_SCRATCH(bytescheduler_cuts_each_tensor_evenly_and_each_layer_waits_for_its_own),
        IN_SCRATCH(a_server_takes_one_push_at_a_time_by_arrival_or_by_layer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
