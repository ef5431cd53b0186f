#include "tests/support/fabrics.h"

static int at_least_one(int count)
{
    return count > 0 ? count : 1;
}

status try_fabric(clos_shape shape, fabric *net)
{
    shape.pods = at_least_one(shape.pods);
    shape.nics_per_server = at_least_one(shape.nics_per_server);
    shape.nic_ports = at_least_one(shape.nic_ports);
    shape.leaves = at_least_one(shape.leaves);
    shape.parallel_uplinks = at_least_one(shape.parallel_uplinks);
    shape.link_bps = shape.link_bps > 0 ? shape.link_bps : 100e9;
    shape.uplink_bps = shape.uplink_bps > 0 ? shape.uplink_bps : shape.link_bps;
    shape.delay_s = 1e-6;
    *net = (fabric){.gpus_per_server = shape.nics_per_server,
                    .nics_per_server = shape.nics_per_server,
                    .gpu = &gpu_kinds[DEFAULT_GPU],
                    .nvlink_bps = gpu_kinds[DEFAULT_GPU].nvlink_bps,
                    .step_latency_s = -1,
                    .efficiency = 1,
                    .channel_efficiency = 1};
    sim_network_plan plan = {.buffer = {.size_bytes = 16e6, .pfc_alpha = 0.5, .has_enough_headroom = true},
                             .payload_bytes = 4096,
                             .header_bytes = 82};
    TRY(clos_generate(&shape, &test_memory, &plan, &said));
    return fabric_build(&plan, &test_memory, net, &said);
}

fabric *fabric_of(clos_shape shape)
{
    fabric *net = ARENA_NEW(&test_memory, fabric, 1);
    require(net);
    assert_ok(try_fabric(shape, net));
    return net;
}
