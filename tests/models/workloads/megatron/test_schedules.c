#include "models/workloads/megatron/megatron.h"
#include "models/workloads/megatron/pipeline.h"
#include "tests/support/fabrics.h"

static job work;

static status compile(int stages, int micro_batches)
{
    const transformer_shape shape = {
        .layers = 4, .hidden = 64, .heads = 4, .kv_heads = 4, .head_dim = 16, .vocabulary = 100, .mlp = 128};
    const megatron_plan plan = {.shape = transformer_of(&shape),
                                .tensor = 1,
                                .context = 1,
                                .data = 1,
                                .pipeline = stages,
                                .expert = 1,
                                .expert_tensor = 1,
                                .interleave = 1,
                                .shard = 1,
                                .sequence = 32,
                                .micro_batch = 1,
                                .global_batch = micro_batches,
                                .gpu_flops = 1e12,
                                .gradient_bytes = 4,
                                .dispatch_bytes = 2};
    work = (job){.name = "job", .warm_up = 1, .iterations = 1};
    return megatron_compile(&plan, fabric_of((clos_shape){.servers = stages}), &test_memory, &work, &said);
}

TEST(each_stage_fills_the_pipeline_and_then_takes_turns)
{
    static const char *const expected[] = {"FFFFBFBBBB", "FFFBFBFBBB", "FFBFBFBFBB", "FBFBFBFBFB"};
    assert_ok(compile(4, 5));
    const pipeline *model = work.description;
    for (int s = 0; s < 4; s++) {
        message order = {""};
        for (int p = 0; p < model->stages[s].order.count; p++)
            message_append(&order, model->stages[s].order.items[p].way == FORWARD ? "F" : "B");
        assert_string_equal(order.text, expected[s]);
    }
}

/* In two iterations, five micro-batches cross three boundaries both ways, with two bytes for each value. */
TEST(a_pipeline_alone_sends_only_activations)
{
    assert_ok(compile(4, 5));
    assert_near(work.run_bytes, 2 * 5 * 3 * 2 * (2 * 32 * 64), 1e-12);
    assert_refused(compile(8, 8), "4 layers", "8 pipeline");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(each_stage_fills_the_pipeline_and_then_takes_turns),
        IN_SCRATCH(a_pipeline_alone_sends_only_activations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
