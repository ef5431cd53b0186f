/* The order in which a parameter server serves. Unless it takes all at once, it receives one push and sends
 * one pull at a time. */
#include "models/workloads/data_parallel/run.h"

static service *service_for(const training_run *run, news transfer)
{
    return &(transfer.what == PIECE_PUSHED ? run->inbound
                                           : run->outbound)[run->pieces.items[transfer.piece].server];
}

/* The lowest goes first, and equals in the order in which they came. With S servers, S workers share a turn,
 * in which each server begins with another of them. */
static int64_t rank_of(const training_run *run, news transfer)
{
    const piece *part = &run->pieces.items[transfer.piece];
    const int layer_number = run->tensors.items[part->tensor].layer,
              turn = run->workers[transfer.worker].turn;
    const int server_count = run->model->sync.parameter_server_count;
    if (run->order == ORDER_STAGGERED)
        return (int64_t)(turn - turn % server_count + (turn + part->server) % server_count) * MAX_LAYERS +
               layer_number;
    return run->order == ORDER_PRIORITY ? layer_number : 0;
}

static void post(const training_run *run, news transfer)
{
    const synchronisation *sync = &run->model->sync;
    const sim_pattern *patterns = transfer.what == PIECE_PUSHED ? sync->pushes : sync->pulls;
    pieces_post(run,
                &patterns[run->pieces.items[transfer.piece].server * run->worker_count + transfer.worker],
                transfer);
}

void servers_request(training_run *run, news transfer)
{
    if (run->order == ORDER_ALL_AT_ONCE)
        post(run, transfer);
    else
        sim_agenda_add(&service_for(run, transfer)->waiting, run->memory, rank_of(run, transfer), 0,
                       news_tag(transfer));
}

static void serve_next(const training_run *run, service *direction)
{
    if (direction->is_busy || direction->waiting.heap.count == 0)
        return;
    direction->is_busy = true;
    post(run, news_of(sim_agenda_take(&direction->waiting).subject));
}

void servers_serve(training_run *run, int server)
{
    serve_next(run, &run->inbound[server]);
    serve_next(run, &run->outbound[server]);
}

void servers_release(training_run *run, news transfer)
{
    service_for(run, transfer)->is_busy = false;
}
