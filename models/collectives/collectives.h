/* The traffic of collectives, as NCCL sends it. Bytes between GPUs of one server stay on NVLink. A collective
 * is built once, with the connections of every algorithm that it may use; each call then chooses one. */
#pragma once

#include "models/collectives/collective.h"

/* The host's time for one, unless a scenario says otherwise. */
#define COLLECTIVE_LAUNCH_S 10e-6

/* In a send-receive each rank sends its buffer to the next. */
status collective_build(const job_site *site, collective_kind kind, rank_groups groups, collective *built,
                        message *why);
