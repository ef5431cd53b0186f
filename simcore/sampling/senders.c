#include "simcore/sampling/senders.h"

#include "common/units.h"

#include <math.h>

/* A sender sets the pace if its own rate explains this share of a step. One jump takes no more off its time.
 */
static const double PACE_SHARE = 0.5;

typedef struct {
    const sender_history *history;
    const sim_pattern *pattern;
    sim_traffic *traffic;
} jump;

typedef struct {
    traffic_pair *pair;
    double share; /* of an operation's bytes, in each step */
} sender_part;

static sender_part part_of(const jump *own, const sim_transfer *transfer, int route)
{
    return (sender_part){&own->traffic->pairs[route],
                         transfer->share * own->traffic->setup->routes[route].share};
}

static double ps_per_byte(sender_part part)
{
    return part.share / part.pair->sender.rate;
}

/* Only queue pairs with nothing to send are touched, since an engine holds a copy of the others' state. */
static bool is_idle(const traffic_pair *pair)
{
    return !pair->messages.first;
}

/* A window often opens with an upset, so only its later half tells. */
static bool is_uncut(const jump *own, const traffic_pair *pair)
{
    return pair->last_cnp_ps < own->history->left_ps - (own->history->left_ps - own->history->entered_ps) / 2;
}

static bool is_climbing(const jump *own, const traffic_pair *pair)
{
    return is_idle(pair) && is_uncut(own, pair) && pair->sender.increase_at_ps != SIM_NEVER &&
           pair->sender.cut_at_ps == SIM_NEVER;
}

/* The sender after this share of the jump without a cut. */
static dcqcn_sender climbed(const jump *own, sender_part part, double share)
{
    const sender_history *history = own->history;
    dcqcn_sender sender = part.pair->sender;
    dcqcn_recover(&sender, part.pair->rules, history->left_ps,
                  (sim_ps)(share * (double)(history->until_ps - history->left_ps)),
                  share * history->bytes * part.share);
    return sender;
}

static bool has_no_cuts(const jump *own)
{
    FOR_EACH_ROUTE (own->traffic->setup, own->pattern, transfer, r)
        if (!is_uncut(own, &own->traffic->pairs[r]))
            return false;
    return true;
}

/* The pace that the slowest sender reaches, if it sets the pace and climbs; else infinity. */
static double slowest_ps_per_byte(const jump *own)
{
    sender_part slowest =
        part_of(own, own->pattern->transfers,
                own->traffic->setup->connections[own->pattern->transfers->connection].first_route);
    FOR_EACH_ROUTE (own->traffic->setup, own->pattern, transfer, r)
        if (ps_per_byte(part_of(own, transfer, r)) > ps_per_byte(slowest))
            slowest = part_of(own, transfer, r);
    if (!is_climbing(own, slowest.pair) || ps_per_byte(slowest) < PACE_SHARE * own->history->step_ps_per_byte)
        return INFINITY;
    return greater(slowest.share / climbed(own, slowest, 1).rate, PACE_SHARE * ps_per_byte(slowest));
}

/* The share of the jump that brings the sender to that pace. Rates climb about evenly. */
static double share_to_reach(const jump *own, sender_part part, double pace_ps_per_byte)
{
    const double rate = part.pair->sender.rate, wanted = part.share / pace_ps_per_byte - rate;
    if (wanted <= 0)
        return 0;
    const double possible = climbed(own, part, 1).rate - rate;
    return possible > wanted ? wanted / possible : 1;
}

void senders_cross_jump(sender_history *history, const sim_pattern *pattern, sim_traffic *traffic,
                        sim_ps now_ps)
{
    if (history->until_ps <= history->left_ps)
        return;
    const jump own = {history, pattern, traffic};
    FOR_EACH_ROUTE (traffic->setup, pattern, transfer, r)
        if (is_idle(&traffic->pairs[r]))
            (void)traffic_run_sender(traffic, &traffic->pairs[r], history->left_ps, history->left_ps);

    const double share = has_no_cuts(&own), pace_ps_per_byte = slowest_ps_per_byte(&own);
    FOR_EACH_ROUTE (traffic->setup, pattern, transfer, r) {
        const sender_part part = part_of(&own, transfer, r);
        if (is_climbing(&own, part.pair))
            part.pair->sender =
                climbed(&own, part, greater(share, share_to_reach(&own, part, pace_ps_per_byte)));
        if (is_idle(part.pair))
            traffic_hold_still(traffic, part.pair, history->until_ps - history->left_ps);
    }
    *history = (sender_history){
        .entered_ps = now_ps, .left_ps = now_ps, .step_ps_per_byte = history->step_ps_per_byte};
}

double senders_level(const sim_pattern *pattern, const sim_traffic *traffic)
{
    double target_rate = 0, line_rate = 0;
    FOR_EACH_ROUTE (traffic->setup, pattern, transfer, r) {
        target_rate += traffic->pairs[r].sender.target_rate;
        line_rate += traffic->pairs[r].sender.line_rate;
    }
    return log(target_rate / line_rate);
}
