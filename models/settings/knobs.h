/* From settings, in the devices' names and units, to what the simulator reads. */
#pragma once

#include "models/fabric/fabric.h"
#include "models/settings/settings.h"

dcqcn_rules knobs_rules(const settings *values, const fabric *net);

/* The marking of one class of ports. Each of its three values is the first that exists of: that for its tier
 * and speed; the tier's, if these are the tier's slowest ports; the speed's; the tier's; the general one. The
 * last two, if they are thresholds, are scaled from the speed that they were given for. */
dcqcn_marking knobs_marking(const settings *values, const fabric *net, port_class ports);

/* The ports that an ECN setting with this scope is given for; false if the fabric has none. */
bool knobs_scope_ports(const fabric *net, const char *scope, port_class *ports);

static inline double knobs_marking_value(const dcqcn_marking *marking, setting_id id)
{
    return id == SETTING_KMIN   ? marking->kmin_bytes
           : id == SETTING_KMAX ? marking->kmax_bytes
                                : marking->pmax;
}

static inline bool knobs_markings_equal(dcqcn_marking a, dcqcn_marking b)
{
    return a.kmin_bytes == b.kmin_bytes && a.kmax_bytes == b.kmax_bytes && a.pmax == b.pmax;
}

/* Whether the marking changes anywhere, and ends up not being the same on all ports. */
bool knobs_marking_changes_by_port(const settings *before, const settings *after, const fabric *net);

/* A threshold under one packet was probably meant in KB, unless it is a kmin of 0. Appends that doubt. */
void knobs_doubt_threshold(const setting_key *key, double bytes, const fabric *net, message *doubts);

/* The doubts about all thresholds, or "". */
message knobs_doubt_marking(const settings *values, const fabric *net);

status knobs_cells_to_bytes(const fabric *net, double cells, double *bytes, message *why);

/* As setting_parse_value, but a threshold may also be in the switches' cells. */
status knobs_parse_value(const fabric *net, setting_id id, const char *text, double *value, message *why);

/* kmin must be under kmax on every port. */
status knobs_check_marking(const settings *values, const fabric *net, message *why);
