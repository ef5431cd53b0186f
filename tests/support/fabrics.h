/* Fabrics without a scenario, for the parts beneath it. They live in `test_memory`. */
#pragma once

#include "models/fabric/clos.h"
#include "tests/support/scratch.h"

/* What the shape leaves at 0 is one pod, NIC, port and leaf, and 100 Gb/s. Each GPU has a NIC. */
status try_fabric(clos_shape shape, fabric *net);
fabric *fabric_of(clos_shape shape);
