#include "simcore/sampling/review.h"

#include "common/units.h"
#include "simcore/sampling/state.h"

#include <math.h>

/* Flowlets collide or do not, by chance, so a few samples often agree exactly and say little. */
static const double DRAWN_PATHS_SCATTER = 0.15;

/* Restarts change how senders are cut, and so the time that meets them, by about this share. It is empirical,
 * from some forty dense jobs on scattered servers. */
static const double RESTART_SCATTER = 0.12;

enum { ALL_TENANTS = -1 };

static bool belongs_to(const population *group, int tenant)
{
    return tenant == ALL_TENANTS || group->tenant == tenant;
}

static void follow_critical_path(const sampler *self, int first, int last)
{
    for (int at = last; at > 0 && at >= first; at = self->ended.items[at].cause) {
        const ended_segment *ended = &self->ended.items[at];
        series *history = &ended->kind->history;
        *(ended->jump < 0 ? &history->critical_bytes : &history->jumps.items[ended->jump].critical_bytes) +=
            ended->bytes;
        const double lasted_ps = (double)(ended->until_ps - ended->from_ps);
        ended->kind->critical_ps += lasted_ps;
        ended->kind->restarted_ps += ended->has_met_restarts ? lasted_ps : 0;
    }
}

/* Strata are sampled apart, so their errors are independent, but for the bias from the senders that they
 * share. */
static series_review review_all(const sampler *self, int tenant, series_quantity quantity)
{
    const bool draws_paths = self->fabric->setup->balancing.policy == SIM_FLOWLETS;
    const double unseen = draws_paths ? DRAWN_PATHS_SCATTER : SERIES_UNSEEN_SCATTER;
    series_review all = {0};
    for (const population *group = self->populations.items; group < LIST_END(&self->populations); group++) {
        series_review shared = {0};
        for (int i = 0; i < group->strata.count && belongs_to(group, tenant); i++)
            series_review_add(&shared, series_look_back(&group->strata.items[i]->history, quantity, unseen));
        shared.variance += series_review_bias_squared(shared);
        series_review_add(&all, shared);
    }
    return all;
}

/* A sample stands for its stratum's time on the critical path. */
static void list_decisive_times(const sampler *self)
{
    const ended_segment *first = self->ended.items + (self->first_measured > 0 ? self->first_measured : 1);
    for (const ended_segment *ended = first; ended < LIST_END(&self->ended); ended++)
        ended->kind->sampled_ps += ended->jump < 0 ? (double)(ended->until_ps - ended->from_ps) : 0;
    for (const ended_segment *ended = first; ended < LIST_END(&self->ended); ended++)
        if (ended->jump < 0 && ended->kind->critical_ps > 0)
            phases_weigh(self->pass->phases, ended->from_ps, ended->until_ps,
                         ended->kind->critical_ps / ended->kind->sampled_ps);
}

static double error_of(double variance)
{
    return SIM_INTERVAL_ERRORS * sqrt(variance);
}

typedef struct {
    double correction_ps, error_ps;
    double noise_ps; /* the part of the error that more samples do not lessen */
} time_review;

/* Both this run and a whole one are noisy, and only this one has restarts. */
static time_review review_time(const sampler *self, int tenant)
{
    const series_review time = review_all(self, tenant, SERIES_TIME);
    double restarted_ps = 0;
    for (const population *group = self->populations.items; group < LIST_END(&self->populations); group++)
        for (int i = 0; i < group->strata.count && belongs_to(group, tenant); i++)
            restarted_ps += group->strata.items[i]->restarted_ps;
    const double lasting_variance = 2 * time.noise_variance + pow(RESTART_SCATTER * restarted_ps, 2);
    return (time_review){time.correction_ps, error_of(time.variance + lasting_variance),
                         error_of(lasting_variance)};
}

static void review_tenants(const sampler *self, sim_result *result)
{
    for (int tenant = 0; tenant < SIM_MAX_TENANTS; tenant++) {
        sim_tenant_result *own = &result->tenants[tenant];
        if (own->span_ps == 0)
            continue;
        const time_review time = review_time(self, tenant);
        const double scale = (double)result->span_ps / own->span_ps;
        own->span_ps += time.correction_ps;
        own->span_error_ps = time.error_ps;
        if (scale * own->span_error_ps > result->span_error_ps) {
            result->span_error_ps = scale * own->span_error_ps;
            result->span_noise_ps = scale * time.noise_ps;
        }
    }
}

void review_pass(sampler *self, const lap_causes *tenants, int last_cause)
{
    sim_result *result = self->transport->traffic.result;
    double simulated_bytes = 0, all_bytes = 0;
    for (const population *group = self->populations.items; group < LIST_END(&self->populations); group++) {
        const sim_pattern *pattern = group->links->pattern;
        for (int i = 0; i < group->strata.count; i++)
            stratum_book(group->strata.items[i], group, &self->book);
        const double bytes = group->simulated_bytes + group->projected_bytes;
        for (int transfer = 0; group->simulated_ps > 0 && transfer < pattern->transfer_count; transfer++)
            result->sending_ps[pattern->transfers[transfer].connection] *=
                1 + group->projected_ps / group->simulated_ps;
        simulated_bytes += group->simulated_bytes * group->links->share * pattern->step_count;
        all_bytes += bytes * group->links->share * pattern->step_count;
    }
    shares_settle(&self->book);
    for (const lap_causes *each = tenants; tenants && each < tenants + SIM_MAX_TENANTS; each++)
        follow_critical_path(self, cause_operation(each->first_cause) + 1, cause_operation(each->last_cause));
    if (!tenants)
        follow_critical_path(self, self->first_measured, cause_operation(last_cause));
    if (self->pass->phases)
        list_decisive_times(self);
    if (!self->has_left_out)
        return;

    const series_review pause = review_all(self, ALL_TENANTS, SERIES_PAUSE);
    result->is_sampled = true;
    result->has_borrowed = self->has_borrowed;
    result->simulated_share = all_bytes > 0 ? simulated_bytes / all_bytes : 1;
    result->pause_error_ps = error_of(pause.variance + 2 * pause.noise_variance);
    if (tenants) {
        review_tenants(self, result);
        return;
    }
    const time_review time = review_time(self, ALL_TENANTS);
    result->span_ps += (sim_ps)time.correction_ps;
    result->span_error_ps = time.error_ps;
    result->span_noise_ps = time.noise_ps;
}
