#include "search/regression.h"

#include "search/libraries.h"

static status regress_in(gaussian_process *gp, const double *points, const double *values, int count,
                         message *why)
{
    for (int i = count > GP_CAPACITY ? count - GP_CAPACITY : 0; i < count; i++)
        gp_add(gp, points + (size_t)i * (size_t)gp->dimensions, values[i]);
    gp_standardise(gp);
    TRY(gp_fit(gp, why));
    return gp_condition(gp, why);
}

status search_regress(int dimensions, const double *points, const double *values, int count,
                      const double *queries, int query_count, double *estimates, message *why)
{
    arena memory = {0};
    search_prepare_libraries();
    gaussian_process *gp = gp_create(dimensions, &memory);
    gp_belief *beliefs = ARENA_NEW(&memory, gp_belief, query_count);
    const status code = gp && beliefs ? regress_in(gp, points, values, count, why) : OUT_OF_MEMORY(why);
    if (code == STATUS_OK) {
        gp_predict(gp, queries, query_count, beliefs);
        for (int q = 0; q < query_count; q++)
            estimates[q] = beliefs[q].mean;
    }
    arena_release(&memory);
    return code;
}
