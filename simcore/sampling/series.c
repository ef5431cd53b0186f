#include "simcore/sampling/series.h"

#include "common/units.h"

#include <math.h>

/* A jump covers at most this many times the operations that are known, and an absence is harmless if one
 * this many times shorter was. */
static const double GROWTH = 2;

/* A jump may go on for so many operations more while it waits for its company. */
static const double MOST_OVERRUN = 2;

/* A doubt is forgotten by this factor with each window, so one lucky agreement does not lengthen a jump. */
static const double DOUBT_KEPT = 0.7;

/* A lone sample is taken to be this far off, and one from other company that far. */
static const double FIRST_DOUBT = 0.25, BORROWED_DOUBT = 1;

/* A trend in the senders' level counts beyond so many standard errors. It is taken to go no further than
 * this, and to move the time by this share of itself. */
static const double CHANCE_ERRORS = 3, MOST_LEVEL_LAG = 0.3, LEVEL_ELASTICITY = 1.0 / 3;

static double mean_of(const series *self, int first, int end, series_quantity quantity)
{
    double total = 0;
    for (int i = first; i < end; i++)
        total += self->samples.items[i].of[quantity];
    return total / (end - first);
}

/* The variance of one sample, from successive differences, which a drift hardly adds to. */
static double scatter_of(const series *self, int first, int end, series_quantity quantity)
{
    double total = 0;
    for (int i = first + 1; i < end; i++) {
        const double step = self->samples.items[i].of[quantity] - self->samples.items[i - 1].of[quantity];
        total += step * step;
    }
    return end - first > 1 ? total / (2 * (end - first - 1)) : 0;
}

/* ---- Looking ahead ---- */

static void interrupt(series *self)
{
    self->allowance = 0;
    self->is_interrupted = true;
}

void series_begin_measuring(series *self)
{
    self->first_measured = self->samples.count;
    interrupt(self);
}

/* In a long absence the senders recover, or others change them, so what was known may no longer hold. */
void series_arrive(series *self, double bytes, sim_ps now_ps, arena *memory)
{
    const sim_ps absence_ps = now_ps - self->seen_ps;
    const double usual_ps =
        (double)sim_later(self->harmless_ps, self->tried_ps) + bytes * self->estimate.of[SERIES_TIME];
    if (self->judged_count > 0 && (double)absence_ps > GROWTH * usual_ps) {
        (void)LIST_PUSH(memory, &self->stay_ends, self->samples.count);
        self->is_jumping = false;
        self->window_start = self->samples.count;
        self->tried_ps = absence_ps;
        self->last_stay_count = self->stay_count;
        self->stay_count = 0;
        interrupt(self);
    }
    self->seen_ps = now_ps;
    self->stay_count++;
    self->known_count++;
}

/* The doubt is how far the latest samples are from as many before them, or would be by chance. */
static void estimate(series *self, series_quantity quantity)
{
    const int end = self->samples.count, count = (int)clamped(end - self->window_start, 1, SERIES_MEMORY);
    const int first = end - count, earlier = (int)greater(first - count, 0);
    const double mean = mean_of(self, first, end, quantity);
    const double change = first > 0 ? fabs(mean - mean_of(self, earlier, first, quantity)) : 0;
    const double chance =
        sqrt(2 * scatter_of(self, (int)greater(end - SERIES_MEMORY, 0), end, quantity) / count);
    const double remembered = self->judged_count > 1 ? DOUBT_KEPT * self->doubt.of[quantity] : 0;
    self->estimate.of[quantity] = mean;
    self->doubt.of[quantity] = end > 1 ? greater(greater(change, chance), remembered) : FIRST_DOUBT * mean;
}

/* An absence was harmless if the samples after it agree so well that a whole stay could have gone without. */
static void judge_absence(series *self, double affordable_count)
{
    if (affordable_count >= self->last_stay_count)
        self->harmless_ps = self->tried_ps;
    else
        self->known_count = self->stay_count;
    self->tried_ps = 0;
}

static void plan_jump(series *self, double bytes, double error_ps)
{
    const double affordable_count = error_ps / greater(bytes * self->doubt.of[SERIES_TIME], 1);
    const double trifling_count =
        error_ps / greater(GROWTH * bytes * self->estimate.of[SERIES_TIME], 1); /* even if far off */
    if (self->tried_ps > 0)
        judge_absence(self, affordable_count);
    self->allowance = lesser(affordable_count, greater(GROWTH * self->known_count, trifling_count));
}

bool series_allows_jump(series *self, double bytes, double error_ps)
{
    if (self->judged_count < self->samples.count) {
        for (series_quantity quantity = 0; quantity < SERIES_QUANTITIES; quantity++)
            estimate(self, quantity);
        self->judged_count = self->samples.count;
        if (!self->is_interrupted)
            plan_jump(self, bytes, error_ps);
    }
    return self->allowance >= 1;
}

bool series_can_wait(const series *self)
{
    return self->judged_count > 0 && self->allowance > -MOST_OVERRUN;
}

void series_borrow(series *self, const series *lender)
{
    for (series_quantity quantity = 0; quantity < SERIES_QUANTITIES && self->samples.count == 0; quantity++) {
        self->estimate.of[quantity] =
            mean_of(lender, lender->samples.count - 1, lender->samples.count, quantity);
        self->doubt.of[quantity] = BORROWED_DOUBT * self->estimate.of[quantity];
    }
    self->allowance = 1;
}

int series_project(series *self, arena *memory)
{
    const series_jump jump = {.estimate = self->estimate,
                              .doubt = self->doubt,
                              .next_sample = self->samples.count,
                              .stay = self->stay_ends.count};
    if (!self->is_jumping && !LIST_PUSH(memory, &self->jumps, jump))
        return -1;
    self->is_jumping = true;
    self->window_start = self->samples.count;
    self->allowance--;
    return self->jumps.count - 1;
}

double series_add_sample(series *self, series_reading per_byte, arena *memory)
{
    if (!LIST_PUSH(memory, &self->samples, per_byte))
        return 0;
    self->is_jumping = self->is_interrupted = false;
    return 1 / lesser(self->samples.count - self->window_start, SERIES_MEMORY);
}

/* ---- Looking back ---- */

/* Every pause counts, but only the time on the critical path. */
static double weight_of(const series_jump *jump, series_quantity quantity)
{
    return quantity == SERIES_PAUSE ? jump->measured_bytes : jump->critical_bytes;
}

static int stay_end(const series *self, const series_jump *jump)
{
    return jump->stay < self->stay_ends.count ? self->stay_ends.items[jump->stay] : self->samples.count;
}

/* The mean of the samples that follow the jump in its stay; NaN if there are none. */
static double mean_after(const series *self, const series_jump *jump, series_quantity quantity)
{
    const int next_jump = jump + 1 < LIST_END(&self->jumps) ? jump[1].next_sample : self->samples.count;
    const int end = (int)lesser(lesser(next_jump, stay_end(self, jump)), jump->next_sample + SERIES_MEMORY);
    return end > jump->next_sample ? mean_of(self, jump->next_sample, end, quantity) : NAN;
}

/* Senders that stand still in jumps fall behind those of a whole run. What the samples show late in a stay, a
 * whole run may have reached already at the jump. This is the difference that that would make. */
static double lag_of(const series *self, series_quantity quantity)
{
    double lag = 0, late_total = 0;
    int late_first = 0, end = -1;
    for (int j = self->jumps.count - 1; j >= 0; j--) {
        const series_jump *jump = &self->jumps.items[j];
        if (stay_end(self, jump) != end) {
            late_first = end = stay_end(self, jump);
            late_total = 0;
        }
        while (late_first > (jump->next_sample + end) / 2)
            late_total += self->samples.items[--late_first].of[quantity];
        const double used = (jump->estimate.of[quantity] + mean_after(self, jump, quantity)) / 2;
        lag += isnan(used) ? 0 : weight_of(jump, quantity) * (late_total / (end - late_first) - used);
    }
    return lag;
}

/* How much the senders' level rises from sample to sample around the jump, beyond chance. Cuts are quick, so
 * a fall hides nothing. */
static double level_slope(const series *self, const series_jump *jump)
{
    const int stay_first =
        (int)greater(jump->stay > 0 ? self->stay_ends.items[jump->stay - 1] : 0, self->first_measured);
    const int first = (int)greater(stay_first, jump->next_sample - SERIES_MEMORY / 2.0);
    const int half = ((int)lesser(stay_end(self, jump), first + SERIES_MEMORY) - first) / 2,
              end = first + 2 * half;
    if (half < 2)
        return 0;
    const double change =
        mean_of(self, first + half, end, SERIES_LEVEL) - mean_of(self, first, first + half, SERIES_LEVEL);
    const double chance = CHANCE_ERRORS * sqrt(2 * scatter_of(self, first, end, SERIES_LEVEL) / half);
    return greater(change - chance, 0) / half;
}

/* A drift may be too slow for the times to show it in any sample. In a whole run the level would have gone on
 * through all the stay's jumps, up to the line rate at most. */
static double unseen_drift_ps(const series *self)
{
    double unseen_ps = 0, operations = 0;
    for (const series_jump *jump = self->jumps.items; jump < LIST_END(&self->jumps); jump++) {
        const double own = jump->measured_bytes / self->operation_bytes;
        operations = jump > self->jumps.items && jump[-1].stay == jump->stay ? operations + own : own;
        if (jump->critical_bytes == 0)
            continue;
        const double lag = lesser(level_slope(self, jump) * (operations - own / 2),
                                  lesser(MOST_LEVEL_LAG, -jump->estimate.of[SERIES_LEVEL]));
        unseen_ps += LEVEL_ELASTICITY * lag * jump->critical_bytes * jump->estimate.of[SERIES_TIME];
    }
    return unseen_ps;
}

/* The senders change slowly, so neighbouring windows can agree and all be off. This is the same sum of
 * squared disagreements, between runs of `width` jumps. It is 0 unless there are three. */
static double variance_between_runs(const series *self, series_quantity quantity, int width)
{
    double variance = 0, bytes = 0, total = 0, earlier_bytes = 0, earlier_mean = 0;
    int run_count = 0, jump_count = 0;
    for (const series_jump *jump = self->jumps.items; jump < LIST_END(&self->jumps); jump++) {
        bytes += weight_of(jump, quantity);
        total += weight_of(jump, quantity) * jump->estimate.of[quantity];
        if (weight_of(jump, quantity) == 0 || ++jump_count % width != 0)
            continue;
        const double difference = total / bytes - earlier_mean;
        variance += earlier_bytes * bytes * difference * difference / 2;
        earlier_mean = total / bytes;
        earlier_bytes = bytes;
        bytes = total = 0;
        run_count++;
    }
    return run_count < 3 ? 0 : variance * run_count / (run_count - 1);
}

series_review series_look_back(const series *self, series_quantity quantity, double unseen_scatter)
{
    series_review review = {0};
    double all_bytes = quantity == SERIES_TIME ? self->critical_bytes : 0, projected_ps = 0;
    for (int j = 0; j < self->jumps.count; j++) {
        const series_jump *jump = &self->jumps.items[j];
        const double bytes = weight_of(jump, quantity);
        const double change_ps = bytes * (mean_after(self, jump, quantity) - jump->estimate.of[quantity]);
        const double doubt_ps = bytes * jump->doubt.of[quantity];
        review.correction_ps += isnan(change_ps) ? 0 : change_ps / 2; /* the trapezoid rule */
        review.variance += isnan(change_ps) ? doubt_ps * doubt_ps / 2 : change_ps * change_ps / 2;
        all_bytes += bytes;
        projected_ps += bytes * jump->estimate.of[quantity];
    }
    for (int width = 2; 3 * width <= self->jumps.count; width *= 2)
        review.variance = greater(review.variance, variance_between_runs(self, quantity, width));
    review.variance += pow(unseen_scatter * projected_ps, 2) / greater(self->samples.count, 1);
    review.lag_ps = lag_of(self, quantity);
    review.unseen_ps = quantity == SERIES_TIME ? unseen_drift_ps(self) : 0;
    review.noise_variance = all_bytes * self->operation_bytes *
                            scatter_of(self, self->first_measured, self->samples.count, quantity);
    return review;
}

void series_review_add(series_review *total, series_review added)
{
    total->correction_ps += added.correction_ps;
    total->variance += added.variance;
    total->noise_variance += added.noise_variance;
    total->lag_ps += added.lag_ps;
    total->unseen_ps += added.unseen_ps;
}

double series_review_bias_squared(series_review review)
{
    return greater(review.lag_ps * review.lag_ps - review.variance, review.unseen_ps * review.unseen_ps);
}
