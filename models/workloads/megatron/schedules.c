#include "models/workloads/megatron/schedules.h"

static void add_pass(pipeline *model, int stage, int held, direction way, arena *memory)
{
    (void)LIST_PUSH(memory, &model->stages[stage].order,
                    (scheduled_pass){stage + held * model->plan.pipeline, way});
}

/* After some forward passes to fill the pipeline, one forward and one backward take turns. Interleaved chunks
 * take as many micro-batches in a row as there are stages. */
static void order_1f1b(pipeline *model, int stage, arena *memory)
{
    const int stages = model->plan.pipeline, held = model->plan.interleave;
    const int count = megatron_micro_batches(&model->plan) * held, later_stages = stages - stage - 1;
    const int warm_up = (int)lesser(held > 1 ? 2 * later_stages + (held - 1) * stages : later_stages, count);
    for (int forward = 0, backward = -warm_up; backward < count; forward++, backward++) {
        if (forward < count)
            add_pass(model, stage, forward / stages % held, FORWARD, memory);
        if (backward >= 0)
            add_pass(model, stage, held - 1 - backward / stages % held, BACKWARD, memory);
    }
}

/* DeepSeek's two pipelines, which enter at opposite ends. In `passes`, a capital is for the one that enters
 * farther from the stage. The gradients of weights are not put off, as they are there. */
static void order_dualpipe(pipeline *model, int stage, arena *memory)
{
    const int stages = model->plan.pipeline, near = stage >= stages / 2;
    const int depth = near ? stages - 1 - stage : stage, to_middle = stages / 2 - depth - 1;
    const struct {
        const char *passes;
        int times;
    } phases[] = {{"ff", to_middle},  {"fF", depth + 1},
                  {"BF", to_middle},  {"fBFb", megatron_micro_batches(&model->plan) / 2 - stages + depth + 1},
                  {"BFb", to_middle}, {"Bb", depth + 1},
                  {"b", to_middle}};
    for (int p = 0; p < COUNT_OF(phases); p++)
        for (int time = 0; time < phases[p].times; time++)
            for (const char *pass = phases[p].passes; *pass; pass++)
                add_pass(model, stage, *pass == 'f' || *pass == 'b' ? near : !near,
                         *pass == 'f' || *pass == 'F' ? FORWARD : BACKWARD, memory);
}

static void join_chunks(pipeline *model, int from, int to)
{
    model_chunk *earlier = &model->chunks[from], *later = &model->chunks[to];
    const pipeline_stage *sender = &model->stages[earlier->stage], *receiver = &model->stages[later->stage];
    earlier->passes[FORWARD].send = to > from ? &sender->to_next : &sender->to_previous;
    earlier->passes[FORWARD].receiver = to;
    later->passes[BACKWARD].send = to > from ? &receiver->to_previous : &receiver->to_next;
    later->passes[BACKWARD].receiver = from;
    later->passes[FORWARD].has_input = earlier->passes[BACKWARD].has_input = true;
}

void schedules_build(pipeline *model, arena *memory)
{
    const bool is_dual = model->plan.schedule == SCHEDULE_DUALPIPE;
    const int stages = model->plan.pipeline;
    for (int stage = 0; stage < stages; stage++)
        (is_dual ? order_dualpipe : order_1f1b)(model, stage, memory);
    for (int chunk = 1; chunk < (is_dual ? stages : model->chunk_count); chunk++) {
        join_chunks(model, chunk - 1, chunk);
        if (is_dual)
            join_chunks(model, stages + chunk, stages + chunk - 1);
    }
}
