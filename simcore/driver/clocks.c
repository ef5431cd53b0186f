/* The workload's clock, which under fast-forwarding runs ahead of the network's. */
#include "simcore/driver/state.h"

#include <string.h>

sim_ps sim_now_ps(const sim_driver *driver)
{
    return driver->now_ps + driver_skipped_ps(driver);
}

/* A check that is overtaken by a change of pace finds nothing due, and does no harm. */
static void plan_check(sim_driver *driver)
{
    const sim_ps alarm_ps = sim_agenda_next_ps(&driver->alarms);
    if (alarm_ps == SIM_NEVER)
        return;
    const sim_ps at_ps =
        driver->now_ps +
        (sim_later(alarm_ps - sim_now_ps(driver), 0) + driver->dilation - 1) / driver->dilation;
    if (at_ps < driver->check_ps || driver->check_ps == 0) {
        driver->check_ps = at_ps;
        sim_agenda_add(&driver->traffic.agenda, driver->traffic.memory, at_ps, EVENT_CHECK_ALARMS, 0);
    }
}

void clocks_add_alarm(sim_driver *driver, sim_ps at_ps, int kind, int64_t subject)
{
    sim_agenda_add(driver->skip_factor > 1 ? &driver->alarms : &driver->traffic.agenda,
                   driver->traffic.memory, at_ps, kind, subject);
    plan_check(driver);
}

void sim_set_alarm(sim_driver *driver, sim_ps at_ps, int64_t tag)
{
    clocks_add_alarm(driver, at_ps, EVENT_TELL_WORKLOAD, tag);
}

void clocks_ring_alarms(sim_driver *driver)
{
    if (driver->now_ps < driver->check_ps)
        return;
    while (!driver->is_finished && !driver->traffic.memory->exhausted &&
           sim_agenda_next_ps(&driver->alarms) <= sim_now_ps(driver)) {
        const sim_event alarm = sim_agenda_take(&driver->alarms);
        if (alarm.kind == EVENT_STREAM_DUE)
            streams_hear_due(driver, (int)alarm.subject);
        else
            driver_tell_workload(driver, alarm.subject);
    }
    driver->check_ps = 0;
    plan_check(driver);
}

void clocks_count_busy(sim_driver *driver, int change)
{
    const sim_ps now_ps = sim_now_ps(driver);
    driver->unwanted_ps += driver->busy_count == 0 ? now_ps - driver->unwanted_from_ps : 0;
    driver->unwanted_from_ps = now_ps;
    driver->busy_count += change;
}

/* What the ports went through since the last change stands for `dilation` times as much, less the short
 * pauses that the stand-ins ran through. */
void clocks_dilate(sim_driver *driver, int dilation)
{
    if (dilation == driver->dilation)
        return;
    clocks_count_busy(driver, 0);
    const double weight =
        driver->dilation -
        (double)driver->unwanted_ps / (double)sim_later(driver->now_ps - driver->dilated_from_ps, 1);
    driver->unwanted_ps = 0;
    const int port_count = driver->setup.network->port_count;
    const sim_port_counters *ports = driver->traffic.result->ports;
    for (int p = 0; driver->dilation > 1 && p < port_count; p++) {
        const port_share since = {p, ports[p].queue_byte_ps - driver->dilated[p].queue_byte_ps,
                                  ports[p].paused_ps - driver->dilated[p].paused_ps};
        driver_add_share(driver, &since, weight - 1);
    }
    if (dilation > 1)
        memcpy(driver->dilated, ports, (size_t)port_count * sizeof *ports);
    driver->skipped_ps = driver_skipped_ps(driver);
    driver->dilated_from_ps = driver->now_ps;
    driver->dilation = dilation;
    plan_check(driver);
}
