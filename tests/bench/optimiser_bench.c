/* optimiser_bench METHOD branin|hartmann6 SEED TRIALS BATCH: one search, as JSON, for optimisers.py. */
#include "tests/support/objectives.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **words)
{
    if (count != 6)
        return 2;
    test_search plan = {.method = words[1],
                        .seed = strtoull(words[3], NULL, 10),
                        .trials = (int)strtol(words[4], NULL, 10),
                        .batch = (int)strtol(words[5], NULL, 10)};
    plan.seconds = calloc((size_t)plan.trials, sizeof *plan.seconds);
    if (!plan.seconds)
        return 1;
    const double regret = optimise(strcmp(words[2], branin.name) == 0 ? &branin : &hartmann6, &plan);
    printf("{\"regret\": %g, \"seconds\": [", regret);
    for (int n = 0; n < plan.trials; n++)
        printf("%s%g", n ? ", " : "", plan.seconds[n]);
    puts("]}");
    free(plan.seconds);
    return isnan(regret);
}
