/* Defaults and device ranges of the NIC settings are those of NVIDIA ConnectX firmware; ECN defaults are
 * those of Cumulus Linux's RoCE mode; scheduler defaults are ByteScheduler's, PyTorch's and NCCL's. */
#include "models/settings/settings.h"

#define FIELD_17_BITS 131071
#define FIELD_32_BITS 4294967295
#define INT_31_BITS 2147483647

const char *const setting_group_names[] = {"ecn", "dcqcn", "scheduler", "fabric", NULL};

const char *const place_names[] = {"job", "switches", "nics", NULL};

const char *const switch_tier_names[] = {"leaf", "spine", "core", NULL};

static const char *const routings[] = {"ecmp", "flowlet", "spray", "tensor-aware", "adaptive", NULL};
static const char *const orders[] = {"all-at-once", "fifo", "priority", "staggered", NULL};
static const char *const remedies[] = {"none", "relay", "withhold", "rebalance", "in-turn", NULL};

// clang-format off
const setting_info setting_table[SETTING_COUNT] = {
    /* name, group, unit, default,
     * what can be simulated, what a device holds, what is searched, spread, varied with its group */
    [SETTING_KMIN] = {"kmin", GROUP_ECN, IN_BYTES, 150e3,
        {0, 1e12}, {1e3, INT_31_BITS}, {10e3, 1.6e6}, SPREAD_LOG_BY_SPEED, true,
        "queue length at which marking starts", NULL},
    [SETTING_KMAX] = {"kmax", GROUP_ECN, IN_BYTES, 1.5e6,
        {1, 1e12}, {1e3, INT_31_BITS}, {30e3, 6.4e6}, SPREAD_LOG_BY_SPEED, true,
        "queue length above which every packet is marked", NULL},
    [SETTING_PMAX] = {"pmax", GROUP_ECN, IN_FRACTION, 1,
        {0, 1}, {0.01, 1}, {0.01, 1}, SPREAD_LOG, true,
        "share of packets marked at kmax", NULL},

    [SETTING_RPG_TIME_RESET] = {"rpg_time_reset", GROUP_DCQCN, IN_US, 300,
        {1, 1e7}, {1, FIELD_17_BITS}, {10, 900}, SPREAD_LOG, true,
        "time without a cut for each increase", NULL},
    [SETTING_RPG_BYTE_RESET] = {"rpg_byte_reset", GROUP_DCQCN, IN_64_BYTES, 32767,
        {0, 1e9}, {0, 32767}, {1000, 32767}, SPREAD_LOG, false,
        "data sent for each increase; 0 turns the byte counter off", NULL},
    [SETTING_RPG_THRESHOLD] = {"rpg_threshold", GROUP_DCQCN, IN_COUNT, 1,
        {0, 1000}, {0, 31}, {1, 5}, SPREAD_EVEN, true,
        "increases before the target rate grows", NULL},
    [SETTING_RPG_AI_RATE] = {"rpg_ai_rate", GROUP_DCQCN, IN_MBPS, 5,
        {0, FIELD_32_BITS}, {0, FIELD_32_BITS}, {5, 1000}, SPREAD_LOG_BY_SPEED, true,
        "additive step of the target rate", NULL},
    [SETTING_RPG_HAI_RATE] = {"rpg_hai_rate", GROUP_DCQCN, IN_MBPS, 50,
        {0, FIELD_32_BITS}, {0, FIELD_32_BITS}, {50, 5000}, SPREAD_LOG_BY_SPEED, true,
        "hyper step of the target rate", NULL},
    [SETTING_RPG_MAX_RATE] = {"rpg_max_rate", GROUP_DCQCN, IN_MBPS, 0,
        {0, FIELD_32_BITS}, {0, FIELD_32_BITS}, {50000, 100000}, SPREAD_LOG_BY_SPEED, false,
        "rate at which limiting ends; 0 is the port's speed", NULL},
    [SETTING_RPG_GD] = {"rpg_gd", GROUP_DCQCN, IN_COUNT, 11,
        {1, 15}, {10, 11}, {10, 11}, SPREAD_EVEN, false,
        "11 cuts by alpha / 2, and 10 by alpha", NULL},
    [SETTING_RPG_MIN_DEC_FAC] = {"rpg_min_dec_fac", GROUP_DCQCN, IN_PERCENT, 50,
        {0, 100}, {0, 100}, {10, 95}, SPREAD_EVEN, false,
        "least share of the rate that one cut keeps", NULL},
    [SETTING_RPG_MIN_RATE] = {"rpg_min_rate", GROUP_DCQCN, IN_MBPS, 1,
        {1, FIELD_32_BITS}, {1, FIELD_32_BITS}, {50, 2000}, SPREAD_LOG_BY_SPEED, true,
        "rate floor", NULL},
    [SETTING_RATE_TO_SET_ON_FIRST_CNP] = {"rate_to_set_on_first_cnp", GROUP_DCQCN, IN_MBPS, 0,
        {0, FIELD_32_BITS}, {0, FIELD_32_BITS}, {10000, 100000}, SPREAD_LOG_BY_SPEED, false,
        "rate and target at the first CNP; 0 leaves it to the NIC", NULL},
    [SETTING_RATE_REDUCE_MONITOR_PERIOD] = {"rate_reduce_monitor_period", GROUP_DCQCN, IN_US, 4,
        {1, 1e7}, {1, FIELD_17_BITS}, {2, 120}, SPREAD_LOG, true,
        "least time between cuts", NULL},
    [SETTING_DCE_TCP_G] = {"dce_tcp_g", GROUP_DCQCN, IN_1024THS, 1019,
        {0, 1023}, {0, 1023}, {896, 1023}, SPREAD_LOG_UNDER_1024, true,
        "share of alpha kept at each update", NULL},
    [SETTING_DCE_TCP_RTT] = {"dce_tcp_rtt", GROUP_DCQCN, IN_US, 1,
        {1, 1e7}, {1, FIELD_17_BITS}, {1, 60}, SPREAD_LOG, true,
        "time between updates of alpha", NULL},
    [SETTING_INITIAL_ALPHA_VALUE] = {"initial_alpha_value", GROUP_DCQCN, IN_1024THS, 1023,
        {0, 1024}, {1, 1023}, {32, 1023}, SPREAD_LOG, false,
        "alpha at the first CNP", NULL},
    [SETTING_CLAMP_TGT_RATE] = {"clamp_tgt_rate", GROUP_DCQCN, IN_FLAG, 0,
        {0, 1}, {0, 1}, {0, 1}, SPREAD_EVEN, true,
        "every cut sets the target to the current rate", NULL},
    [SETTING_CLAMP_TGT_RATE_AFTER_TIME_INC] = {"clamp_tgt_rate_after_time_inc", GROUP_DCQCN, IN_FLAG, 1,
        {0, 1}, {0, 1}, {0, 1}, SPREAD_EVEN, false,
        "the first cut after a timer's increase does so", NULL},
    [SETTING_MIN_TIME_BETWEEN_CNPS] = {"min_time_between_cnps", GROUP_DCQCN, IN_US, 4,
        {0, 1e7}, {0, FIELD_17_BITS}, {1, 64}, SPREAD_LOG, false,
        "least time between a receiver's CNPs", NULL},

    [SETTING_PARTITION] = {"partition", GROUP_SCHEDULER, IN_BYTES, 4e6,
        {4e3, 1e13}, {4e3, 1e13}, {250e3, 512e6}, SPREAD_LOG, true,
        "largest piece of a tensor", NULL},
    [SETTING_CREDIT] = {"credit", GROUP_SCHEDULER, IN_BYTES, 16e6,
        {4, 1e14}, {4, 1e14}, {1e6, 1e9}, SPREAD_LOG, true,
        "bytes of pieces in flight", NULL},
    [SETTING_BUCKET] = {"bucket", GROUP_SCHEDULER, IN_BYTES, 25 << 20,
        {16e3, 1e13}, {16e3, 1e13}, {1e6, 1e9}, SPREAD_LOG, true,
        "bytes of gradient merged into one collective", NULL},
    [SETTING_QUEUE_PAIRS] = {"queue_pairs", GROUP_SCHEDULER, IN_COUNT, 1,
        {1, 128}, {1, 128}, {1, 8}, SPREAD_EVEN, false,
        "queue pairs that share each channel's bytes", NULL},
    [SETTING_CHANNELS] = {"channels", GROUP_SCHEDULER, IN_COUNT, 0,
        {0, 64}, {0, 64}, {2, 32}, SPREAD_POWERS_OF_TWO, false,
        "NCCL's channels in each communicator; 0 leaves it to NCCL", NULL},
    [SETTING_BUFFER_SIZE] = {"buffer_size", GROUP_SCHEDULER, IN_BYTES, 4 << 20,
        {32 << 10, INT_31_BITS}, {32 << 10, INT_31_BITS}, {256 << 10, 16 << 20}, SPREAD_POWERS_OF_TWO, false,
        "bytes in flight on each of NCCL's channels", NULL},
    [SETTING_ROUTING] = {"routing", GROUP_FABRIC, IN_COUNT, ROUTING_ECMP,
        {0, ROUTING_ADAPTIVE}, {0, ROUTING_ADAPTIVE}, {0, 0}, SPREAD_EVEN, false,
        "how switches spread traffic over equal paths", routings},
    [SETTING_DYNAMIC_TH] = {"dynamic_th", GROUP_FABRIC, IN_EXPONENT, 0,
        {-10, 7}, {-7, 3}, {-4, 3}, SPREAD_EVEN, false,
        "a port pauses at 2 to this power times the free buffer", NULL},
    [SETTING_ORDER] = {"order", GROUP_SCHEDULER, IN_COUNT, ORDER_ALL_AT_ONCE,
        {0, ORDER_STAGGERED}, {0, ORDER_STAGGERED}, {0, 0}, SPREAD_EVEN, false,
        "in which parameter servers serve pushes and pulls", orders},
    [SETTING_REMEDY] = {"remedy", GROUP_SCHEDULER, IN_COUNT, REMEDY_NONE,
        {0, REMEDY_IN_TURN}, {0, REMEDY_IN_TURN}, {0, 0}, SPREAD_EVEN, false,
        "what is done about stragglers", remedies},
};
// clang-format on
