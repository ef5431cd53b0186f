/* A job whose best schedule moves with the bandwidth. */
#pragma once

#include "tests/support/scratch.h"

/* Each piece costs the host 200 us, so a fast link wants few of them. A slow one wants many, for its pushes
 * and pulls to overlap. It goes in job.yaml, with `more` in its adapt section. */
static inline void write_adapting_job(const char *more)
{
    write_text(
        "job.yaml",
        formatted(
            "fabric: {servers: 3, link: 100Gbps}\n"
            "workload: {layers: [{bytes: 8MB, forward: 50us, backward: 50us}], framework: bytescheduler, sync: parameter-server, piece_overhead: 200us, iterations: 1}\n"
            "settings: {preset: pfc-only, partition: 8MB, credit: 16MB}\ntune: {ranges: {partition: [250KB, 8MB], credit: [8MB, 16MB]}}\n"
            "adapt: {bandwidth: [10Gbps, 100Gbps], compute_speed: 1, %s}\n",
            more));
}
