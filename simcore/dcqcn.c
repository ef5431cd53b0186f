#include "simcore/dcqcn.h"

#include "common/units.h"

#include <math.h>

static const double NEGLIGIBLE_ALPHA =
    1e-12; /* decay stops here, long before numbers turn subnormal and slow */
static const double RECOVERED_SHARE =
    1 - 1e-6; /* halving the gap never closes it, so this counts as closed */

dcqcn_sender dcqcn_new_sender(double line_rate)
{
    return (dcqcn_sender){.line_rate = line_rate,
                          .rate = line_rate,
                          .target_rate = line_rate,
                          .share = 1,
                          .increase_at_bytes = INFINITY,
                          .increase_at_ps = SIM_NEVER,
                          .cut_at_ps = SIM_NEVER};
}

dcqcn_sender dcqcn_new_strand(double line_rate, double share)
{
    dcqcn_sender strand = dcqcn_new_sender(line_rate * share);
    strand.share = share;
    return strand;
}

static double counter_bytes(const dcqcn_sender *sender, const dcqcn_rules *rules)
{
    return sender->share == 1 ? rules->increase_bytes : ceil(rules->increase_bytes * sender->share);
}

void dcqcn_set_alpha_kept(dcqcn_rules *rules, double kept)
{
    rules->alpha_kept[0] = 1;
    for (int periods = 1; periods <= DCQCN_ALPHA_POWERS; periods++)
        rules->alpha_kept[periods] = greater(rules->alpha_kept[periods - 1] * kept, NEGLIGIBLE_ALPHA);
}

/* How many ticks from `tick_ps` on have come by `now_ps`. Older processors divide 64 bits slowly. */
static inline int64_t ticks_until(sim_ps now_ps, sim_ps tick_ps, sim_ps period_ps)
{
    const sim_ps span_ps = now_ps - tick_ps + period_ps;
    if ((uint64_t)(span_ps | period_ps) <= UINT32_MAX)
        return (uint32_t)span_ps / (uint32_t)period_ps;
    return span_ps / period_ps;
}

/* Applies the alpha ticks up to and including `now_ps`. Only the first of them can have seen a CNP, and what
 * that adds decays through the rest. Whether there is any tick is a toss-up, so nothing branches on it. */
static inline void update_alpha(dcqcn_sender *sender, const dcqcn_rules *rules, sim_ps now_ps)
{
    int64_t ticks = ticks_until(now_ps, sender->alpha_tick_ps, rules->alpha_period_ps);
    sender->alpha_tick_ps += ticks * rules->alpha_period_ps;

    const double *kept = rules->alpha_kept;
    const int64_t first_ticks = sim_earlier(ticks, DCQCN_ALPHA_POWERS), any = ticks > 0;
    double alpha = sender->alpha * kept[first_ticks] +
                   (double)(sender->alpha_saw_cnp & any) * (1 - kept[1]) * kept[first_ticks - any];
    for (ticks -= first_ticks; ticks > 0 && alpha > NEGLIGIBLE_ALPHA; ticks -= DCQCN_ALPHA_POWERS)
        alpha *= kept[sim_earlier(ticks, DCQCN_ALPHA_POWERS)];
    sender->alpha = greater(alpha, NEGLIGIBLE_ALPHA);
    sender->alpha_saw_cnp &= !any;
}

static void cut_rate(dcqcn_sender *sender, const dcqcn_rules *rules)
{
    const sim_ps now_ps = sender->cut_at_ps;
    update_alpha(sender, rules, now_ps);
    const bool clamps = rules->clamp_always | (sender->byte_stage > 0) |
                        (rules->clamp_after_timer & (sender->timer_stage > 0));
    const double targets[] = {sender->target_rate, sender->rate};
    sender->target_rate = targets[clamps];
    const double kept = greater(1 - sender->alpha * rules->cut_per_alpha, rules->least_kept);
    sender->rate = greater(sender->rate * kept, lesser(rules->min_rate * sender->share, sender->line_rate));

    sender->timer_stage = sender->byte_stage = 0;
    sender->increase_at_ps = now_ps + rules->increase_period_ps;
    sender->increase_at_bytes =
        rules->increase_bytes > 0 ? sender->sent_bytes + counter_bytes(sender, rules) : INFINITY;
    sender->cut_at_ps = SIM_NEVER;
}

static double target_step(const dcqcn_sender *sender, const dcqcn_rules *rules)
{
    const bool timer_passed = sender->timer_stage > rules->threshold;
    const bool bytes_passed = sender->byte_stage > rules->threshold;
    if (!timer_passed && !bytes_passed)
        return 0;
    const bool is_hyper =
        rules->increase_bytes > 0 ? timer_passed && bytes_passed : sender->timer_stage > rules->threshold + 1;
    return (is_hyper ? rules->hyper_rate : rules->additive_rate) * sender->share;
}

static void raise_rate(dcqcn_sender *sender, const dcqcn_rules *rules, int *stage)
{
    *stage += *stage <= rules->threshold + 1; /* nothing depends on later stages */
    sender->target_rate = lesser(sender->target_rate + target_step(sender, rules), sender->line_rate);
    sender->rate = (sender->rate + sender->target_rate) / 2;

    if (sender->rate >= RECOVERED_SHARE * sender->line_rate) {
        sender->rate = sender->target_rate = sender->line_rate;
        sender->increase_at_ps = SIM_NEVER;
        sender->increase_at_bytes = INFINITY;
    }
    if (rules->release_rate > 0 &&
        sender->rate >= lesser(rules->release_rate * sender->share, sender->line_rate) &&
        sender->cut_at_ps == SIM_NEVER) {
        const dcqcn_sender released = *sender;
        *sender = dcqcn_new_sender(released.line_rate);
        sender->share = released.share;
        sender->sent_bytes = released.sent_bytes;
    }
}

void dcqcn_fire_timer(dcqcn_sender *sender, const dcqcn_rules *rules)
{
    if (sender->cut_at_ps < sender->increase_at_ps) {
        cut_rate(sender, rules);
    } else {
        sender->increase_at_ps += rules->increase_period_ps;
        raise_rate(sender, rules, &sender->timer_stage);
    }
}

/* Only the target leaps. The increases that are left bring the rate to where it would have been. */
void dcqcn_leap(dcqcn_sender *sender, const dcqcn_rules *rules, sim_ps until_ps)
{
    if (sender->cut_at_ps != SIM_NEVER || sender->increase_at_ps > until_ps ||
        sender->timer_stage <= rules->threshold + 1)
        return;
    const sim_ps count =
        (until_ps - sender->increase_at_ps) / rules->increase_period_ps - DCQCN_SETTLING_INCREASES;
    if (count <= 0)
        return;
    sender->increase_at_ps += count * rules->increase_period_ps;
    sender->target_rate =
        lesser(sender->target_rate + (double)count * target_step(sender, rules), sender->line_rate);
}

void dcqcn_count_bytes(dcqcn_sender *sender, const dcqcn_rules *rules)
{
    while (sender->sent_bytes >= sender->increase_at_bytes) {
        sender->increase_at_bytes += counter_bytes(sender, rules);
        raise_rate(sender, rules, &sender->byte_stage);
    }
}

void dcqcn_recover(dcqcn_sender *sender, const dcqcn_rules *rules, sim_ps now_ps, sim_ps time_ps,
                   double bytes)
{
    if (sender->increase_at_ps == SIM_NEVER)
        return;
    sender->increase_at_ps -= time_ps;
    sender->increase_at_bytes -= round(bytes);
    /* The timer gets past the threshold first, and then the counter, since both steps depend on both. */
    while (sender->increase_at_ps <= now_ps && sender->timer_stage <= rules->threshold)
        dcqcn_fire_timer(sender, rules);
    dcqcn_count_bytes(sender, rules);
    while (sender->increase_at_ps <= now_ps) {
        dcqcn_fire_timer(sender, rules);
        dcqcn_leap(sender, rules, now_ps);
    }
}

void dcqcn_hold_still(dcqcn_sender *sender, sim_ps time_ps)
{
    sender->increase_at_ps += sender->increase_at_ps == SIM_NEVER ? 0 : time_ps;
    sender->cut_at_ps += sender->cut_at_ps == SIM_NEVER ? 0 : time_ps;
    sender->alpha_tick_ps += time_ps;
    sender->cut_tick_ps += time_ps;
}

sim_ps dcqcn_earned_at_ps(dcqcn_sender sender, const dcqcn_rules *rules, sim_ps now_ps, double bytes)
{
    for (;;) {
        const sim_ps timer_ps = dcqcn_next_timer_ps(&sender),
                     earned_ps = now_ps + (sim_ps)(bytes / sender.rate + 0.5);
        if (earned_ps <= timer_ps)
            return earned_ps;
        bytes -= sender.rate * (double)(timer_ps - now_ps);
        now_ps = timer_ps;
        dcqcn_fire_timer(&sender, rules);
    }
}

static void start_limiting(dcqcn_sender *sender, const dcqcn_rules *rules, sim_ps now_ps)
{
    const double rate = rules->first_cnp_rate > 0 ? rules->first_cnp_rate * sender->share
                                                  : rules->first_cnp_share * sender->line_rate;
    sender->rate = sender->target_rate =
        lesser(greater(rate, rules->min_rate * sender->share), sender->line_rate);
    sender->alpha = rules->initial_alpha;
    sender->alpha_tick_ps = now_ps + rules->alpha_period_ps;
    sender->cut_tick_ps = now_ps;
    sender->is_limited = true;
}

void dcqcn_hear_cnp(dcqcn_sender *sender, const dcqcn_rules *rules, sim_ps now_ps)
{
    if (!sender->is_limited) {
        start_limiting(sender, rules, now_ps);
    } else {
        update_alpha(sender, rules, now_ps);
        sender->alpha_saw_cnp = true;
    }
    /* The first tick after now; with a cut already due, that is the same tick again. */
    sender->cut_tick_ps +=
        ticks_until(now_ps, sender->cut_tick_ps, rules->cut_period_ps) * rules->cut_period_ps;
    sender->cut_at_ps = sender->cut_tick_ps;
}
