/* The one table of settings. The parser, the search, the store, reports and exports all read it.
 * docs/architecture.md says what a new setting needs beside its row. */
#pragma once

#include "common/units.h"

#include <stdbool.h>

typedef enum {
    SETTING_KMIN,
    SETTING_KMAX,
    SETTING_PMAX,
    SETTING_RPG_TIME_RESET,
    SETTING_RPG_BYTE_RESET,
    SETTING_RPG_THRESHOLD,
    SETTING_RPG_AI_RATE,
    SETTING_RPG_HAI_RATE,
    SETTING_RPG_MAX_RATE,
    SETTING_RPG_GD,
    SETTING_RPG_MIN_DEC_FAC,
    SETTING_RPG_MIN_RATE,
    SETTING_RATE_TO_SET_ON_FIRST_CNP,
    SETTING_RATE_REDUCE_MONITOR_PERIOD,
    SETTING_DCE_TCP_G,
    SETTING_DCE_TCP_RTT,
    SETTING_INITIAL_ALPHA_VALUE,
    SETTING_CLAMP_TGT_RATE,
    SETTING_CLAMP_TGT_RATE_AFTER_TIME_INC,
    SETTING_MIN_TIME_BETWEEN_CNPS,
    SETTING_PARTITION,
    SETTING_CREDIT,
    SETTING_BUCKET,
    SETTING_QUEUE_PAIRS,
    SETTING_CHANNELS,
    SETTING_BUFFER_SIZE,
    SETTING_ROUTING,
    SETTING_DYNAMIC_TH,
    SETTING_ORDER,
    SETTING_REMEDY,
    SETTING_COUNT
} setting_id;

_Static_assert(SETTING_COUNT <= 32, "exports and experiments keep sets of settings in an unsigned");

typedef enum { GROUP_ECN, GROUP_DCQCN, GROUP_SCHEDULER, GROUP_FABRIC, GROUP_COUNT } setting_group;

/* Where a setting lives, from the least risk in changing it to the most. */
typedef enum { PLACE_JOB, PLACE_SWITCHES, PLACE_NICS, PLACE_COUNT } place_id;

/* The values of the settings that are choices. */
typedef enum {
    ROUTING_ECMP,
    ROUTING_FLOWLET,
    ROUTING_SPRAY,
    ROUTING_TENSOR_AWARE,
    ROUTING_ADAPTIVE
} routing_policy;
typedef enum { ORDER_ALL_AT_ONCE, ORDER_FIFO, ORDER_PRIORITY, ORDER_STAGGERED } server_order;
typedef enum { REMEDY_NONE, REMEDY_RELAY, REMEDY_WITHHOLD, REMEDY_REBALANCE, REMEDY_IN_TURN } remedy;

enum { MAX_CHOICES = REMEDY_IN_TURN + 1 };

/* All but the first three are whole numbers in the NIC's own unit. */
typedef enum {
    IN_BYTES,
    IN_FRACTION,
    IN_EXPONENT,
    IN_US,
    IN_MBPS,
    IN_64_BYTES,
    IN_PERCENT,
    IN_1024THS,
    IN_COUNT,
    IN_FLAG
} setting_unit;

typedef enum {
    SPREAD_EVEN,
    SPREAD_LOG,
    SPREAD_POWERS_OF_TWO,
    SPREAD_LOG_BY_SPEED,  /* the searched range is for 100 Gb/s, and grows with the hosts' speed */
    SPREAD_LOG_UNDER_1024 /* what matters is the distance from 1024 */
} setting_spread;

typedef struct {
    const char *name;
    setting_group group;
    setting_unit unit;
    double default_value;
    interval simulated, device, searched;
    setting_spread spread;
    bool is_varied_by_group; /* the others are searched only when named */
    const char *help;
    const char *const *words;           /* of a choice, ended by NULL: its value is an index. Else NULL */
    const char *if_raised, *if_lowered; /* a clause, or NULL */
} setting_info;

extern const setting_info setting_table[SETTING_COUNT];
extern const char *const setting_group_names[GROUP_COUNT + 1];
extern const char *const place_names[PLACE_COUNT + 1];
extern const char *const switch_tier_names[]; /* from tier 1; ended by NULL */

static inline place_id setting_place(setting_id id)
{
    const setting_group group = setting_table[id].group;
    return group == GROUP_SCHEDULER ? PLACE_JOB : group == GROUP_DCQCN ? PLACE_NICS : PLACE_SWITCHES;
}
