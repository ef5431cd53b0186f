/* Shares what ports go through among the operations that use them, so that no pause is projected twice. What
 * is projected is kept apart from what was measured until the run ends. */
#pragma once

#include "simcore/sampling/communicator.h"

typedef struct {
    double queue_byte_ps, paused_ps, overflow_bytes;
    double signals[SIM_SIGNAL_COUNT];
} port_share;

typedef struct {
    port_share read;      /* the engine's counters, when last read */
    port_share each;      /* a running total of what fell to each user */
    port_share projected; /* in the measured span */
    int user_count;
} port_account;

typedef struct {
    port_account *accounts;      /* [port_count] */
    sim_port_counters *counters; /* [port_count] the engine's */
    int port_count;
} share_book;

/* `shares` has one for each of the communicator's ports. From its opening to its closing it gets the
 * operation's part. */
void shares_open(share_book *book, const communicator *user, port_share *shares);
void shares_close(share_book *book, const communicator *user, port_share *shares);

/* mean += weight * (shares / bytes - mean) */
void shares_blend(port_share *mean, const port_share *shares, int count, double bytes, double weight);

/* Gives each of `count` ports an even part of what the others have together. */
void shares_spread(port_share *each, int count, const port_share *others, int other_count);

void shares_project(share_book *book, const communicator *user, const port_share *per_byte, double bytes);

/* The engine's counters are about to go back to zero. */
void shares_restart(share_book *book);

/* Adds what was projected to the engine's counters. */
void shares_settle(const share_book *book);
