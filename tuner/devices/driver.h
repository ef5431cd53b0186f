/* What a kind of switch implements. A driver knows its protocol and nothing of journals or fleets. */
#pragma once

#include "tuner/devices/http.h"

enum { MAX_PROFILES = 8, NAME_SIZE = 128 };

/* The values of a profile: bytes, bytes, percent, and 1 if the queue marks at all. */
typedef enum { ECN_KMIN, ECN_KMAX, ECN_PMAX, ECN_MARKS, ECN_VALUE_COUNT } ecn_value_id;

typedef struct {
    double number; /* in effect; NaN if the unit cannot be converted */
    char text[32]; /* as the switch holds it, so that it can be put back exactly; "" if it is left
                    * to default */
} ecn_value;

/* A named set of thresholds that some ports' RoCE queue uses. */
typedef struct {
    char name[NAME_SIZE];
    ecn_value ecn[ECN_VALUE_COUNT];
    char queue_command[24], other_words[64]; /* what a command-line driver has to repeat; set by reading */
} profile;

typedef struct {
    int count;
    profile of[MAX_PROFILES];
} profile_set;

/* Ports of one speed. */
typedef struct {
    const char *profile; /* NULL for all that the RoCE queue uses */
    double speed_bps;    /* 0 if it is not given */
    double buffer_bytes; /* what a fill level of 100% stands for; 0 if it is not given */
} port_group;

/* A conversation with one switch. */
typedef struct {
    http_client http;
    int queue;
    const port_group *groups;
    int group_count;
    double apply_timeout_s;
    bool overrides_warnings;
    char handle[NAME_SIZE]; /* names the transaction */
    bool may_land;          /* it may yet take effect. `commit` sets this, and `settle` clears it if it can */
    bool is_saved;          /* the latest commit is known to survive a reboot */
    message remark;         /* something that the operator should know, or "" */
} switch_link;

typedef struct {
    const char *name;
    bool names_transactions;     /* `stage` gets the handle from the switch; else the caller makes one up */
    bool has_fill_levels;        /* its thresholds are those of fill_levels.h */
    double most_bytes;           /* of a threshold */
    const char *survives_reboot; /* ends "the change survives a reboot only ..." */

    /* Names the profiles that the queue uses, on any port. */
    status (*find)(switch_link *link, profile_set *found, message *why);

    /* Fills in the named profiles. */
    status (*read)(switch_link *link, profile_set *profiles, message *why);

    /* A transaction, from `now`, as just read, to `wanted`. Staging has no effect on traffic, and may be
     * NULL. So may `confirm`, without which the switch undoes the commit after a while. */
    status (*stage)(switch_link *link, const profile_set *now, const profile_set *wanted, message *why);
    status (*commit)(switch_link *link, const profile_set *now, const profile_set *wanted, message *why);
    status (*confirm)(switch_link *link, message *why);

    /* Waits for the transaction of link->handle to end, or ends it. NULL if the protocol has no way to. */
    status (*settle)(switch_link *link, message *why);
} switch_driver;

/* That of the ports which use the profile; 0 if the inventory does not give it. */
double link_buffer_bytes(const switch_link *link, const char *profile_name);

ecn_value ecn_value_of(double number);

/* From a JSON number, or a string of digits. If it is absent or null, the value is left to its default. */
status ecn_value_read(const json_t *object, const char *key, double default_number, ecn_value *value,
                      message *why);

/* The same from the member itself, which may be NULL. */
status ecn_value_decode(const json_t *member, const char *key, double default_number, ecn_value *value,
                        message *why);

bool ecn_values_equal(const ecn_value *a, const ecn_value *b);

/* In their thresholds. Sets have the same profiles in the same order. */
bool profiles_equal(const profile *a, const profile *b);
bool profile_sets_equal(const profile_set *a, const profile_set *b);

/* NULL if there is none of that name. */
const profile *profiles_find(const profile_set *set, const char *name);

/* Adds the name if it is new. */
status profiles_add(profile_set *set, const char *name, message *why);

/* "150KB / 1.5MB / 100%". */
message profile_text(const profile *values);
