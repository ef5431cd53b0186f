#include "tuner/fleet/soak.h"

#include "common/clock.h"
#include "tuner/shell/shell_command.h"

static const double HEALTH_PERIOD_S = 10, NAP_S = 0.02;

status fleet_soak(const fleet *all, const char *variable, double timeout_s, message *why)
{
    const shell_command health = {all->health_command, KEYS(variable), timeout_s, .cancel = all->cancel};
    const double end_s = clock_seconds() + all->soak_s;
    do {
        for (const double due_s = lesser(end_s, clock_seconds() + HEALTH_PERIOD_S); clock_seconds() < due_s;
             clock_sleep(NAP_S))
            if (atomic_load(all->cancel))
                return FAIL(STATUS_INTERRUPTED, why, "interrupted");
        const status code = all->health_command ? shell_command_run(&health, why) : STATUS_OK;
        if (code != STATUS_OK)
            message_prepend(why, "the health command ");
        TRY(code);
    } while (clock_seconds() < end_s);
    return STATUS_OK;
}
