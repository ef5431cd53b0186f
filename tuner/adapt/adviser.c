#include "tuner/adapt/adviser.h"

#include "models/workloads/data_parallel/training.h"

/* A report this far off, in its logarithm, is an outlier, and two in a row on one side are a new phase. Noisy
 * reports must be further off: five mean deviations are four standard ones. */
static const double LEAST_JUMP = 0.25, JUMP_DEVIATIONS = 5;

/* One time that is further than this from what was expected, as at the start or a checkpoint, is ignored.
 * Those that follow it count as this far. */
static const double LARGEST_SURPRISE = 0.5;

/* Too little credit idles the link, and costs far more than too much. A smooth predictor rounds that cliff
 * off, so twice the pieces in flight are worth this much of the predicted time. */
static const double WORTH_OF_DOUBLED_CREDIT = 0.005;

enum { SMOOTHED_REPORTS = 16, DEVIATION_REPORTS = 32, REPORTS_AFTER_CHANGE = 5 };

adviser adviser_open(const predictor *model)
{
    return (adviser){.model = model,
                     .errors = {.dimensions = PREDICTOR_DIMENSIONS, .context_dimensions = CONDITION_COUNT},
                     .bandwidth_bps.value = model->model.net.network.host_speed_bps,
                     .compute_speed.value = 1,
                     .workers = training_of(model->model.jobs)->sync.worker_count,
                     .used = model->candidates.items[0],
                     .reports_since_change = INFINITY};
}

/* Returns whether a new phase has begun. */
static bool update(belief *own, double reported)
{
    if (reported == 0)
        return false;
    const double jump = log(reported / own->value), earlier = own->outlier;
    const double far = greater(LEAST_JUMP, JUMP_DEVIATIONS * own->mean_deviation);
    const bool is_far = own->count > 0 && fabs(jump) > far;
    if (own->count > 0)
        own->mean_deviation += (lesser(fabs(jump), far) - own->mean_deviation) / DEVIATION_REPORTS;
    own->outlier = 0;
    if (!is_far) {
        own->count += own->count < SMOOTHED_REPORTS;
        own->value *= exp(jump / own->count);
    } else if (earlier > 0 && (earlier > own->value) == (jump > 0)) {
        own->value = sqrt(earlier * reported);
        own->count = 2;
    } else {
        own->outlier = reported;
    }
    return is_far && own->outlier == 0;
}

static conditions believed(const adviser *self)
{
    return (conditions){self->bandwidth_bps.value, self->compute_speed.value, self->workers};
}

static double predict_us(const adviser *self, const double *point)
{
    return exp(predictor_log_us(self->model, point) + correction_at(&self->errors, point));
}

static void learn(adviser *self, const double *point, double observed_us)
{
    const double expected = correction_at(&self->errors, point),
                 error = log(observed_us) - predictor_log_us(self->model, point);
    const bool is_surprised = fabs(error - expected) > LARGEST_SURPRISE;
    if (!is_surprised || self->was_surprised)
        correction_observe(&self->errors, point,
                           clamped(error, expected - LARGEST_SURPRISE, expected + LARGEST_SURPRISE));
    self->was_surprised = is_surprised;
}

/* The times seen since a change may be slow by chance, so the next must gain two standard errors more. */
static bool is_settling(const adviser *self, double surplus_gain)
{
    const double reports = self->reports_since_change;
    return reports < REPORTS_AFTER_CHANGE ||
           (reports < INFINITY && surplus_gain < 2 * correction_standard_error(&self->errors, reports));
}

/* Whether a change from a schedule that takes `present_us` is worth making, and if not, why. */
static advice_reason weigh(const adapting_plan *plan, double present_us, double next_us)
{
    const double saved_s = (present_us - next_us) / 1e6 * plan->horizon;
    return next_us >= present_us                         ? ADVICE_BEST_ALREADY
           : 1 - next_us / present_us <= plan->threshold ? ADVICE_UNDER_THRESHOLD
           : saved_s <= plan->change_cost_s              ? ADVICE_NOT_REPAID
                                                         : ADVICE_CHANGE;
}

/* What to add to the log of a predicted time, for the chance that it is wrong. */
static double risk_of(const adviser *self, schedule used, const double *point)
{
    return predictor_spread(self->model, point) - WORTH_OF_DOUBLED_CREDIT * log2(pieces_in_flight(used));
}

/* Of the candidates that are worth a change, it takes the fastest once their risks are counted. */
static answer decide(const adviser *self, double present_us, bool is_in_doubt)
{
    const adapting_plan *plan = &self->model->model.adapting;
    const conditions now = believed(self);
    double least_us = present_us, least_score = INFINITY;
    answer safest = {0};
    for (int c = 0; c < self->model->candidates.count; c++) {
        const schedule next = self->model->candidates.items[c];
        double point[PREDICTOR_DIMENSIONS];
        (void)predictor_locate(self->model, &now, next, point);
        const double time_us = predict_us(self, point);
        least_us = lesser(least_us, time_us);
        if (weigh(plan, present_us, time_us) != ADVICE_CHANGE)
            continue;
        const double score = log(time_us) + risk_of(self, next, point);
        if (score < least_score)
            safest = (answer){next, ADVICE_CHANGE, time_us, 1 - time_us / present_us, false};
        least_score = lesser(least_score, score);
    }
    const answer kept = {self->used, weigh(plan, present_us, least_us), present_us, 1 - least_us / present_us,
                         false};
    if (least_score == INFINITY)
        return kept;
    const bool must_wait = is_in_doubt || is_settling(self, safest.gain - plan->threshold);
    return must_wait ? (answer){self->used, ADVICE_SETTLING, present_us, kept.gain, false} : safest;
}

answer adviser_hear(adviser *self, const job_report *heard)
{
    bool is_new_phase = heard->found.workers > 0 && heard->found.workers != self->workers;
    if (is_new_phase) /* the other conditions have probably moved too, so their averages start again */
        self->bandwidth_bps.count = self->compute_speed.count = 0;
    is_new_phase |= update(&self->bandwidth_bps, heard->found.bandwidth_bps);
    is_new_phase |= update(&self->compute_speed, heard->found.compute_speed);
    self->workers = heard->found.workers > 0 ? heard->found.workers : self->workers;
    self->used = heard->used.partition_bytes > 0 ? heard->used : self->used;
    self->reports_since_change = is_new_phase ? INFINITY : self->reports_since_change + 1;

    double point[PREDICTOR_DIMENSIONS];
    const conditions now = believed(self);
    const bool is_inside = predictor_locate(self->model, &now, self->used, point);
    const bool is_in_doubt = self->bandwidth_bps.outlier > 0 || self->compute_speed.outlier > 0;
    if (heard->iteration_time_us > 0 && !is_in_doubt)
        learn(self, point, heard->iteration_time_us);

    answer given = decide(self, predict_us(self, point), is_in_doubt);
    given.is_extrapolated = !is_inside;
    if (given.reason == ADVICE_CHANGE)
        self->reports_since_change = 0;
    self->used = given.next;
    return given;
}
