/* An arm's true score is the model's, times a common factor, plus a Gaussian process for what the model gets
 * wrong. A run measures that plus a level, which drifts and wanders. All of it is linear and Gaussian, so a
 * Kalman filter gives the posterior. The sizes of the noise and of the model's error are not known, so the
 * filter runs for a grid of both, and the results are weighed by their evidence. */
#include "search/shortlist.h"

#include "common/units.h"

#include <math.h>

/* Standard deviations before any run. The local error is a share of the scores' root mean square. */
static const double FACTOR_ERROR = 0.4, LOCAL_ERROR = 0.25, LEAST_LOCAL_ERROR = 0.01, USUAL_NOISE = 0.01;
static const double WANDER_PER_NOISE = 0.3, DRIFT_PER_NOISE = 0.3; /* over one run */
static const double LOCAL_REACH = 0.25;                            /* root mean square, in the cube */

/* The share of the local variance that even close arms do not have in common, as across a threshold. */
static const double ROUGH_SHARE = 0.2;

/* Each step of the grid doubles its size, and the priors have these standard deviations in steps. */
enum { NOISE_STEPS = 4, ERROR_STEPS = 3 };
static const double NOISE_SPREAD = 1.7, ERROR_SPREAD = 1.3;

static const double NORMAL_95 = 1.96;

enum { LEVEL = SHORTLIST_CAPACITY, DRIFT, STATE_SIZE };

typedef struct {
    double mean[STATE_SIZE], covariance[STATE_SIZE][STATE_SIZE];
    double noise_variance, log_evidence;
} filter;

static double likeness(const shortlist *list, int a, int b)
{
    double squares = 0;
    for (int d = 0; d < list->dimensions; d++)
        squares += pow(list->arms[a].point[d] - list->arms[b].point[d], 2);
    return a == b ? 1
                  : (1 - ROUGH_SHARE) *
                        exp(-squares / (2 * LOCAL_REACH * LOCAL_REACH * greater(list->dimensions, 1)));
}

static void start(filter *self, const shortlist *list, double noise, double error_scale)
{
    double squares = 0;
    for (int a = 1; a < list->arm_count; a++)
        squares += pow(list->arms[a].score, 2) / (list->arm_count - 1);
    const double local = error_scale * greater(LOCAL_ERROR * sqrt(squares), LEAST_LOCAL_ERROR);
    *self = (filter){.noise_variance = noise * noise};
    for (int a = 1; a < list->arm_count; a++) {
        self->mean[a] = list->arms[a].score;
        for (int b = 1; b < list->arm_count; b++)
            self->covariance[a][b] =
                FACTOR_ERROR * FACTOR_ERROR * list->arms[a].score * list->arms[b].score +
                local * local * (likeness(list, a, b) - likeness(list, a, 0) - likeness(list, 0, b) + 1) +
                (a == b ? pow(list->arms[a].error, 2) : 0);
    }
    self->covariance[LEVEL][LEVEL] = 1;
    self->covariance[DRIFT][DRIFT] = pow(DRIFT_PER_NOISE * noise, 2);
}

static void pass_one_run(filter *self)
{
    self->mean[LEVEL] += self->mean[DRIFT];
    for (int i = 0; i < STATE_SIZE; i++)
        self->covariance[LEVEL][i] += self->covariance[DRIFT][i];
    for (int i = 0; i < STATE_SIZE; i++)
        self->covariance[i][LEVEL] += self->covariance[i][DRIFT];
    self->covariance[LEVEL][LEVEL] += WANDER_PER_NOISE * WANDER_PER_NOISE * self->noise_variance;
}

/* Returns the variance of the arm's next value. `shifts` is how far each state moves for one standard
 * deviation of surprise in it. */
static double foresee(const filter *self, int arm, double *shifts)
{
    const double variance = self->covariance[arm][arm] + 2 * self->covariance[arm][LEVEL] +
                            self->covariance[LEVEL][LEVEL] + self->noise_variance;
    for (int i = 0; i < STATE_SIZE; i++)
        shifts[i] = (self->covariance[i][arm] + self->covariance[i][LEVEL]) / sqrt(variance);
    return variance;
}

static void observe(filter *self, int arm, double value)
{
    double shifts[STATE_SIZE];
    const double variance = foresee(self, arm, shifts),
                 surprise = (value - self->mean[arm] - self->mean[LEVEL]) / sqrt(variance);
    for (int i = 0; i < STATE_SIZE; i++) {
        self->mean[i] += shifts[i] * surprise;
        for (int j = 0; j < STATE_SIZE; j++)
            self->covariance[i][j] -= shifts[i] * shifts[j];
    }
    self->log_evidence -= (surprise * surprise + log(variance)) / 2;
}

static void run_filter(filter *self, const shortlist *list, int noise_step, int error_step)
{
    double origin = NAN;
    start(self, list, USUAL_NOISE * exp2(noise_step), exp2(error_step));
    self->log_evidence = -(pow(noise_step / NOISE_SPREAD, 2) + pow(error_step / ERROR_SPREAD, 2)) / 2;
    for (const shortlist_run *run = list->runs; run < list->runs + list->run_count; run++) {
        origin = isnan(origin) ? run->value : origin;
        if (!isnan(run->value))
            observe(self, run->arm, run->value - origin);
        pass_one_run(self);
    }
}

/* The knowledge gradient (Frazier, Powell and Dayanik, 2009): by how much one more run of the arm is expected
 * to lower the best mean. The expectation is a sum over the surprise. */
static double knowledge_gradient(const filter *self, const shortlist *list, int arm)
{
    enum { NODES_PER_DEVIATION = 4, MOST_DEVIATIONS = 5 };
    double shifts[STATE_SIZE], total = 0;
    int leader = 0;
    (void)foresee(self, arm, shifts);
    for (int a = 1; a < list->arm_count; a++)
        leader = !list->arms[a].is_barred && self->mean[a] < self->mean[leader] ? a : leader;
    for (int node = -NODES_PER_DEVIATION * MOST_DEVIATIONS; node <= NODES_PER_DEVIATION * MOST_DEVIATIONS;
         node++) {
        const double surprise = (double)node / NODES_PER_DEVIATION;
        double lead = 0;
        for (int a = 0; a < list->arm_count; a++)
            if (!list->arms[a].is_barred)
                lead = greater(lead,
                               self->mean[leader] - self->mean[a] + (shifts[leader] - shifts[a]) * surprise);
        total += lead * exp(-surprise * surprise / 2);
    }
    return total / (NODES_PER_DEVIATION * sqrt(2 * M_PI));
}

/* Sums over the grid, weighed by the evidence over the best so far. */
typedef struct {
    double log_scale, weight;
    double means[SHORTLIST_CAPACITY], squares[SHORTLIST_CAPACITY], gradients[SHORTLIST_CAPACITY];
} mixture;

static void mix_in(mixture *sums, const filter *self, const shortlist *list)
{
    const double log_scale = greater(sums->log_scale, self->log_evidence),
                 kept = exp(sums->log_scale - log_scale), weight = exp(self->log_evidence - log_scale);
    sums->log_scale = log_scale;
    sums->weight = kept * sums->weight + weight;
    for (int a = 1; a < list->arm_count; a++) {
        sums->means[a] = kept * sums->means[a] + weight * self->mean[a];
        sums->squares[a] =
            kept * sums->squares[a] + weight * (pow(self->mean[a], 2) + self->covariance[a][a]);
        sums->gradients[a] = kept * sums->gradients[a] + weight * knowledge_gradient(self, list, a);
    }
}

shortlist_belief shortlist_believe(const shortlist *list)
{
    mixture sums = {.log_scale = -INFINITY};
    filter state;
    for (int noise_step = -NOISE_STEPS; noise_step <= NOISE_STEPS; noise_step++)
        for (int error_step = -ERROR_STEPS; error_step <= ERROR_STEPS; error_step++) {
            run_filter(&state, list, noise_step, error_step);
            mix_in(&sums, &state, list);
        }
    shortlist_belief belief = {0};
    for (int a = 1, *next = &belief.next; a < list->arm_count; a++) {
        const double mean = sums.means[a] / sums.weight,
                     error = sqrt(greater(sums.squares[a] / sums.weight - mean * mean, 0));
        belief.scores[a] = (search_estimate){mean, error, mean - NORMAL_95 * error, mean + NORMAL_95 * error};
        if (!list->arms[a].is_barred &&
            (*next == 0 || sums.gradients[a] > sums.gradients[*next] ||
             (sums.gradients[a] == sums.gradients[*next] && mean < belief.scores[*next].mean)))
            *next = a;
    }
    return belief;
}
