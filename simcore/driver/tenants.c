/* Several workloads on one clock. Each event's cause says whose it is, and each tenant has a measured period
 * of its own: a whole number of its laps. */
#include "simcore/driver/state.h"

#include "common/units.h"
#include "simcore/sampling/sampler.h"

#include <math.h>

int sim_tenant(const sim_driver *driver)
{
    return cause_tenant(driver->cause);
}

int sim_act_for(sim_driver *driver, int tenant)
{
    const int earlier = driver->cause;
    driver->cause = cause_of(0, tenant);
    driver->has_tenants = true;
    return earlier;
}

void sim_resume_tenant(sim_driver *driver, int earlier)
{
    driver->cause = earlier;
}

void sim_begin_laps(sim_driver *driver)
{
    tenant_account *own = &driver->tenants[sim_tenant(driver)];
    own->before = own->so_far;
    own->from_ps = driver->now_ps;
    own->first_cause = own->last_cause = driver->cause;
    own->measured = (sim_tenant_result){0};
}

void sim_end_lap(sim_driver *driver)
{
    tenant_account *own = &driver->tenants[sim_tenant(driver)];
    own->last_cause = driver->cause;
    own->measured.lap_count++;
    own->measured.span_ps = (double)(driver->now_ps - own->from_ps);
    own->measured.traffic = (sim_tally){own->so_far.payload_bytes - own->before.payload_bytes,
                                        own->so_far.transfer_count - own->before.transfer_count,
                                        own->so_far.transfer_ps - own->before.transfer_ps};
}

double *sim_tenant_figures(sim_driver *driver, int tenant)
{
    return driver->tenants[tenant].measured.figures;
}

/* ---- For ambient traffic ---- */

bool sim_has_fabric(const sim_driver *driver)
{
    return driver->engine != NULL;
}

bool sim_is_measuring(const sim_driver *driver)
{
    return driver->is_measuring;
}

bool sim_has_foreground(const sim_driver *driver)
{
    return driver->foreground_count > 0;
}

void sim_await_foreground(sim_driver *driver, int64_t tag)
{
    tenant_account *own = &driver->tenants[sim_tenant(driver)];
    own->awaited_tag = tag;
    driver->awaiting |= 1U << (unsigned)sim_tenant(driver);
}

void tenants_note_foreground(sim_driver *driver, int change)
{
    driver->foreground_count += change;
    for (; change > 0 && driver->awaiting; driver->awaiting &= driver->awaiting - 1) {
        const int tenant = __builtin_ctz(driver->awaiting);
        driver_set_alarm(driver, driver->now_ps, driver->tenants[tenant].awaited_tag, cause_of(0, tenant));
    }
}

void sim_hold_on_fabric(sim_driver *driver, bool holds)
{
    if (driver->sampler)
        (holds ? sampler_suspend : sampler_resume)(driver->sampler);
}

double sim_unloaded_ps(const sim_driver *driver, const sim_operation *operation)
{
    double longest_ps = 0, all_bytes = 0, least_rate = INFINITY;
    FOR_EACH_ROUTE (&driver->setup, operation->pattern, leg, r) {
        const traffic_pair *pair = &driver->traffic.pairs[r];
        all_bytes += postings_wire_bytes(driver, operation, leg, r);
        longest_ps = greater(longest_ps, (double)traffic_round_trip_ps(pair));
        for (int hop = 0; hop < pair->route->hop_count; hop++)
            least_rate =
                lesser(least_rate, driver->setup.network->ports[pair->route->ports[hop]].bytes_per_ps);
    }
    return longest_ps + all_bytes / least_rate;
}
