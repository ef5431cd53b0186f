/* Jobs that share a fabric, as one job. docs/methods/traffic.md says what is measured, and when. */
#pragma once

#include "models/job/job.h"

enum { MAX_MEMBERS = SIM_MAX_TENANTS - 1 };

typedef struct {
    int count;
    job members[MAX_MEMBERS]; /* their connections are the whole's, one member's after another's */
} together;

/* NULL for a job of another kind. */
static inline const together *together_of(const job *work)
{
    return work->uses == FRAMEWORK_TOGETHER ? work->description : NULL;
}

static inline bool job_repeats(const job *work)
{
    return work->uses != FRAMEWORK_NONE && work->uses != FRAMEWORK_BACKGROUND;
}

/* The members' weights add up to 1, and they must outlive the job. */
void together_compile(const together *jobs, job *work);

/* Once today's settings are known: estimates each member's period, and from those the size of a run. */
status together_time(together *jobs, const fabric *net, const settings *values, job *work, message *why);

/* What a member is told of a run of the whole. */
job_run together_tell(const job_run *told, int member);

static inline bool together_has(const job_run *told, int member)
{
    return !(told->absent >> (unsigned)member & 1);
}

static inline bool job_has_windows(const job *work)
{
    for (int m = 0; together_of(work) && m < together_of(work)->count; m++)
        if (job_has_windows(&together_of(work)->members[m]))
            return true;
    return work->window_bytes > 0 || job_uses_nccl(work);
}
