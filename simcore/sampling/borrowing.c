#include "simcore/sampling/borrowing.h"

#include "common/units.h"

#include <math.h>
#include <string.h>

/* Operations that differ in size by no more than this factor may borrow each other's samples. */
static const double KINDRED_SIZE = 2;

/* A minor communicator may borrow from others of its shape and settings, once so many of those have been
 * sampled whose busiest links are as busy, within this factor. That is for the peaks, so one will do
 * in the warm-up and in a rough pass. */
static const double LEAST_PEERS = 3, KINDRED_LOAD = 1.5;

/* They differ only in their company, or a little in size. */
static bool are_kindred(const stratum *one, const stratum *other)
{
    return one->is_rested == other->is_rested && one->pattern->is_tree == other->pattern->is_tree &&
           one->round_bytes < KINDRED_SIZE * other->round_bytes &&
           other->round_bytes < KINDRED_SIZE * one->round_bytes;
}

/* The group's kindred stratum with the latest sample, or NULL. */
static const stratum *lender_for(const population *group, const stratum *kind)
{
    const stratum *lender = NULL;
    for (int i = 0; i < group->strata.count; i++) {
        const stratum *each = group->strata.items[i];
        if (are_kindred(each, kind) && each->last_sample_ps > (lender ? lender->last_sample_ps : 0))
            lender = each;
    }
    return lender;
}

/* Peaks are never borrowed, so they must have been looked for. */
static bool has_seen_kin(const population *group, const stratum *kind)
{
    for (int i = 0; i < group->strata.count; i++)
        if (group->strata.items[i]->is_seen && are_kindred(group->strata.items[i], kind))
            return true;
    return false;
}

/* The sampled peer whose busiest link is most like the group's; NULL if too few have been seen. */
static const population *peer_for(const sampler *self, const population *group, const stratum *kind)
{
    const dry_runs *past_dry_runs = self->pass->past_dry_runs;
    const dry_communicator *own = dry_runs_find(past_dry_runs, group->links->pattern);
    const population *nearest = NULL;
    double least_distance = INFINITY;
    int seen_count = 0;
    for (const population *each = self->populations.items; each < LIST_END(&self->populations); each++) {
        const dry_communicator *other = dry_runs_find(past_dry_runs, each->links->pattern);
        const double distance = fabs(log(other->link_ps_per_byte / own->link_ps_per_byte));
        if (each->links->shape != group->links->shape || other->settings != own->settings ||
            distance > log(KINDRED_LOAD))
            continue;
        seen_count += has_seen_kin(each, kind);
        if (distance < least_distance && lender_for(each, kind)) {
            nearest = each;
            least_distance = distance;
        }
    }
    const bool needs_peaks = self->transport->is_measuring && !self->pass->is_rough;
    return seen_count >= (needs_peaks ? LEAST_PEERS : 1) ? nearest : NULL;
}

bool borrow_estimate(sampler *self, const segment *own, double error_ps)
{
    population *group = population_of(self, own);
    stratum *kind = own->kind;
    if (!is_rough(self, group))
        return false;
    const population *source = has_seen_kin(group, kind) && lender_for(group, kind) ? group
                               : group->is_minor ? peer_for(self, group, kind)
                                                 : NULL;
    if (!source)
        return false;
    const stratum *lender = lender_for(source, kind);
    const series_reading *latest = LIST_END(&lender->history.samples) - 1;
    const double borrowed_ps = group->borrowed_ps + own->bytes * latest->of[SERIES_TIME];
    if (2 * borrowed_ps > error_ps)
        return false;
    if (kind->history.samples.count == 0 && kind->lender != lender) {
        stratum_book(kind, group, &self->book);
        kind->lender = lender;
        if (source == group)
            memcpy(kind->ports, lender->ports, (size_t)group->links->ports.count * sizeof *kind->ports);
        else
            shares_spread(kind->ports, group->links->ports.count, lender->ports, source->links->ports.count);
        kind->transfer_ps_per_byte = lender->transfer_ps_per_byte;
    }
    series_borrow(&kind->history, &lender->history);
    group->borrowed_ps = borrowed_ps;
    self->has_borrowed = true;
    return true;
}
