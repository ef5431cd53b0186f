/* Background traffic: flows between random hosts that arrive at random, at a stated load, with sizes from a
 * distribution. It runs only as a member of jobs together, if need be as the only one. */
#pragma once

#include "models/job/site.h"

/* How long it runs before anything is measured, for queues to build. */
#define BACKGROUND_LEAD_S 300e-6

typedef struct {
    double bytes, share; /* of the flows, that are no larger */
} size_point;

/* Linear between its points, of which the last has a share of 1. */
typedef LIST_OF(size_point) size_distribution;

double size_distribution_mean_bytes(const size_distribution *sizes);

/* Each class ends at ten times the last, from 10 KB on. Short flows are those of the first two. */
enum { SIZE_CLASSES = 5, SHORT_CLASSES = 2 };

double size_class_end_bytes(int size_class);

/* Its tenant's figures. A slowdown is a flow's time over its time on an empty fabric. */
enum {
    FIGURE_MEAN_PS,
    FIGURE_MEAN_ERROR_PS, /* from looking only now and then, as the half-width of a 95% interval */
    FIGURE_MEAN_BYTES,
    FIGURE_SHORT_TAIL,
    FIGURE_COUNTS,
    FIGURE_MEDIANS = FIGURE_COUNTS + SIZE_CLASSES,
    FIGURE_TAILS = FIGURE_MEDIANS + SIZE_CLASSES,
    FIGURE_END = FIGURE_TAILS + SIZE_CLASSES
};

typedef struct {
    size_distribution sizes;
    double load;    /* the share of each host's link that it sends */
    int flow_count; /* to measure */
} background_plan;

/* Among the job's servers. Hosts that no path joins send nothing to each other. */
status background_compile(const background_plan *plan, fabric *net, arena *memory, job *work, message *why);
