#include "search/method.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>
#include <string.h>

enum { RANDOM_ATTEMPTS = 2000 };

void openblas_set_num_threads(int count);

static const search_method random_method = {.preferred_batch = 16};

const char *const search_names[] = {"bayes", "sbplx", "bobyqa", "direct", "crs", "random", NULL};
static const search_method *const methods[] = {&bayes_method,  &sbplx_method, &bobyqa_method,
                                               &direct_method, &crs_method,   &random_method};

static const search_method *find_method(const char *name)
{
    for (int i = 0; i < COUNT_OF(methods); i++)
        if (strcmp(search_names[i], name) == 0)
            return methods[i];
    return NULL;
}

int search_preferred_batch(const char *name)
{
    const search_method *method = find_method(name);
    return method ? method->preferred_batch : 0;
}

void search_prepare_libraries(void)
{
    (void)gsl_set_error_handler_off();
    openblas_set_num_threads(1); /* its sums depend on the thread count */
}

status search_create(const char *name, const search_space *space, uint64_t seed, search **created,
                     message *why)
{
    const search_method *method = find_method(name);
    if (!method)
        return BAD_INPUT(why, "unknown optimiser '%.80s'", name);
    *created = calloc(1, sizeof **created);
    if (!*created)
        return OUT_OF_MEMORY(why);
    **created = (search){.method = method, .space = space, .seed = seed};
    search_prepare_libraries();
    return STATUS_OK;
}

void search_destroy(search *optimiser)
{
    if (optimiser)
        arena_release(&optimiser->memory);
    free(optimiser);
}

bool search_takes_revisions(const search *optimiser)
{
    return optimiser->method->preferred_batch > 1;
}

int history_find(const search_history *history, int dimensions, const double *point, int hint)
{
    const int total = history->count + history->pending_count;
    for (int tried = 0; tried < total; tried++) {
        const int index = (hint + tried) % total;
        const double *known = history_point(history, dimensions, index);
        int d = 0;
        while (d < dimensions && known[d] == point[d])
            d++;
        if (d == dimensions)
            return index;
    }
    return -1;
}

status search_ask(search *optimiser, const search_history *history, double *point, bool *found, message *why)
{
    const search_space *space = optimiser->space;
    *found = false;
    if (optimiser->method->propose)
        TRY(optimiser->method->propose(optimiser, history, point, found, why));

    random_stream random = history_random(optimiser, history);
    for (int attempt = 0; !*found && attempt < RANDOM_ATTEMPTS; attempt++) {
        for (int d = 0; d < space->dimensions; d++)
            point[d] = random_unit(&random);
        space_snap(space, point);
        *found = history_find(history, space->dimensions, point, 0) < 0;
    }
    return STATUS_OK;
}

bool search_score_beats(search_score a, search_score b)
{
    if (isnan(a.objective) || isnan(b.objective))
        return !isnan(a.objective);
    return a.excess <= 0 && b.excess <= 0 ? a.objective < b.objective : a.excess < b.excess;
}

search_estimate search_estimate_mean(const double *samples, int count)
{
    const double mean = gsl_stats_mean(samples, 1, (size_t)count);
    if (count < 2)
        return (search_estimate){mean, INFINITY, -INFINITY, INFINITY};
    const double error = gsl_stats_sd_m(samples, 1, (size_t)count, mean) / sqrt(count);
    const double reach = gsl_cdf_tdist_Pinv(0.975, count - 1) * error;
    return (search_estimate){mean, error, mean - reach, mean + reach};
}
