#include "search/search.h"

#include "search/bayes.h"
#include "search/libraries.h"
#include "search/method.h"
#include "search/replay.h"

#include <stdlib.h>
#include <string.h>

enum { RANDOM_ATTEMPTS = 2000 };

struct search {
    const search_method *method;
    method_state state;
};

static const search_method random_method = {.preferred_batch = 16};

const char *const search_names[] = {"bayes", "sbplx", "bobyqa", "direct", "crs", "random", NULL};
static const search_method *const methods[] = {&bayes_method,  &sbplx_method, &bobyqa_method,
                                               &direct_method, &crs_method,   &random_method};
_Static_assert(COUNT_OF(methods) + 1 == COUNT_OF(search_names), "a name for each");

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

status search_create(const char *name, const search_space *space, uint64_t seed, search **created,
                     message *why)
{
    const search_method *method = find_method(name);
    if (!method)
        return BAD_INPUT(why, "unknown optimiser '%.80s'", name);
    *created = calloc(1, sizeof **created);
    if (!*created)
        return OUT_OF_MEMORY(why);
    **created = (search){method, {.space = space, .seed = seed, .variant = method->variant}};
    search_prepare_libraries();
    return STATUS_OK;
}

void search_destroy(search *optimiser)
{
    if (optimiser)
        arena_release(&optimiser->state.memory);
    free(optimiser);
}

bool search_takes_revisions(const search *optimiser)
{
    return optimiser->method->preferred_batch > 1;
}

status search_ask(search *optimiser, const search_history *history, double *point, bool *found, message *why)
{
    const search_space *space = optimiser->state.space;
    *found = false;
    if (optimiser->method->propose)
        TRY(optimiser->method->propose(&optimiser->state, history, point, found, why));

    random_stream random = history_random(&optimiser->state, history);
    for (int attempt = 0; !*found && attempt < RANDOM_ATTEMPTS; attempt++) {
        for (int d = 0; d < space->dimensions; d++)
            point[d] = random_unit(&random);
        space_snap(space, point);
        *found = history_find(history, space->dimensions, point, 0) < 0;
    }
    return STATUS_OK;
}
