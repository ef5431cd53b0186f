/* The one table of settings, and sets of values for them. The parser, the search, the store, reports and
 * exports all read the table, so a new setting is a row here and its use in the model. */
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

enum { SCOPE_SIZE = 32, MAX_SETTING_ENTRIES = SETTING_COUNT + 40 };

/* "kmin@spine". The scope is "" for the general value; else for an ECN setting a tier, a port speed or both,
 * as in "spine/800Gbps", and a workload's name for a scheduler setting. */
typedef struct {
    setting_id id;
    char scope[SCOPE_SIZE];
} setting_key;

typedef struct {
    setting_key key;
    double value;
} setting_entry;

/* Entry k is the general value of setting k; scoped ones follow. */
typedef struct {
    int count;
    setting_entry entries[MAX_SETTING_ENTRIES];
} settings;

typedef struct {
    char text[72];
} setting_text;

void settings_set_defaults(settings *values);

static inline double settings_general(const settings *values, setting_id id)
{
    return values->entries[id].value;
}

/* The entry's index, or -1. */
int settings_find(const settings *values, setting_id id, const char *scope);

/* For two sets that have the same entries in the same order. */
bool settings_equal(const settings *a, const settings *b);
bool settings_differ_in(const settings *a, const settings *b, place_id where);

/* `base`, with the donor's values in one place. */
settings settings_mixed(const settings *base, const settings *donor, place_id where);

/* The job's own value if it has one, or else the general one. */
double settings_for_job(const settings *values, setting_id id, const char *job_name);

status settings_put(settings *values, const setting_key *key, double value, message *why);

/* Checks the form of the name; whether its scope exists is for the scenario to say. */
status setting_parse_key(const char *text, setting_key *key, message *why);

/* A bare number in the setting's unit, a quantity with its own, or a choice's word. It can be simulated. */
status setting_parse_value(setting_id id, const char *text, double *value, message *why);

/* Whether it is a threshold such as "1200 cells" or "1200 segments". */
bool setting_parse_cells(const char *text, double *cells);

/* The key for ports of this tier and speed, either of which may be 0 for any. */
setting_key setting_key_for_ports(setting_id id, int tier, double speed_bps);

setting_text setting_key_text(const setting_key *key);

/* With its unit; it parses back to the same value. */
setting_text setting_value_text(setting_id id, double value);

/* The spacing of the values that the search proposes. */
double setting_step(setting_id id);

/* A value about halfway on the setting's own scale; `to` itself if there is none between them. */
double setting_midway(setting_id id, double from, double to);

bool setting_fits_device(setting_id id, double value);

/* The same, as a refusal. */
status setting_check_device(setting_id id, double value, message *why);
