/* Why a verdict is what it is, in words. */
#pragma once

#include "tuner/tuning/verdict.h"

#define FLEET_CANNOT_HELP \
    "No ECN or DCQCN setting could win enough here to be worth a change, so no trials were spent on them."

/* "2.10% (95% interval 1.50% to 2.70%)". */
message gain_text(search_estimate gain);

/* "pause time is 80 us against a limit of 50 us", and on which guard if on any. */
message breach_text(const scenario *model, const tightest_limit *breach);

/* "changing the NICs gains only ...". */
message objection_text(const scenario *model, const objection *found);

/* "incast, fabric.pfc_alpha". */
message guard_names(const scenario *model, unsigned guards);

message verdict_reason(const scenario *model, const verdict *reached);
message choice_reason(const scenario *model, int trial, const entrant *chosen);

/* "incast of 7", or "workload dense with fabric.pfc_alpha: 0.125". */
message guard_job_text(const scenario *model, int job_index);
