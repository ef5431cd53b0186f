#include "models/workloads/data_parallel/plan.h"

#include "common/random.h"

enum { HEALTH_PURPOSE = 0x5107 };

worker_health training_health(const training_plan *plan, uint64_t seed, int worker, int iteration)
{
    worker_health health = {1, 0};
    for (int i = 0; i < plan->slowdowns.count; i++) {
        const slowdown *each = &plan->slowdowns.items[i];
        if (each->worker != worker)
            continue;
        random_stream random =
            random_open(hash_pair(seed, HEALTH_PURPOSE), hash_pair((uint64_t)i, (uint64_t)iteration));
        if (random_unit(&random) >= each->chance)
            continue;
        health.compute_factor *= each->compute_factor;
        if (each->link_bps > 0 && (health.link_bps == 0 || each->link_bps < health.link_bps))
            health.link_bps = each->link_bps;
    }
    return health;
}
