/* DCQCN: marking at the switch, CNP pacing at the receiver, and the sender's state machine. Both engines
 * use these rules and no others; docs/methods/model.md has them as equations.
 *
 * The sender's timers are lazy. It changes rate only inside these calls, so a caller that wants every
 * change calls dcqcn_fire_timer at each dcqcn_next_timer_ps. Times must not go backwards. */
#pragma once

#include "simcore/network.h"

typedef struct {
    double kmin_bytes, kmax_bytes, pmax;
} dcqcn_marking;

static inline double dcqcn_mark_probability(const dcqcn_marking *marking, double queue_bytes)
{
    if (queue_bytes <= marking->kmin_bytes)
        return 0;
    if (queue_bytes > marking->kmax_bytes)
        return 1;
    return marking->pmax * (queue_bytes - marking->kmin_bytes) / (marking->kmax_bytes - marking->kmin_bytes);
}

enum { DCQCN_ALPHA_POWERS = 128, DCQCN_SETTLING_INCREASES = 40 };

/* Rates are in bytes per picosecond. The comments give NVIDIA's names. */
typedef struct {
    sim_ps increase_period_ps; /* rpg_time_reset */
    double increase_bytes;     /* rpg_byte_reset; 0 turns the byte counter off */
    int threshold;             /* rpg_threshold */
    double additive_rate;      /* rpg_ai_rate */
    double hyper_rate;         /* rpg_hai_rate */
    double release_rate;       /* rpg_max_rate; 0 never releases */
    double min_rate;           /* rpg_min_rate */
    double first_cnp_rate;     /* rate_to_set_on_first_cnp; 0 means first_cnp_share of the line rate */
    double first_cnp_share;
    sim_ps cut_period_ps;                      /* rate_reduce_monitor_period */
    double cut_per_alpha;                      /* 2^(10 - rpg_gd) */
    double least_kept;                         /* rpg_min_dec_fac */
    sim_ps alpha_period_ps;                    /* dce_tcp_rtt */
    double alpha_kept[DCQCN_ALPHA_POWERS + 1]; /* after so many periods; set by dcqcn_set_alpha_kept */
    double initial_alpha;                      /* initial_alpha_value / 1024 */
    bool clamp_always;                         /* clamp_tgt_rate */
    bool clamp_after_timer;                    /* clamp_tgt_rate_after_time_inc */
    sim_ps cnp_gap_ps;                         /* min_time_between_cnps */
} dcqcn_rules;

/* `kept` is dce_tcp_g / 1024, which is 1 - g. */
void dcqcn_set_alpha_kept(dcqcn_rules *rules, double kept);

typedef struct {
    double line_rate, rate, target_rate; /* bytes per picosecond */
    double share; /* of a sprayed queue pair that this is, by which all rates and sizes scale; else 1 */
    double alpha;
    double sent_bytes;                /* on the wire so far; the engine keeps it up to date */
    double increase_at_bytes;         /* the sent_bytes at which the byte counter fires, or infinity */
    sim_ps increase_at_ps, cut_at_ps; /* or SIM_NEVER */
    sim_ps alpha_tick_ps;             /* the first that has not been applied */
    sim_ps cut_tick_ps;               /* the latest that was due to cut, or the first CNP */
    int timer_stage, byte_stage;      /* increases of each kind since the last cut */
    bool is_limited;                  /* a first CNP has come */
    bool alpha_saw_cnp;
} dcqcn_sender;

dcqcn_sender dcqcn_new_sender(double line_rate);
dcqcn_sender dcqcn_new_strand(double line_rate, double share);

static inline sim_ps dcqcn_next_timer_ps(const dcqcn_sender *sender)
{
    return sim_earlier(sender->cut_at_ps, sender->increase_at_ps);
}

void dcqcn_fire_timer(dcqcn_sender *sender, const dcqcn_rules *rules);

/* Passes over most of a long run of the timer's increases, up to `until_ps`, if they are all alike. */
void dcqcn_leap(dcqcn_sender *sender, const dcqcn_rules *rules, sim_ps until_ps);

/* Timers due before `now_ps` must have been fired. */
void dcqcn_hear_cnp(dcqcn_sender *sender, const dcqcn_rules *rules, sim_ps now_ps);

/* Applies the increases that sent_bytes has earned. */
void dcqcn_count_bytes(dcqcn_sender *sender, const dcqcn_rules *rules);

/* Raises the rate as if, just before `now_ps`, so much more time and so many more bytes had passed without a
 * CNP. No cut may be due. */
void dcqcn_recover(dcqcn_sender *sender, const dcqcn_rules *rules, sim_ps now_ps, sim_ps time_ps,
                   double bytes);

/* Puts the sender's timers off by so much. */
void dcqcn_hold_still(dcqcn_sender *sender, sim_ps time_ps);

/* When the sender will have earned `bytes` more after `now_ps`, if no CNP comes. */
sim_ps dcqcn_earned_at_ps(dcqcn_sender sender, const dcqcn_rules *rules, sim_ps now_ps, double bytes);

/* When the packet after one of `bytes` may leave. As in ns-3, the gap is fixed when a packet is sent. But at
 * NVIDIA's floor of 1 Mb/s that would silence a flow for 33 ms while its rate recovers, so a gap over 0.4 ms
 * ends when the rising rate has earned it. */
static inline sim_ps dcqcn_gap_end_ps(const dcqcn_sender *sender, const dcqcn_rules *rules, sim_ps now_ps,
                                      double bytes)
{
    const sim_ps longest_fixed_ps = (sim_ps)400e6, gap_ps = (sim_ps)(bytes / sender->rate + 0.5);
    return gap_ps > longest_fixed_ps ? dcqcn_earned_at_ps(*sender, rules, now_ps, bytes) : now_ps + gap_ps;
}

/* When the receiver answers a mark that it sees now: at once, at the end of the gap after its last CNP, or
 * SIM_NEVER if a CNP is already waiting for that. */
static inline sim_ps dcqcn_answer_mark_ps(const dcqcn_rules *rules, sim_ps last_cnp_ps, sim_ps now_ps)
{
    return last_cnp_ps > now_ps ? SIM_NEVER : sim_later(now_ps, last_cnp_ps + rules->cnp_gap_ps);
}
