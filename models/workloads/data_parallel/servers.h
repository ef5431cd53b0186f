/* The order in which a parameter server serves. Unless it takes all at once, it receives one push
 * and sends one pull at a time. A transfer is named by the news of its end. */
#pragma once

#include "models/workloads/data_parallel/run.h"

typedef struct server_queues server_queues;

/* NULL when memory runs out. */
server_queues *servers_open(const training_run *run);

/* `layer_number` is that of the piece's tensor. */
void servers_request(server_queues *queues, int server, int layer_number, news transfer);

/* Takes the next transfer of a direction, PIECE_PUSHED or PIECE_PULLED, unless one is under way or none
 * waits. */
bool servers_take(server_queues *queues, int server, happening direction, news *transfer);

/* The transfer that was under way has ended. */
void servers_release(server_queues *queues, int server, happening direction);
