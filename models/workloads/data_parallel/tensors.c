#include "models/workloads/data_parallel/tensors.h"

#include "simcore/agenda.h"

#include <math.h>

static double setting_of(const training_run *run, setting_id id)
{
    return settings_for_job(run->told->values, id, run->told->work->name);
}

static bool add_tensor(const training_run *run, gradient_cut *cut, tensor added)
{
    cut->needed[added.needed_by] += added.piece_count;
    return LIST_PUSH(run->memory, &cut->tensors, added);
}

/* ByteScheduler: each layer waits only for its own tensor. */
static bool partition_tensors(const training_run *run, gradient_cut *cut)
{
    const layer_list *layers = &run->model->plan.layers;
    const double partition = setting_of(run, SETTING_PARTITION);
    cut->credit_bytes = setting_of(run, SETTING_CREDIT);
    for (int l = layers->count - 1; l >= 0; l--) {
        const double bytes = layers->items[l].gradient_bytes, pieces = ceil(bytes / partition);
        if (bytes > 0 && !add_tensor(run, cut,
                                     (tensor){.piece_bytes = ceil(bytes / pieces),
                                              .piece_count = (int)pieces,
                                              .layer = l,
                                              .needed_by = l}))
            return false;
    }
    return true;
}

/* DDP: gradients fill buckets as they appear, and the next pass waits for all. */
static bool fill_buckets(const training_run *run, gradient_cut *cut)
{
    const layer_list *layers = &run->model->plan.layers;
    const double bucket = setting_of(run, SETTING_BUCKET);
    int first_with_weights = 0;
    while (layers->items[first_with_weights].gradient_bytes == 0)
        first_with_weights++;
    cut->credit_bytes = INFINITY;
    double bytes = 0;
    for (int l = layers->count - 1; l >= first_with_weights; l--) {
        bytes += layers->items[l].gradient_bytes;
        if (bytes < bucket && l > first_with_weights)
            continue;
        if (!add_tensor(run, cut, (tensor){.piece_bytes = bytes, .piece_count = 1, .layer = l}))
            return false;
        bytes = 0;
    }
    return true;
}

/* The largest pieces first, each tensor's from the server that holds the least. */
static bool spread_by_size(const training_run *run, gradient_cut *cut)
{
    const int server_count = run->model->sync.parameter_server_count;
    double *held_bytes = ARENA_NEW(run->memory, double, server_count);
    sim_agenda by_size = {0};
    for (int t = 0; t < cut->tensors.count; t++)
        sim_agenda_add(&by_size, run->memory, -(sim_ps)cut->tensors.items[t].piece_bytes, 0, t);
    while (held_bytes && by_size.heap.count > 0) {
        tensor *next = &cut->tensors.items[sim_agenda_take(&by_size).subject];
        for (int s = 1; s < server_count; s++)
            next->first_server = held_bytes[s] < held_bytes[next->first_server] ? s : next->first_server;
        for (int i = 0; i < next->piece_count % server_count; i++) /* whole turns change nothing */
            held_bytes[(next->first_server + i) % server_count] += next->piece_bytes;
    }
    return !run->memory->exhausted;
}

bool tensors_cut(const training_run *run, gradient_cut *cut)
{
    cut->needed = ARENA_NEW(run->memory, int, run->model->plan.layers.count);
    return cut->needed &&
           (run->told->work->uses == FRAMEWORK_DDP ? fill_buckets : partition_tensors)(run, cut) &&
           (run->model->sync.kind == SYNC_RING || spread_by_size(run, cut));
}
