/* The files that hold a running ConnectX NIC's DCQCN settings, for the scripts that exports and pushes write.
 */
#pragma once

#include "models/settings/settings.h"

typedef struct {
    const char *folder; /* these two are for a shell's double quotes, with the NIC in $nic */
    const char *device; /* its name for mlxconfig */
    setting_text (*name_of)(setting_id id);
} nic_files;

extern const nic_files sysfs_files, debugfs_files;

/* What `mlxconfig query` shows for a NIC that would take the values and ignore them; for grep -E. */
#define NOT_DCQCN_PATTERN "ROCE_CC_LEGACY_DCQCN +False|USER_PROGRAMMABLE_CC +True"
