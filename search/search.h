/* Optimisers, by ask and tell. Telling is adding to the history, which the caller owns.
 *
 * A proposal is a function of the space, the seed and the history alone. An optimiser keeps nothing but
 * caches, so a search that is taken up again from its history goes on as if it had never stopped. */
#pragma once

#include "common/status.h"
#include "search/space.h"

#include <stdint.h>

/* The goal is the least objective among points whose excess is at most 0. */
typedef struct {
    double objective; /* NaN if the point could not be evaluated */
    double excess;    /* how far it breaks the constraints; it should be smooth around 0 */
} search_score;

typedef struct {
    int count;                  /* points with scores */
    int pending_count;          /* points after those that were proposed and have no score yet */
    const double *points;       /* [count + pending_count][dimensions] */
    const search_score *scores; /* [count] */
} search_history;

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

enum { SEARCH_MOST_REGRESSED = 160 };

/* Regression by a Gaussian process, for values that are known, with noise, at a few points of the cube. Of
 * more than the most it takes the last. */
status search_regress(int dimensions, const double *points, const double *values, int count,
                      const double *queries, int query_count, double *estimates, message *why);

/* The least of a cheap function over the unit cube, by NLopt's DIRECT and then Subplex. */
typedef double (*search_cost)(const double *point, const void *context);
status search_minimise(search_cost cost, const void *context, int dimensions, double *point, message *why);

/* The mean of some samples, with its standard error and its 95% interval by Student's t. */
typedef struct {
    double mean, error, low, high;
} search_estimate;

/* From one sample, the error and the interval are unbounded. */
search_estimate search_estimate_mean(const double *samples, int count);

/* Whether `a` is the better score: feasible first, then by objective, and the infeasible by excess. */
bool search_score_beats(search_score a, search_score b);
