#include "models/workloads/data_parallel/servers.h"

#include "models/workloads/data_parallel/turns.h"
#include "simcore/agenda.h"

/* One direction of one server. */
typedef struct {
    sim_agenda waiting;
    bool is_busy;
} service;

struct server_queues {
    const training_run *run;
    service *inbound, *outbound; /* [parameter servers] */
    const int *turns;            /* [workers] when staggered */
};

server_queues *servers_open(const training_run *run)
{
    const int count = run->model->sync.parameter_server_count;
    server_queues *queues = ARENA_NEW(run->memory, server_queues, 1);
    if (!queues)
        return NULL;
    queues->run = run;
    queues->inbound = ARENA_NEW(run->memory, service, count);
    queues->outbound = ARENA_NEW(run->memory, service, count);
    queues->turns = run->order == ORDER_STAGGERED ? turns_deal(run) : NULL;
    return run->memory->exhausted ? NULL : queues;
}

static service *service_of(const server_queues *queues, int server, happening direction)
{
    return &(direction == PIECE_PUSHED ? queues->inbound : queues->outbound)[server];
}

/* The lowest goes first, and equals in the order in which they came. With S servers, S workers share a turn,
 * in which each server begins with another of them. */
static int64_t rank_of(const server_queues *queues, int server, int layer_number, int worker)
{
    if (queues->run->order != ORDER_STAGGERED)
        return queues->run->order == ORDER_PRIORITY ? layer_number : 0;
    const int turn = queues->turns[worker], server_count = queues->run->model->sync.parameter_server_count;
    return (int64_t)(turn - turn % server_count + (turn + server) % server_count) * MAX_LAYERS + layer_number;
}

void servers_request(server_queues *queues, int server, int layer_number, news transfer)
{
    sim_agenda_add(&service_of(queues, server, transfer.what)->waiting, queues->run->memory,
                   rank_of(queues, server, layer_number, transfer.worker), 0, news_tag(transfer));
}

bool servers_take(server_queues *queues, int server, happening direction, news *transfer)
{
    service *own = service_of(queues, server, direction);
    if (own->is_busy || own->waiting.heap.count == 0)
        return false;
    own->is_busy = true;
    *transfer = news_of(sim_agenda_take(&own->waiting).subject);
    return true;
}

void servers_release(server_queues *queues, int server, happening direction)
{
    service_of(queues, server, direction)->is_busy = false;
}
