/* Checkpoints: every so often, each NIC of a job writes its part of the state to a storage server. */
#pragma once

#include "models/job/site.h"

/* Its tenant's one figure: the mean time that a checkpoint takes. */
enum { FIGURE_WRITE_PS };

/* The job's own servers are the storage. */
status checkpoint_compile(const fabric *writers, double bytes, double period_s, arena *memory, job *work,
                          message *why);
