#include "models/fabric/hardware.h"

const char *const gpu_names[] = {"A100", "A800",   "H100",   "H200",   "H20",    "H800", "B200",
                                 "B300", "MI300X", "MI325X", "MI350X", "MI355X", NULL};

/* The number of links, times the GB/s that NCCL or RCCL allows for each. */
#define LINKS(count, each) ((count) * (each)*8e9)

const gpu_kind gpu_kinds[] = {
    {GPU_AMPERE, LINKS(12, 20)},      {GPU_AMPERE, LINKS(8, 20)},       {GPU_HOPPER, LINKS(18, 20.6)},
    {GPU_HOPPER, LINKS(18, 20.6)},    {GPU_HOPPER, LINKS(18, 20.6)},    {GPU_HOPPER, LINKS(8, 20.6)},
    {GPU_BLACKWELL, LINKS(18, 40.1)}, {GPU_BLACKWELL, LINKS(18, 40.1)}, {GPU_INSTINCT, LINKS(7, 48)},
    {GPU_INSTINCT, LINKS(7, 48)},     {GPU_INSTINCT, LINKS(7, 48)},     {GPU_INSTINCT, LINKS(7, 48)}};

_Static_assert(COUNT_OF(gpu_kinds) + 1 == COUNT_OF(gpu_names), "a name for each");

const char *const switch_chip_names[] = {"tomahawk3", "tomahawk4", "tomahawk5", "spectrum2",
                                         "spectrum3", "spectrum4", NULL};

/* SONiC's defaults. On Tomahawk 3 and 5 the pool includes the headroom, and SONiC's own tests expect a port
 * to see half of the rest. */
const switch_chip switch_chips[] = {{{66394076, 66394076 - 8644128, 0.25, 201930, 400e9, true}, 0.5, 254},
                                    {{56000000, 40000000, 1, 177632, 400e9, true}, 1, 254},
                                    {{165660324, 165660324 - 29423360, 1, 612140, 400e9, true}, 0.5, 254},
                                    {{34287552, 11622400, 1, 55296, 200e9, true}, 1, 144},
                                    {{60817392, 20627456, 1, 77824, 400e9, true}, 1, 144},
                                    {{158229504, 52161690, 1, 283648, 400e9, true}, 1, 192}};

_Static_assert(COUNT_OF(switch_chips) + 1 == COUNT_OF(switch_chip_names), "a name for each");
