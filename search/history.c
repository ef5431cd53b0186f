#include "search/history.h"

#include <math.h>

bool search_score_beats(search_score a, search_score b)
{
    if (isnan(a.objective) || isnan(b.objective))
        return !isnan(a.objective);
    return a.excess <= 0 && b.excess <= 0 ? a.objective < b.objective : a.excess < b.excess;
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
