/* The samples of one kind of operation in one kind of company, and the jumps between them. It says how far
 * the next jump may go, and afterwards how wrong the jumps were. It knows nothing of the fabric. */
#pragma once

#include "simcore/network.h"

/* What is measured of an operation: how long it takes and how long it pauses links, in picoseconds per byte,
 * and the level of its senders' rates afterwards, as a log. */
typedef enum { SERIES_TIME, SERIES_PAUSE, SERIES_LEVEL, SERIES_QUANTITIES } series_quantity;

typedef struct {
    double of[SERIES_QUANTITIES];
} series_reading;

/* An estimate is the mean of so many samples at most. */
enum { SERIES_MEMORY = 32 };

/* Operations in a row that were given one estimate. */
typedef struct {
    series_reading estimate, doubt;
    int next_sample;
    int stay;
    double measured_bytes,
        critical_bytes; /* of its operations in the measured span, and on the critical path */
} series_jump;

/* A zeroed series is empty. A *stay* is a run of operations without a longer absence than is known to be
 * harmless. */
typedef struct {
    LIST_OF(series_reading) samples;
    LIST_OF(series_jump) jumps;
    LIST_OF(int) stay_ends; /* the sample count at the end of each stay but the latest */
    int window_start;       /* the first sample since the latest jump or absence */
    int first_measured;     /* the first sample of the measured span */
    int judged_count;       /* the samples that the estimate has seen */
    series_reading estimate, doubt;
    double allowance; /* operations left in the jump */
    bool is_jumping;
    bool is_interrupted; /* no jump may begin before the next sample */

    double known_count;                 /* operations since it last had to start afresh */
    double stay_count, last_stay_count; /* operations in this stay, and in the one before */
    sim_ps seen_ps, harmless_ps,
        tried_ps;           /* the latest arrival; the longest harmless absence; one on trial */
    double critical_bytes;  /* of its samples on the critical path */
    double operation_bytes; /* of the first; the others are about as large */
} series;

/* An operation of this size begins. */
void series_arrive(series *self, double bytes, sim_ps now_ps, arena *memory);

/* Whether it may be projected, if one jump may add an error of `error_ps` to the time. */
bool series_allows_jump(series *self, double bytes, double error_ps);

/* After that call: whether it has an estimate, and may overrun its jump by one more operation. */
bool series_can_wait(const series *self);

/* After that call, if it may not: it is projected all the same, from its own samples or else the lender's. */
void series_borrow(series *self, const series *lender);

/* Projects it. Returns the jump's number, or -1 when memory runs out. */
int series_project(series *self, arena *memory);

/* Ends the jump. Returns the weight of this sample in a running mean of the window's. */
double series_add_sample(series *self, series_reading per_byte, arena *memory);

/* Peaks cannot be projected, so the next operation must be simulated. */
void series_begin_measuring(series *self);

/* What the jumps have done to a quantity's total. */
typedef struct {
    double correction_ps;     /* what they should have added, seen from both their ends */
    double variance;          /* from sampling */
    double noise_variance;    /* of a whole run, which more samples do not lessen */
    double lag_ps, unseen_ps; /* two guesses at the bias from senders that stood still: by the samples, and by
                                 their level */
} series_review;

/* However well samples agree, they may have missed what is rare. So each is taken to be uncertain by
 * `unseen_scatter` as well, which is usually this share. */
#define SERIES_UNSEEN_SCATTER 0.03
series_review series_look_back(const series *self, series_quantity quantity, double unseen_scatter);

void series_review_add(series_review *total, series_review added);

/* Of the bias beyond what chance explains. */
double series_review_bias_squared(series_review review);
