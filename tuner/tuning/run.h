/* Running a study: explore on the fluid engine, then choose and judge on packets. Each stage is a function of
 * the stored scenario, the record and earlier stages. docs/methods/study.md has the method. */
#pragma once

#include "tuner/result/result.h"
#include "tuner/study/study.h"
#include "tuner/tuning/prospects.h"
#include "tuner/tuning/trials.h"

typedef struct study_run study_run;
struct study_run {
    study *subject;
    stage_context stages; /* the caller gives its bench workers, and may set the cancel flag and callbacks */
    prospects known;      /* once today's settings have run */
    void (*on_prospects)(const study_run *self); /* the caller may set it, to hear of those */
    trial_set trials;
};

/* The study must be claimed, and have the size that it is to reach. The run lives in its memory. */
study_run run_of_study(study *subject);

/* Fills the trials, unless that is done. For a finished study this only reads them again. */
status run_trials(study_run *self, message *why);

/* Does whatever is left to do, and stores the result. */
status run_to_end(study_run *self, message *why);

/* Judges a trial against the current settings as a verdict would, and stores the result. */
status run_confirmation(study_run *self, int trial, choice_result *result, message *why);
