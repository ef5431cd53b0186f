/* Sets of values for the settings, and their names and values as text. */
#pragma once

#include "models/settings/table.h"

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
