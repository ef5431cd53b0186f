/* One scenario at a time, from text. */
#pragma once

#include "models/scenario/scenario.h"
#include "tests/support/scratch.h"

extern scenario loaded;

/* Nine hosts on one switch at 100 Gb/s. */
#define STAR_FABRIC "fabric: {servers: 9, link: 100Gbps, switch_buffer: 4MB}\n"
#define FLOW_WORKLOAD "workload: {flows: flows.csv}\n"

/* A workload's key, and a section, under which collectives take what arithmetic gives. */
#define SIMPLE_RINGS "nccl: {NCCL_ALGO: Ring, NCCL_PROTO: Simple}"
#define NO_LATENCY "calibration: {step_latency: 0us}\n"

/* Writes flows.csv: hosts 1 to `senders` each send so much to host 0. */
void write_incast(int senders, const char *size);

status load_file(const char *path);

/* Writes scenario.yaml and loads it. */
status load_text(const char *yaml);

/* `changes` is "name=value name=value", or "". */
settings changed_settings(const char *changes);

int jobs_leave(void **state);

#define WITH_JOBS(test) cmocka_unit_test_setup_teardown(test, scratch_enter, jobs_leave)
