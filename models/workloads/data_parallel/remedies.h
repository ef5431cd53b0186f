/* The remedies for stragglers, as variants of a job. */
#pragma once

#include "models/workloads/data_parallel/stragglers.h"

/* Remedies as a set. */
#define REMEDY_BIT(remedy) (1U << (remedy))

/* Makes a variant of the job with these remedies. It may point into the job and into `memory`. */
status stragglers_treat(const job *work, const worker_pace *paces, unsigned remedies, arena *memory,
                        job *treated, message *why);
