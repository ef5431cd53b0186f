#include "tuner/devices/nic_files.h"

#include <string.h>

static bool is_at_receiver(setting_id id)
{
    return id == SETTING_MIN_TIME_BETWEEN_CNPS;
}

static setting_text sysfs_name(setting_id id)
{
    setting_text name;
    text_format(name.text, sizeof name.text, "%s/%s", is_at_receiver(id) ? "roce_np" : "roce_rp",
                setting_table[id].name);
    return name;
}

static setting_text debugfs_name(setting_id id)
{
    const char *stem =
        id == SETTING_CLAMP_TGT_RATE_AFTER_TIME_INC ? "clamp_tgt_rate_ati" : setting_table[id].name;
    setting_text name;
    text_format(name.text, sizeof name.text, "%s_%s", is_at_receiver(id) ? "np" : "rp",
                strncmp(stem, "rpg_", 4) == 0 ? stem + 4 : stem);
    return name;
}

const nic_files sysfs_files = {"${SYSFS:-/sys}/class/net/$nic/ecn",
                               "$(basename \"$(readlink \"${SYSFS:-/sys}/class/net/$nic/device\")\")",
                               sysfs_name};

const nic_files debugfs_files = {"${SYSFS:-/sys}/kernel/debug/mlx5/$nic/cc_params", "$nic", debugfs_name};
