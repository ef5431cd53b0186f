#include "tests/support/objectives.h"

#include "common/arena.h"

#include <math.h>
#include <time.h>

static search_score branin_regret(const double *point)
{
    const double x = 15 * point[0] - 5, y = 15 * point[1];
    const double valley = y - 5.1 / (4 * M_PI * M_PI) * x * x + 5 / M_PI * x - 6;
    return (search_score){valley * valley + 10 * (1 - 1 / (8 * M_PI)) * cos(x) + 10 - 5 / (4 * M_PI), 0};
}

static search_score hartmann6_regret(const double *point)
{
    static const double depth[4] = {1, 1.2, 3, 3.2};
    static const double sharpness[4][6] = {{10, 3, 17, 3.5, 1.7, 8},
                                           {0.05, 10, 17, 0.1, 8, 14},
                                           {3, 3.5, 1.7, 10, 17, 8},
                                           {17, 8, 0.05, 10, 0.1, 14}};
    static const double centre[4][6] = {{0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886},
                                        {0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991},
                                        {0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650},
                                        {0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381}};
    double regret = 3.32236801141551;
    for (int well = 0; well < 4; well++) {
        double distance = 0;
        for (int d = 0; d < 6; d++)
            distance += sharpness[well][d] * pow(point[d] - centre[well][d], 2);
        regret -= depth[well] * exp(-distance);
    }
    return (search_score){regret, 0};
}

const test_objective branin = {"branin", 2, branin_regret}, hartmann6 = {"hartmann6", 6, hartmann6_regret};

static double least_regret(search *optimiser, const test_objective *objective, const test_search *plan,
                           double *points, search_score *scores)
{
    double least = INFINITY;
    for (int n = 0; n < plan->trials; n++) {
        const search_history history = {n - n % plan->batch, n % plan->batch, points, scores, 0};
        double *point = points + (size_t)n * (size_t)objective->dimensions;
        const clock_t start = clock();
        message why;
        bool found;
        if (search_ask(optimiser, &history, point, &found, &why) != STATUS_OK || !found)
            return NAN;
        if (plan->seconds)
            plan->seconds[n] = (double)(clock() - start) / CLOCKS_PER_SEC;
        scores[n] = objective->regret(point);
        if (scores[n].excess <= 0)
            least = fmin(least, scores[n].objective);
    }
    return least;
}

double optimise(const test_objective *objective, const test_search *plan)
{
    search_space space = {.dimensions = objective->dimensions};
    for (int d = 0; d < space.dimensions; d++)
        space.parameters[d] = (search_parameter){.low = 0, .high = 1};
    arena memory = {0};
    double *points = plan->points
                         ? plan->points
                         : ARENA_NEW(&memory, double, (size_t)plan->trials *(size_t)space.dimensions);
    search_score *scores = ARENA_NEW(&memory, search_score, plan->trials);
    search *optimiser = NULL;
    message why;
    const bool is_ready =
        points && scores && search_create(plan->method, &space, plan->seed, &optimiser, &why) == STATUS_OK;
    const double least = is_ready ? least_regret(optimiser, objective, plan, points, scores) : NAN;
    search_destroy(optimiser);
    arena_release(&memory);
    return least;
}
