#include "search/bayes.h"

#include "common/units.h"
#include "search/acquisition.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_qrng.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <string.h>

enum {
    MODEL_POINTS = 128, /* the processes see no more, so a proposal's cost does not grow with the study */
    NEAR_POINTS = 80,   /* of which these are the best point's neighbours */
    CANDIDATES = 240,
    CLIMBS = 4,
    ANCHORS = 5,      /* the best points, around which most candidates are drawn */
    LEAST_DESIGN = 8, /* enough for the anchors, and for a first fit */
    DESIGN_PURPOSE = -1
};

/* The squeeze of bad values starts no sooner than at this share of their whole range. */
static const double SQUEEZE = 0.01;

typedef struct {
    gaussian_process *gp;
    uint64_t fitted_to; /* a hash of the data that gave `shape` */
    gp_shape shape;
} outcome_model;

typedef struct {
    outcome_model objective, excess;
    double *candidates; /* [CANDIDATES][dimensions] */
} bayes_cache;

/* The points of a history that the processes see. */
typedef struct {
    int count;
    int indices[MODEL_POINTS];
} selection;

/* ---- The start ---- */

/* A guess counts for three points of the design: its own place, and two more. */
static int design_size(int dimensions, int warm_count)
{
    const int size = (2 * dimensions > 10 ? 2 * dimensions : 10) - 2 * warm_count;
    return (int)greater(size, greater(warm_count, LEAST_DESIGN));
}

/* A Sobol sequence, shifted round the cube by the seed. */
static status design_point(const method_state *optimiser, int number, double *point, message *why)
{
    const int dimensions = optimiser->space->dimensions;
    gsl_qrng *sequence = gsl_qrng_alloc(gsl_qrng_sobol, (unsigned)dimensions);
    bool is_drawn = sequence != NULL;
    for (int i = 0; is_drawn && i <= number; i++)
        is_drawn = gsl_qrng_get(sequence, point) == GSL_SUCCESS;
    gsl_qrng_free(sequence);
    if (!is_drawn)
        return OUT_OF_MEMORY(why);
    random_stream shift = random_open(optimiser->seed, (uint64_t)DESIGN_PURPOSE);
    for (int d = 0; d < dimensions; d++)
        point[d] = fmod(point[d] + random_unit(&shift), 1);
    return STATUS_OK;
}

/* ---- The models ---- */

static int best_index(const search_history *history, int count)
{
    int best = 0;
    for (int i = 1; i < count; i++)
        if (search_score_beats(history->scores[i], history->scores[best]))
            best = i;
    return best;
}

/* Of the first `count` points: the best one's neighbours, which make the model sharp where it matters, and
 * an even sample of all the others, which keeps it from going back where it has been. */
static status select_points(const search_history *history, int dimensions, int count, selection *chosen,
                            message *why)
{
    chosen->count = 0;
    arena memory = {0};
    double *distances = ARENA_NEW(&memory, double, count);
    if (!distances)
        return OUT_OF_MEMORY(why);
    const double *best = history_point(history, dimensions, best_index(history, count));
    for (int i = 0; i < count; i++)
        for (int d = 0; d < dimensions; d++)
            distances[i] += pow(history_point(history, dimensions, i)[d] - best[d], 2);

    size_t nearest[NEAR_POINTS];
    const int near_count = count > MODEL_POINTS ? NEAR_POINTS : 0;
    (void)gsl_sort_smallest_index(nearest, (size_t)near_count, distances, 1, (size_t)count);
    for (; chosen->count < near_count; chosen->count++) {
        chosen->indices[chosen->count] = (int)nearest[chosen->count];
        distances[nearest[chosen->count]] = -1;
    }
    const int64_t others = count - near_count, room = MODEL_POINTS - near_count;
    for (int i = 0, passed = 0; i < count; i++)
        if (distances[i] >= 0 && (others <= room || passed++ * room % others < room))
            chosen->indices[chosen->count++] = i;
    arena_release(&memory);
    return STATUS_OK;
}

/* Far worse than typical is all alike, so the upper half is squeezed by a logarithm. Otherwise a few
 * disasters would set the scale, and the differences among good points would pass for noise. */
static void squeeze_upper_half(double *values, int count)
{
    double sorted[MODEL_POINTS];
    memcpy(sorted, values, (size_t)count * sizeof *values);
    gsl_sort(sorted, 1, (size_t)count);
    const double median = gsl_stats_median_from_sorted_data(sorted, 1, (size_t)count);
    const double scale = greater(median - sorted[0], SQUEEZE * (sorted[count - 1] - sorted[0]));
    for (int i = 0; i < count; i++)
        if (values[i] > median)
            values[i] = median + scale * log1p((values[i] - median) / scale);
}

/* A point that failed counts as the worst, and as infeasible. */
static void load_points(gaussian_process *gp, bool of_excess, const search_history *history,
                        const selection *chosen)
{
    double values[MODEL_POINTS], worst = of_excess ? 1 : -INFINITY;
    for (int i = 0; i < chosen->count; i++) {
        const search_score *score = &history->scores[chosen->indices[i]];
        values[i] = isnan(score->objective) ? NAN : of_excess ? score->excess : score->objective;
        worst = fmax(worst, values[i]);
    }
    for (int i = 0; i < chosen->count; i++)
        values[i] = !isnan(values[i]) ? values[i] : isfinite(worst) ? worst : 0;
    if (!of_excess && chosen->count > 0)
        squeeze_upper_half(values, chosen->count);
    gp->count = 0;
    for (int i = 0; i < chosen->count; i++)
        gp_add(gp, history_point(history, gp->dimensions, chosen->indices[i]), values[i]);
    gp_standardise(gp);
}

/* Shapes change slowly and cost most, so they are fitted to the history as it was at fixed lengths. */
static int fitted_length(int count)
{
    const int stride = count < 32 ? 2 : count < 64 ? 4 : count < 96 ? 8 : count < 256 ? 16 : 32;
    return count - count % stride;
}

static status update_model(outcome_model *model, bool of_excess, const search_history *history,
                           const selection *for_shape, const selection *latest, message *why)
{
    gaussian_process *gp = model->gp;
    load_points(gp, of_excess, history, for_shape);
    uint64_t data = hash_bytes(gp->values, (size_t)gp->count * sizeof *gp->values);
    for (int d = 0; d < gp->dimensions; d++)
        data = hash_pair(
            data, hash_bytes(gp->points + (size_t)d * GP_CAPACITY, (size_t)gp->count * sizeof *gp->points));
    if (data != model->fitted_to) {
        TRY(gp_fit(gp, why));
        model->fitted_to = data;
        model->shape = gp->shape;
    }
    gp->shape = model->shape;
    load_points(gp, of_excess, history, latest);
    return gp_condition(gp, why);
}

/* Pending points are taken to turn out as predicted, which leaves nothing to learn beside them. */
static status believe_pending(gaussian_process *gp, const search_history *history, message *why)
{
    gp_belief beliefs[GP_CAPACITY];
    const int room = GP_CAPACITY - MODEL_POINTS,
              count = history->pending_count < room ? history->pending_count : room;
    const double *points =
        history_point(history, gp->dimensions, history->count + history->pending_count - count);
    if (count == 0)
        return STATUS_OK;
    gp_predict(gp, points, count, beliefs);
    for (int i = 0; i < count; i++)
        gp_add(gp, points + (size_t)i * (size_t)gp->dimensions, beliefs[i].mean);
    return gp_condition(gp, why);
}

/* The incumbent is the best point by the models, not by its own score, which may be luck. `ranks` gets a
 * number for each selected point, lowest for the best. */
static status build_goal(bayes_cache *cache, const search_history *history, const selection *latest,
                         acquisition *goal, double *ranks, message *why)
{
    const int dimensions = cache->objective.gp->dimensions;
    selection for_shape;
    TRY(select_points(history, dimensions, fitted_length(history->count), &for_shape, why));
    bool is_constrained = false;
    for (int i = 0; i < history->count; i++)
        is_constrained |= history->scores[i].excess > 0 || isnan(history->scores[i].objective);

    *goal = (acquisition){cache->objective.gp, is_constrained ? cache->excess.gp : NULL, INFINITY};
    TRY(update_model(&cache->objective, false, history, &for_shape, latest, why));
    TRY(believe_pending(goal->objective, history, why));
    if (is_constrained) {
        TRY(update_model(&cache->excess, true, history, &for_shape, latest, why));
        TRY(believe_pending(goal->excess, history, why));
    }
    for (int i = 0; i < goal->objective->count; i++) {
        const double mean = gp_fitted_mean(goal->objective, i),
                     excess = is_constrained ? gp_fitted_mean(goal->excess, i) : 0;
        if (excess <= 0)
            goal->incumbent = lesser(goal->incumbent, mean);
        ranks[i] = (mean - goal->objective->centre) / goal->objective->spread +
                   (excess > 0 ? 1e3 * (1 + excess) : 0);
    }
    if (goal->incumbent == INFINITY)
        goal->objective = NULL;
    return STATUS_OK;
}

/* ---- The proposal ---- */

/* A third are uniform. The rest move a few coordinates of a good point, by anything from a hair to a leap. */
static void draw_candidates(const method_state *optimiser, const search_history *history,
                            const selection *latest, const double *ranks, double *candidates)
{
    const search_space *space = optimiser->space;
    const int dimensions = space->dimensions;
    random_stream random = history_random(optimiser, history);
    size_t anchors[ANCHORS];
    (void)gsl_sort_smallest_index(anchors, ANCHORS, ranks, 1, (size_t)latest->count);
    for (int c = 0; c < CANDIDATES; c++) {
        const double *anchor =
            history_point(history, dimensions, latest->indices[anchors[c % 2 ? 0 : c / 2 % ANCHORS]]);
        const double reach = 0.4 * pow(0.01, pow(random_unit(&random), 2));
        const int surely_moved = random_below(&random, dimensions);
        for (int d = 0; d < dimensions; d++) {
            const bool is_coarse = parameter_is_coarse(&space->parameters[d]);
            double coordinate = anchor[d];
            if (c < CANDIDATES / 3 || (is_coarse && random_below(&random, dimensions) == 0))
                coordinate = random_unit(&random);
            else if (d == surely_moved || random_below(&random, dimensions) < 3)
                coordinate = clamped(coordinate + reach * random_normal(&random), 0, 1);
            *candidates++ = is_coarse ? parameter_snap(&space->parameters[d], coordinate) : coordinate;
        }
    }
}

/* Climbs from the two best uniform candidates and the two best of all. If they lead only to known points, the
 * next best are taken as they are. */
static status choose_candidate(const method_state *optimiser, const search_history *history,
                               acquisition *goal, const double *candidates, double *point, bool *found,
                               message *why)
{
    const int dimensions = optimiser->space->dimensions;
    gp_belief beliefs[CANDIDATES];
    double promise[CANDIDATES], best_promise = -INFINITY;
    acquisition_score(goal, candidates, CANDIDATES, beliefs, promise);
    for (int tried = 0; tried < CANDIDATES && (tried < CLIMBS || !*found); tried++) {
        const size_t index = gsl_stats_max_index(promise, 1, tried < 2 ? CANDIDATES / 3 : CANDIDATES);
        double moved[SEARCH_MAX_DIMENSIONS], moved_promise;
        promise[index] = -INFINITY;
        memcpy(moved, candidates + index * (size_t)dimensions, (size_t)dimensions * sizeof *moved);
        if (tried < CLIMBS)
            TRY(acquisition_climb(goal, optimiser->space, moved, why));
        space_snap(optimiser->space, moved);
        acquisition_score(goal, moved, 1, beliefs, &moved_promise);
        if (moved_promise > best_promise && history_find(history, dimensions, moved, 0) < 0) {
            memcpy(point, moved, (size_t)dimensions * sizeof *point);
            best_promise = moved_promise;
            *found = true;
        }
    }
    return STATUS_OK;
}

static bayes_cache *open_cache(method_state *optimiser)
{
    const int dimensions = optimiser->space->dimensions;
    arena *memory = &optimiser->memory;
    bayes_cache *cache = optimiser->cache;
    if (!cache && (cache = optimiser->cache = ARENA_NEW(memory, bayes_cache, 1)) != NULL) {
        cache->objective.gp = gp_create(dimensions, memory);
        cache->excess.gp = gp_create(dimensions, memory);
        cache->candidates = ARENA_NEW(memory, double, (size_t)dimensions *CANDIDATES);
    }
    return memory->exhausted ? NULL : cache;
}

static status propose(method_state *optimiser, const search_history *history, double *point, bool *found,
                      message *why)
{
    const int dimensions = optimiser->space->dimensions, number = history->count + history->pending_count;
    if (history->count < design_size(dimensions, history->warm_count)) {
        TRY(design_point(optimiser, number, point, why));
        space_snap(optimiser->space, point);
        *found = history_find(history, dimensions, point, 0) < 0;
        return STATUS_OK;
    }

    bayes_cache *cache = open_cache(optimiser);
    if (!cache)
        return OUT_OF_MEMORY(why);
    selection latest;
    acquisition goal;
    double ranks[GP_CAPACITY];
    TRY(select_points(history, dimensions, history->count, &latest, why));
    TRY(build_goal(cache, history, &latest, &goal, ranks, why));
    draw_candidates(optimiser, history, &latest, ranks, cache->candidates);
    return choose_candidate(optimiser, history, &goal, cache->candidates, point, found, why);
}

const search_method bayes_method = {.preferred_batch = 4, .propose = propose};
