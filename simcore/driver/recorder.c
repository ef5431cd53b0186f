/* Fills a timeline. It puts nothing on the agenda, since that would change the engines' steps: readings are
 * taken at the first moment that an engine or the driver passes after they are due. */
#include "simcore/driver/state.h"

#include "common/units.h"

struct recorder {
    sim_timeline *timeline;
    int *slots;                                     /* [port_count] 1 + its index among the watched, or 0 */
    sim_ps read_ps;                                 /* the latest reading, by the network's clock */
    sim_port_counters counters[TIMELINE_MAX_PORTS]; /* as they stood then */
    double *sent_bytes;                             /* [route_count] likewise */
};

static sim_ps time_at(const sim_driver *driver, sim_ps network_ps)
{
    return sim_now_ps(driver) + (network_ps - driver->now_ps) * driver->dilation - driver->measuring_from_ps;
}

/* ---- Readings ---- */

static timeline_reading read_ports(sim_driver *driver, sim_ps now_ps)
{
    recorder *self = driver->recorder;
    const double elapsed_ps = (double)sim_later(now_ps - self->read_ps, 1);
    timeline_reading reading = {.until_ps = time_at(driver, now_ps)};
    for (int r = 0; r < driver->setup.route_count; r++) {
        const sim_route *route = driver->traffic.pairs[r].route;
        const double sent_bytes = driver->engine->sent_bytes(driver->engine_state, r, now_ps);
        for (int hop = 0; hop < route->hop_count; hop++)
            if (self->slots[route->ports[hop]])
                reading.ports[self->slots[route->ports[hop]] - 1].offered_bps +=
                    greater(sent_bytes - self->sent_bytes[r], 0) / elapsed_ps / sim_from_bps(1);
        self->sent_bytes[r] = greater(sent_bytes, self->sent_bytes[r]);
    }
    for (int s = 0; s < self->timeline->port_count; s++) {
        const sim_port_counters *counters = &driver->traffic.result->ports[self->timeline->ports[s]];
        reading.ports[s].queue_bytes =
            greater(counters->queue_byte_ps - self->counters[s].queue_byte_ps, 0) / elapsed_ps;
        reading.ports[s].paused_share =
            clamped((counters->paused_ps - self->counters[s].paused_ps) / elapsed_ps, 0, 1);
        self->counters[s] = *counters;
    }
    self->read_ps = now_ps;
    return reading;
}

static void observe(void *observer, sim_ps now_ps)
{
    sim_driver *driver = observer;
    sim_timeline *timeline = driver->recorder->timeline;
    const sim_ps latest_ps = timeline->readings.count > 0 ? LIST_END(&timeline->readings)[-1].until_ps : 0;
    sim_ps wait_ps = latest_ps + (driver->is_finished ? 1 : timeline->interval_ps) - time_at(driver, now_ps);
    if (wait_ps <= 0) {
        const timeline_reading reading = read_ports(driver, now_ps);
        (void)LIST_PUSH(timeline->memory, &timeline->readings, reading);
        wait_ps = timeline->interval_ps;
    }
    driver->traffic.observe_ps = now_ps + wait_ps / driver->dilation;
}

void recorder_begin(sim_driver *driver)
{
    sim_traffic *traffic = &driver->traffic;
    sim_timeline *timeline = driver->setup.timeline;
    recorder *self = ARENA_NEW(traffic->memory, recorder, 1);
    int *slots = ARENA_NEW(traffic->memory, int, driver->setup.network->port_count);
    double *sent_bytes = ARENA_NEW(traffic->memory, double, driver->setup.route_count);
    if (traffic->memory->exhausted)
        return;
    *self = (recorder){.timeline = timeline, .slots = slots, .sent_bytes = sent_bytes};
    for (int s = 0; s < timeline->port_count; s++)
        slots[timeline->ports[s]] = 1 + s;
    driver->recorder = self;
    (void)read_ports(driver, driver->now_ps);
    traffic->observe = observe;
    traffic->observer = driver;
    traffic->observe_ps = driver->now_ps;
}

void recorder_discount(recorder *self, const port_share *share, double times)
{
    if (!self->slots[share->port])
        return;
    sim_port_counters *counters = &self->counters[self->slots[share->port] - 1];
    counters->queue_byte_ps += times * share->queue_byte_ps;
    counters->paused_ps += times * share->paused_ps;
}

void recorder_end(sim_driver *driver)
{
    sim_timeline *timeline = driver->recorder->timeline;
    observe(driver, driver->now_ps);
    for (timeline_span *span = timeline->spans.items; span < LIST_END(&timeline->spans); span++)
        span->until_ps = sim_earlier(span->until_ps, time_at(driver, driver->now_ps));
}

/* ---- Spans ---- */

static bool add_span(sim_timeline *timeline, timeline_span span)
{
    const bool fits = timeline->spans.count < TIMELINE_MAX_SPANS && span.worker < TIMELINE_MAX_WORKERS;
    timeline->is_cut |= !fits;
    return fits && LIST_PUSH(timeline->memory, &timeline->spans, span);
}

void recorder_note_compute(sim_driver *driver, sim_work work)
{
    const sim_ps from_ps = time_at(driver, driver->now_ps);
    if (work.duration_ps > 0)
        (void)add_span(driver->recorder->timeline, (timeline_span){.name = work.name,
                                                                   .worker = work.worker,
                                                                   .from_ps = from_ps,
                                                                   .until_ps = from_ps + work.duration_ps});
}

int64_t recorder_open_operation(sim_driver *driver, const sim_operation *operation, int64_t tag)
{
    const sim_setup *setup = &driver->setup;
    const sim_pattern *pattern = operation->pattern;
    timeline_span span = {.name = pattern->name,
                          .worker = TIMELINE_NO_WORKER,
                          .from_ps = time_at(driver, driver->now_ps),
                          .until_ps = SIM_NEVER,
                          .bytes = operation->bytes,
                          .leg_count = pattern->leg_count,
                          .tag = tag};
    if (pattern->leg_count == 0 && operation->least_ps == 0)
        return tag;
    if (pattern->leg_count > 0) {
        const sim_route *route = &setup->routes[setup->connections[pattern->legs->connection].first_route];
        span.source = setup->network->ports[route->ports[0]].node;
        span.target = setup->network->ports[route->ports[route->hop_count - 1]].peer;
    }
    return add_span(setup->timeline, span) ? -setup->timeline->spans.count : tag;
}

int64_t recorder_close_operation(sim_driver *driver, int64_t tag)
{
    timeline_span *span = &driver->recorder->timeline->spans.items[-tag - 1];
    span->until_ps = time_at(driver, driver->now_ps);
    return span->tag;
}
