/* NVIDIA NICs' DCQCN settings, as `mlxconfig query` prints them, or `grep -r .` in sysfs or debugfs:
 *
 *     RPG_TIME_RESET_P1    300
 *     /sys/class/net/eth0/ecn/roce_rp/rpg_time_reset:300
 *     /sys/kernel/debug/mlx5/0000:3b:00.0/cc_params/rp_time_reset:0x12c */
#pragma once

#include "models/readers/reading.h"

extern const file_format nic_dump_format;
