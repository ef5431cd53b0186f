/* What the changes in a fabric's counters show, and whether tuning can help. docs/reference/counters.md has
 * the rules. */
#pragma once

#include "tuner/diagnose/changes.h"

/* In the order of attending to them. */
typedef enum {
    SYMPTOM_DROPS,
    SYMPTOM_PORT_DROPS,
    SYMPTOM_LINK_ERRORS,
    SYMPTOM_RETRANSMISSIONS,
    SYMPTOM_MARKS_WITHOUT_CNPS,
    SYMPTOM_CNPS_IGNORED,
    SYMPTOM_CNPS_LOST,
    SYMPTOM_CNPS_WITHOUT_MARKS,
    SYMPTOM_PAUSING_HOST,
    SYMPTOM_HOST_MARKS,
    SYMPTOM_SLOW_HOST,
    SYMPTOM_PAUSE_WITHOUT_MARKS,
    SYMPTOM_PAUSE,
    SYMPTOM_UNEVEN_UPLINKS,
    SYMPTOM_HEAVY_MARKING,
    SYMPTOM_COUNT
} symptom_kind;

/* Questions that the counters at hand may leave open. */
typedef enum {
    GAP_DROPS,
    GAP_MARKS,
    GAP_CNPS,
    GAP_PAUSE,
    GAP_TRAFFIC,
    GAP_HOSTS,
    GAP_UPLINKS,
    GAP_TIME,
    GAP_COUNT
} gap_kind;

typedef enum {
    HEALTH_GOOD,
    HEALTH_TUNABLE,
    HEALTH_FAULTY,  /* something must be mended that no setting of ours reaches */
    HEALTH_IDLE,    /* too little traffic to judge by */
    HEALTH_UNKNOWN, /* no counter of congestion */
} health;

enum { NAMED_PLACES = 5 };

typedef struct {
    place_name place;
    const char *peer;    /* or NULL */
    double value;        /* what it is depends on the symptom */
    double paused_share; /* of the time, for a symptom of pause; else NaN */
} sighting;

typedef struct {
    int place_count; /* 0 if it was not found */
    sighting worst[NAMED_PLACES];
} symptom;

typedef struct {
    health verdict;
    bool tuning_can_help;
    symptom symptoms[SYMPTOM_COUNT];
    bool has_gap[GAP_COUNT];
} assessment;

static inline bool tuning_helps_with(symptom_kind kind)
{
    return kind >= SYMPTOM_PAUSE_WITHOUT_MARKS;
}

status symptoms_assess(const fabric_changes *changes, arena *memory, assessment *found, message *why);
