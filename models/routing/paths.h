/* The routes of one run: every queue pair's path, or paths, under a routing policy. */
#pragma once

#include "models/routing/routing.h"
#include "models/settings/devices.h"

typedef struct {
    const demand *demands;  /* [count] connection k serves demand k */
    const int *queue_pairs; /* [count] */
    int count;
    const uint64_t
        *owners; /* [count] or NULL. Each but 0 hashes its connections as if there were no others */
    const device_settings *held; /* a connection is routed by the policy of its first switch */
} route_request;

enum { MAX_QUEUE_PAIRS = 1 << 22 };

/* Refuses so many queue pairs, each on so many paths, if they are over the limit or the machine's memory. */
status paths_check_room(double queue_pairs, double paths_each, message *why);

/* Fills the setup's routes, connections and balancing. Hashing follows its seed. */
status paths_lay(const fabric *net, const route_request *request, arena *memory, sim_setup *setup,
                 message *why);
