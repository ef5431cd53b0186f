/* Optimisers, by ask and tell. Telling is adding to the history, which the caller owns.
 *
 * A proposal is a function of the space, the seed and the history alone. An optimiser keeps nothing but
 * caches, so a search that is taken up again from its history goes on as if it had never stopped. */
#pragma once

#include "common/status.h"
#include "search/history.h"
#include "search/space.h"

#include <stdint.h>

typedef struct search search;

/* The optimisers' names, the default first, ended by NULL. */
extern const char *const search_names[];

/* How many points it is best asked for between scores; 0 if there is no such optimiser. If that is 1, it
 * cannot take pending points. */
int search_preferred_batch(const char *name);

/* The space must outlive the search. Use a search from one thread at a time. */
status search_create(const char *name, const search_space *space, uint64_t seed, search **created,
                     message *why);
void search_destroy(search *optimiser);

/* Whether earlier scores may be corrected. A method that follows a path would lose its way. */
bool search_takes_revisions(const search *optimiser);

/* Writes a snapped point that the history does not hold. `found` is false if none seems to be left. */
status search_ask(search *optimiser, const search_history *history, double *point, bool *found, message *why);
