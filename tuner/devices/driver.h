/* What a kind of switch implements. A driver knows its protocol and nothing of journals or fleets. */
#pragma once

#include "tuner/devices/http.h"

enum { MAX_PROFILES = 8, NAME_SIZE = 128 };

/* Bytes, bytes, percent, and 1 if the queue marks at all. */
typedef enum { LEAF_KMIN, LEAF_KMAX, LEAF_PMAX, LEAF_MARKS, LEAF_COUNT } leaf_id;

typedef struct {
    double number; /* in effect; NaN if the unit cannot be converted */
    char text[32]; /* as the switch holds it, so that it can be put back exactly; "" if it is left
                    * to default */
} leaf;

/* A named set of thresholds that some ports' RoCE queue uses. */
typedef struct {
    char name[NAME_SIZE];
    leaf leaves[LEAF_COUNT];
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

enum { SWITCH_DRIVER_COUNT = 5 };
extern const switch_driver nvue_driver, restconf_driver, eapi_driver, nxapi_driver, junos_driver;

status driver_named(const char *name, const switch_driver **found, message *why);

/* That of the ports which use the profile; 0 if the inventory does not give it. */
double link_buffer_bytes(const switch_link *link, const char *profile_name);

leaf leaf_of(double number);

/* From a JSON number, or a string of digits. If it is absent or null, the leaf is left to its default. */
status leaf_read(const json_t *object, const char *key, double default_number, leaf *value, message *why);

/* The same from the member itself, which may be NULL. */
status leaf_decode(const json_t *member, const char *key, double default_number, leaf *value, message *why);

bool leaves_equal(const leaf *a, const leaf *b);

/* In their thresholds. Sets have the same profiles in the same order. */
bool profiles_equal(const profile *a, const profile *b);
bool profile_sets_equal(const profile_set *a, const profile_set *b);

/* NULL if there is none of that name. */
const profile *profiles_find(const profile_set *set, const char *name);

/* Adds the name if it is new. */
status profiles_add(profile_set *set, const char *name, message *why);

/* "150KB / 1.5MB / 100%". */
message profile_text(const profile *values);
