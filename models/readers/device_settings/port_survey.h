/* What a switch's configuration comes to: one marking for the ports of each speed, or the reason why there is
 * none. The readers of every vendor's files add their ports to one of these. */
#pragma once

#include "models/readers/reading.h"
#include "simcore/dcqcn.h"

enum { DEFAULT_ROCE_QUEUE = 3, MAX_PORT_KINDS = 32 };

typedef struct {
    setting_text port;
    const char *profile; /* it lasts until the survey ends; NULL if the thresholds are the port's own */
    int tier;            /* 0 if the file does not say, like the speed */
    double speed_bps;
    bool marks, is_in_cells;
    dcqcn_marking marking;
    bool has_other_profiles; /* the survey's own */
} port_marking;

typedef struct {
    reading *found;
    int queue, count;
    port_marking kinds[MAX_PORT_KINDS]; /* the first port of each tier and speed */
} port_survey;

port_survey survey_open(reading *found);

/* Whether the reading's hints leave this port in. */
bool survey_wants(const port_survey *all, const char *port);

status survey_add(port_survey *all, port_marking own, message *why);

/* Gives the reading its settings, unless it has an obstacle. Without any port, that is one. */
status survey_close(const port_survey *all, const char *path, message *why);
