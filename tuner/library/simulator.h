/* What a rocetune_simulator holds. This header is not installed: beyond the library, only the command line
 * reads it, to lend its MPI ranks and its Ctrl-C, and to print more than the metrics. */
#pragma once

#include "tuner/library/measurement.h"

struct rocetune_simulator {
    file_set files;
    arena memory; /* for the path and the changes */
    scenario model;

    settings values;
    message doubt; /* about those, or "" */

    atomic_bool is_interrupted;
    measurement_plan plan; /* of `last` */
    measurement last;
    measurement today; /* by the same plan; empty until a limit needs it */
};

/* The time of one of the jobs together in the last simulation, over its time alone on the same servers and
 * seeds. That simulation must have finished. */
status simulator_slowdown(const rocetune_simulator *self, int job_index, int member, double *ratio,
                          message *why);
