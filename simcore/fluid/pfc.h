/* Shared-buffer PFC. A real ingress port pauses and resumes its neighbour every few microseconds, and so
 * hovers at its threshold. A step cannot follow each toggle, so this gives the neighbour the rate that
 * holds the port there. The neighbour's whole queue waits, which is head-of-line blocking. */
#pragma once

#include "simcore/fluid/ports.h"

typedef struct pfc_account pfc_account;

typedef struct {
    port_set *ports;
    const step_clock *clock;
    pfc_account *accounts;    /* [port_count] */
    index_list feeding, near; /* ports with bytes in a pressed buffer; those near the threshold */
    index_list earlier_near;
    index_list changed; /* ports that have come near in the latest step, or no longer are */
    bool is_pressed;
} fluid_pfc;

/* With a small buffer, a longer step would leave no room to look ahead. */
double pfc_longest_step_ps(const sim_network *network);

/* False when memory runs out. */
bool pfc_open(fluid_pfc *pfc, port_set *ports);

/* Whenever the base step has changed. */
void pfc_set_look_ahead(fluid_pfc *pfc);

/* After a step: sets what each port may send in the next. */
void pfc_apply(fluid_pfc *pfc);
