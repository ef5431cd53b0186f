/* What becomes of a sender in the time that is left out. One that is being cut is taken to be in balance, and
 * stays as it is. One that is idle, or sets a ring's pace uncut, goes on recovering, which with NVIDIA's
 * defaults takes hundreds of operations.
 *
 * Only a queue pair with nothing to send is touched, so no engine holds a copy of its state. */
#include "simcore/driver/state.h"

#include "common/units.h"

/* A sender is recovering once it has had no CNP for this long, and for this share of the time that alpha
 * remembers one. Both were chosen by comparing with runs that skip nothing, on other jobs and settings than
 * the benchmark's. */
static const double LEAST_QUIET_PS = 1e9, QUIET_SHARE_OF_MEMORY = 1.0 / 6;

/* Operations are sparse if they fill less than this share of the time. */
static const double SPARSE_SHARE = 0.05;

static sim_ps quiet_ps(const dcqcn_rules *rules)
{
    return (sim_ps)greater(LEAST_QUIET_PS, QUIET_SHARE_OF_MEMORY * (double)rules->alpha_period_ps /
                                               (1 - rules->alpha_kept[1]));
}

pair_record *carry_record_of(const sim_driver *driver, const sim_pattern *pattern)
{
    return &driver->records[driver->setup.connections[pattern->legs->connection].first_route];
}

/* The time skipped since the sender was last carried. */
static sim_ps owed_ps(const sim_driver *driver, int route)
{
    return driver_skipped_ps(driver) - driver->records[route].skipped_ps;
}

/* Time that is negative is taken back from what has passed since the sender last acted. */
static void carry(sim_driver *driver, int route, sim_ps time_ps, double sent_bytes)
{
    traffic_pair *pair = &driver->traffic.pairs[route];
    pair_record *record = &driver->records[route];
    if (!pair->messages.first && (time_ps != 0 || sent_bytes != 0)) {
        traffic_settle_sender(&driver->traffic, pair, driver->now_ps);
        dcqcn_pass_unseen(&pair->sender, time_ps, sent_bytes);
    }
    record->network_ps = driver->now_ps;
    record->skipped_ps = driver_skipped_ps(driver);
    record->sent_bytes = pair->posted_bytes;
}

void carry_idle(sim_driver *driver, const sim_pattern *pattern)
{
    FOR_EACH_ROUTE (&driver->setup, pattern, leg, r)
        carry(driver, r, owed_ps(driver, r), 0);
}

/* Only the slowest legs recover, since they set the pace. If the others did too, they would crowd all the
 * skipped time's collisions into the little that is simulated. */
void carry_fast_forwarded(sim_driver *driver, int route, bool sets_the_pace)
{
    const traffic_pair *pair = &driver->traffic.pairs[route];
    const pair_record *record = &driver->records[route];
    const sim_ps time_ps =
        sets_the_pace && driver->now_ps - pair->last_cnp_ps > quiet_ps(&driver->setup.rules)
            ? owed_ps(driver, route)
            : 0;
    const double rate =
        (pair->posted_bytes - record->sent_bytes) / (double)sim_later(driver->now_ps - record->network_ps, 1);
    carry(driver, route, time_ps, rate * (double)time_ps);
}

/* A sample follows the last as if it were the next. If the senders that it did not cut recovered through all
 * the reuses, they would meet at rates that they never reach together, and be cut to the floor. They do
 * recover between sparse operations, such as a pipeline's sends, where most of that time is idle. */
void carry_reused(sim_driver *driver, const repeat *own)
{
    const pair_record *first = carry_record_of(driver, own->sample.pattern);
    const sim_ps reused_ps =
        sim_later(sim_earlier(first->reused_until_ps, sim_now_ps(driver)) - first->sampled_until_ps, 0);
    const bool is_sparse = (double)own->reuses * (double)own->duration_ps < SPARSE_SHARE * (double)reused_ps;
    FOR_EACH_ROUTE (&driver->setup, own->sample.pattern, leg, r) {
        const bool recovers = is_sparse && driver->traffic.pairs[r].last_cnp_ps < own->sample_from_ps;
        carry(driver, r, owed_ps(driver, r) - (recovers ? 0 : reused_ps),
              recovers ? own->reuses * postings_wire_bytes(driver, &own->sample, leg, r) : 0);
    }
}
