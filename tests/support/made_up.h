/* Whole studies on made-up simulators, whose right answers are known. */
#pragma once

#include "common/random.h"
#include "tests/support/program.h"
#include "tuner/runs/worker_pool.h"
#include "tuner/tuning/new_study.h"

typedef struct {
    double timer; /* rpg_time_reset, from 0 at 10 us to 1 at 1,000 us */
    double kmin_bytes;
    double queue_pairs;
    const job *work;
    double earlier_timer, earlier_kmin_bytes; /* of a half-changed fleet's other half; else the same */
    bool on_packets;
    uint64_t seed;
    random_stream noise; /* differs with every setting and seed */
    double time_us, pause_us, delay_us, overflow_bytes;
    double tolerance, time_error, pause_error_us, engine_gap;
    bool stalls;
} made_up_run;

extern void (*behaviour)(made_up_run *run);
extern double packet_bytes; /* of the latest study */

status finish_study(study *subject, const worker_pool *workers);

/* `tune` is the inside of that section, and `fabric_keys` are any more for the fabric, each after a comma. */
status run_study(const char *fabric_keys, const char *tune, study_request request, json_t **result);

/* Without guards. */
json_t *result_of(void (*made_up_behaviour)(made_up_run *), const char *tune, int trial_count);
