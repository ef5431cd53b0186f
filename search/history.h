/* The points that a search has tried, and their scores. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The goal is the least objective among points whose excess is at most 0. */
typedef struct {
    double objective; /* NaN if the point could not be evaluated */
    double excess;    /* how far it breaks the constraints; it should be smooth around 0 */
} search_score;

/* Whether `a` is the better score: feasible first, then by objective, and the infeasible by excess. */
bool search_score_beats(search_score a, search_score b);

typedef struct {
    int count;                  /* points with scores */
    int pending_count;          /* points after those that were proposed and have no score yet */
    const double *points;       /* [count + pending_count][dimensions] */
    const search_score *scores; /* [count] */
    int warm_count;             /* so many points after the first are the caller's own guesses at the best */
} search_history;

static inline const double *history_point(const search_history *history, int dimensions, int index)
{
    return history->points + (size_t)index * (size_t)dimensions;
}

/* The index of the snapped point among the scored and the pending, or -1. The search starts at `hint`. */
int history_find(const search_history *history, int dimensions, const double *point, int hint);
