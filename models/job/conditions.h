/* What a running job finds, and cannot choose. */
#pragma once

typedef struct {
    double bandwidth_bps; /* available at each NIC; the other links scale with it */
    double compute_speed; /* over the scenario's */
    int workers;
} conditions;
