/* Named ECN settings: those that vendors ship or advise, and PFC alone. They leave the NICs as they are. */
#pragma once

#include "models/settings/knobs.h"

typedef enum {
    PRESET_FIXED,
    PRESET_PER_100_GBPS, /* the thresholds grow with the hosts' speed */
    PRESET_NEVER_MARKS
} preset_kind;

typedef struct {
    const char *name;
    preset_kind kind;
    dcqcn_marking marking;
    double low_gbps, high_gbps; /* the hosts' speeds that it was meant for */
} preset;

extern const preset presets[];
extern const int preset_count;

status preset_named(const char *name, const preset **found, message *why);
bool preset_fits(const preset *chosen, const fabric *net);

/* Sets the general ECN values, and any scoped ones to what those imply. */
void preset_apply(const preset *chosen, const fabric *net, settings *values);
