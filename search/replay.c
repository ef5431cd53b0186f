#include "search/replay.h"

#include "common/units.h"

#include <nlopt.h>
#include <string.h>

/* The constraint becomes a penalty that starts from zero, since BOBYQA's models need continuity. */
static const double PENALTY_PER_EXCESS = 2;
static const double FIRST_STEP = 0.25, CONVERGED_STEP = 1e-4;

/* A run that only asks again for what it has seen is over; after so many such runs, so is the method. */
enum { REPEATS_PER_RUN = 200, IDLE_RUNS = 8, NLOPT_PURPOSE = 0x2107 };

typedef struct {
    const search_space *space;
    const search_history *history;
    nlopt_opt run;
    int next;       /* the first point of the history that no run has asked for */
    int repeats;    /* since it last moved */
    double worst;   /* of the answers so far */
    double *wanted; /* the proposal */
    bool found;
} replay;

static double answer(unsigned dimensions, const double *asked, double *gradient, void *data)
{
    (void)gradient;
    replay *state = data;
    if (state->found)
        return state->worst;
    for (unsigned d = 0; d < dimensions; d++)
        state->wanted[d] = isfinite(asked[d]) ? asked[d] : 0.5;
    space_snap(state->space, state->wanted);
    const int index = history_find(state->history, (int)dimensions, state->wanted, state->next);
    state->found = index < 0;
    state->repeats = index >= state->next ? 0 : state->repeats + 1;
    if (index >= state->next)
        state->next = index + 1;
    if (state->found || state->repeats > REPEATS_PER_RUN)
        (void)nlopt_force_stop(state->run);
    if (state->found)
        return state->worst;

    const search_score score = state->history->scores[index];
    if (isnan(score.objective)) /* a NaN makes these methods think that they have converged */
        return state->worst + 1;
    const double value = score.objective + PENALTY_PER_EXCESS * greater(score.excess, 0);
    state->worst = greater(state->worst, value);
    return value;
}

static status run_once(replay *state, nlopt_algorithm algorithm, double *start, message *why)
{
    const unsigned dimensions = (unsigned)state->space->dimensions;
    /* BOBYQA needs two dimensions. */
    state->run =
        nlopt_create(algorithm == NLOPT_LN_BOBYQA && dimensions < 2 ? NLOPT_LN_SBPLX : algorithm, dimensions);
    nlopt_opt run = state->run;
    double least;
    const bool is_ready = run && nlopt_set_lower_bounds1(run, 0) > 0 && nlopt_set_upper_bounds1(run, 1) > 0 &&
                          nlopt_set_initial_step1(run, FIRST_STEP) > 0 &&
                          (algorithm == NLOPT_GN_DIRECT_L || nlopt_set_xtol_abs1(run, CONVERGED_STEP) > 0) &&
                          nlopt_set_population(run, 2 * (dimensions + 1)) > 0 &&
                          nlopt_set_min_objective(run, answer, state) > 0;
    const nlopt_result result = is_ready ? nlopt_optimize(run, start, &least) : NLOPT_OUT_OF_MEMORY;
    nlopt_destroy(run);
    return result == NLOPT_OUT_OF_MEMORY ? OUT_OF_MEMORY(why)
                                         : STATUS_OK; /* any other end is a reason to restart */
}

/* The first run starts at the best of the history's first point and the caller's guesses, and later ones at
 * random. */
static status propose(method_state *optimiser, const search_history *history, double *point, bool *found,
                      message *why)
{
    const int dimensions = optimiser->space->dimensions;
    if (history->pending_count > 0)
        return BAD_INPUT(why, "this optimiser proposes one point at a time");
    replay state = {.space = optimiser->space, .history = history, .wanted = point};
    int first = 0;
    for (int i = 1; i <= history->warm_count && i < history->count; i++)
        if (search_score_beats(history->scores[i], history->scores[first]))
            first = i;
    random_stream random = random_open(optimiser->seed, NLOPT_PURPOSE);
    for (int run = 0, idle_runs = 0; !state.found && idle_runs < IDLE_RUNS; run++) {
        double start[SEARCH_MAX_DIMENSIONS];
        for (int d = 0; d < dimensions; d++)
            start[d] = run == 0 && history->count > 0 ? history_point(history, dimensions, first)[d]
                                                      : random_unit(&random);
        const int seen = state.next;
        state.repeats = 0;
        nlopt_srand((unsigned long)(random_bits(&random) >> 32));
        TRY(run_once(&state, (nlopt_algorithm)optimiser->variant, start, why));
        idle_runs = state.next > seen ? 0 : idle_runs + 1;
    }
    *found = state.found;
    return STATUS_OK;
}

const search_method sbplx_method = {1, NLOPT_LN_SBPLX, propose};
const search_method bobyqa_method = {1, NLOPT_LN_BOBYQA, propose};
const search_method direct_method = {1, NLOPT_GN_DIRECT_L, propose};
const search_method crs_method = {1, NLOPT_GN_CRS2_LM, propose};
