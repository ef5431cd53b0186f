#include "models/workloads/data_parallel/turns.h"

#include "common/units.h"
#include "simcore/agenda.h"

#include <string.h>

enum { MOST_TO_IMPROVE = 16 };

typedef struct {
    int count;
    double transfer_s;
    const double *compute_s; /* [workers] */
} plain_model;

/* Pushes are equally long, so the last ends once those that are ready no earlier than some worker are
 * through. */
static double iteration_s(const plain_model *model, const int *order)
{
    double ready_s[MOST_TO_IMPROVE], end_s = 0;
    for (int place = 0; place < model->count; place++)
        ready_s[place] = (place + 1) * model->transfer_s + model->compute_s[order[place]];
    for (int place = 0; place < model->count; place++) {
        int later_count = 0;
        for (int other = 0; other < model->count; other++)
            later_count += ready_s[other] >= ready_s[place];
        end_s = greater(end_s, ready_s[place] + later_count * model->transfer_s);
    }
    return end_s;
}

/* Swaps two workers, or takes one out and puts it in at another place. */
static void rearrange(int *order, int from, int to, bool is_swap)
{
    for (int step = is_swap ? to - from : to > from ? 1 : -1; from != to; from += step) {
        const int moved = order[from];
        order[from] = order[from + step];
        order[from + step] = moved;
    }
}

static bool improve(const plain_model *model, int *order)
{
    const size_t bytes = (size_t)model->count * sizeof *order;
    const double present_s = iteration_s(model, order);
    for (int move = 0; move < 2 * model->count * model->count; move++) {
        int tried[MOST_TO_IMPROVE];
        rearrange(memcpy(tried, order, bytes), move / 2 / model->count, move / 2 % model->count, move % 2);
        if (iteration_s(model, tried) < (1 - 1e-6) * present_s) {
            memcpy(order, tried, bytes);
            return true;
        }
    }
    return false;
}

static double mean_compute_s(const training_run *run, int worker, double model_s)
{
    const int iterations = run->told->work->warm_up + run->told->work->iterations;
    double total = 0;
    for (int round = 0; round < iterations; round++)
        total += training_health(&run->model->plan, run->told->seed, worker, round).compute_factor;
    return total / iterations * model_s * role_of(run, worker)->batch_factor;
}

const int *turns_deal(const training_run *run)
{
    const synchronisation *sync = &run->model->sync;
    double *compute_s = ARENA_NEW(run->memory, double, run->worker_count);
    int *order = ARENA_NEW(run->memory, int, run->worker_count),
        *turns = ARENA_NEW(run->memory, int, run->worker_count);
    sim_agenda by_pace = {0};
    for (int w = 0; compute_s && w < run->worker_count; w++) {
        compute_s[w] = mean_compute_s(run, w, run->model->compute_s);
        sim_agenda_add(&by_pace, run->memory, -(sim_ps)lesser(1e6 * compute_s[w], 0x1p60), 0, w);
    }
    if (!order || !turns || !compute_s || run->memory->exhausted)
        return NULL;
    for (int place = 0; place < run->worker_count; place++)
        order[place] = (int)sim_agenda_take(&by_pace).subject;

    const double servers_bps =
        sync->net->network.host_speed_bps * sync->net->gpus_per_server * sync->parameter_server_count;
    const plain_model model = {run->worker_count, 8 * run->told->work->gradient_bytes / servers_bps,
                               compute_s};
    while (model.count <= MOST_TO_IMPROVE && improve(&model, order)) {
    }
    for (int place = 0; place < run->worker_count; place++)
        turns[order[place]] = place;
    return turns;
}
