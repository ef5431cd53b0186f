#include "simcore/operations/recorder.h"

#include "common/units.h"
#include "simcore/operations/loads.h"

/* What was projected for one watched port, as means over a time. */
typedef struct {
    int slot;
    sim_ps from_ps, until_ps;
    double queue_bytes, paused_share, offered_bps;
} projection;

struct recorder {
    sim_transport *transport;
    const sim_setup *setup;
    bool is_ending;
    sim_timeline *timeline;
    int *slots;                                     /* [port_count] 1 + its index among the watched, or 0 */
    sim_ps read_ps;                                 /* the latest reading */
    sim_port_counters counters[TIMELINE_MAX_PORTS]; /* as they stood then */
    double *sent_bytes;                             /* [route_count] likewise */
    LIST_OF(projection) projections;
};

static sim_ps time_at(const recorder *self, sim_ps now_ps)
{
    return now_ps - self->transport->measuring_from_ps;
}

/* ---- Readings ---- */

static timeline_reading read_ports(recorder *self, sim_ps now_ps)
{
    const double elapsed_ps = (double)sim_later(now_ps - self->read_ps, 1);
    timeline_reading reading = {.until_ps = time_at(self, now_ps)};
    for (int r = 0; r < self->setup->route_count; r++) {
        const sim_route *route = self->transport->traffic.pairs[r].route;
        const double sent_bytes =
            self->transport->engine->sent_bytes(self->transport->engine_state, r, now_ps);
        for (int hop = 0; hop < route->hop_count; hop++)
            if (self->slots[route->ports[hop]])
                reading.ports[self->slots[route->ports[hop]] - 1].offered_bps +=
                    greater(sent_bytes - self->sent_bytes[r], 0) / elapsed_ps / sim_from_bps(1);
        self->sent_bytes[r] = greater(sent_bytes, self->sent_bytes[r]);
    }
    for (int s = 0; s < self->timeline->port_count; s++) {
        const sim_port_counters *counters = &self->transport->traffic.result->ports[self->timeline->ports[s]];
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
    recorder *self = observer;
    sim_timeline *timeline = self->timeline;
    const sim_ps latest_ps = timeline->readings.count > 0 ? LIST_END(&timeline->readings)[-1].until_ps : 0;
    sim_ps wait_ps = latest_ps + (self->is_ending ? 1 : timeline->interval_ps) - time_at(self, now_ps);
    if (wait_ps <= 0) {
        const timeline_reading reading = read_ports(self, now_ps);
        (void)LIST_PUSH(timeline->memory, &timeline->readings, reading);
        wait_ps = timeline->interval_ps;
    }
    self->transport->traffic.observe_ps = now_ps + wait_ps;
}

recorder *recorder_begin(sim_transport *transport)
{
    sim_traffic *traffic = &transport->traffic;
    sim_timeline *timeline = traffic->setup->timeline;
    recorder *self = ARENA_NEW(traffic->memory, recorder, 1);
    int *slots = ARENA_NEW(traffic->memory, int, traffic->setup->network->port_count);
    double *sent_bytes = ARENA_NEW(traffic->memory, double, traffic->setup->route_count);
    if (traffic->memory->exhausted)
        return NULL;
    timeline->spans.count = timeline->readings.count = 0; /* of an earlier pass */
    timeline->is_cut = false;
    *self =
        (recorder){transport, traffic->setup, .timeline = timeline, .slots = slots, .sent_bytes = sent_bytes};
    for (int s = 0; s < timeline->port_count; s++)
        slots[timeline->ports[s]] = 1 + s;
    (void)read_ports(self, self->transport->now_ps);
    traffic->observe = observe;
    traffic->observer = self;
    traffic->observe_ps = transport->now_ps;
    return self;
}

void recorder_note_projection(recorder *self, const projected_load *load)
{
    const double time_ps = (double)(self->transport->now_ps - load->from_ps);
    if (!self->slots[load->port] || time_ps == 0)
        return;
    double wire_bytes = 0;
    FOR_EACH_ROUTE (self->setup, load->operation->pattern, transfer, r) {
        const sim_route *route = self->transport->traffic.pairs[r].route;
        for (int hop = 0; hop < route->hop_count; hop++)
            if (route->ports[hop] == load->port)
                wire_bytes += load->steps * loads_wire_bytes(self->setup, load->operation, transfer, r);
    }
    const projection noted = {
        self->slots[load->port] - 1,   time_at(self, load->from_ps), time_at(self, self->transport->now_ps),
        load->queue_byte_ps / time_ps, load->paused_ps / time_ps,    wire_bytes / time_ps / sim_from_bps(1)};
    (void)LIST_PUSH(self->transport->traffic.memory, &self->projections, noted);
}

/* Both lists are in the order of their ends. */
static void add_projections(const recorder *self)
{
    timeline_reading *readings = self->timeline->readings.items;
    int last = 0;
    for (const projection *each = self->projections.items; each < LIST_END(&self->projections); each++) {
        while (last + 1 < self->timeline->readings.count && readings[last].until_ps < each->until_ps)
            last++;
        for (int i = last; i >= 0 && readings[i].until_ps > each->from_ps; i--) {
            const sim_ps from_ps = i > 0 ? readings[i - 1].until_ps : 0;
            const sim_ps shared_ps =
                sim_earlier(readings[i].until_ps, each->until_ps) - sim_later(from_ps, each->from_ps);
            const double share = (double)shared_ps / (double)(readings[i].until_ps - from_ps);
            readings[i].ports[each->slot].queue_bytes += share * each->queue_bytes;
            readings[i].ports[each->slot].offered_bps += share * each->offered_bps;
            readings[i].ports[each->slot].paused_share =
                lesser(readings[i].ports[each->slot].paused_share + share * each->paused_share, 1);
        }
    }
}

void recorder_end(recorder *self)
{
    sim_timeline *timeline = self->timeline;
    self->is_ending = true;
    observe(self, self->transport->now_ps);
    if (timeline->readings.count > 0)
        add_projections(self);
    for (timeline_reading *each = timeline->readings.items; each < LIST_END(&timeline->readings); each++)
        for (int i = 0; i < timeline->port_count; i++) /* a projected queue adds to a simulated one */
            each->ports[i].queue_bytes =
                lesser(each->ports[i].queue_bytes,
                       self->transport->traffic.result->ports[timeline->ports[i]].peak_queue_bytes);
    for (timeline_span *span = timeline->spans.items; span < LIST_END(&timeline->spans); span++)
        span->until_ps = sim_earlier(span->until_ps, time_at(self, self->transport->now_ps));
}

/* ---- Spans ---- */

static bool add_span(sim_timeline *timeline, timeline_span span)
{
    const bool fits = timeline->spans.count < TIMELINE_MAX_SPANS && span.worker < TIMELINE_MAX_WORKERS;
    timeline->is_cut |= !fits;
    return fits && LIST_PUSH(timeline->memory, &timeline->spans, span);
}

void recorder_note_compute(recorder *self, sim_work work)
{
    const sim_ps from_ps = time_at(self, self->transport->now_ps);
    if (work.duration_ps > 0)
        (void)add_span(self->timeline, (timeline_span){.name = work.name,
                                                       .worker = work.worker,
                                                       .from_ps = from_ps,
                                                       .until_ps = from_ps + work.duration_ps});
}

int64_t recorder_open_operation(recorder *self, const sim_operation *operation, int64_t tag)
{
    const sim_setup *setup = self->setup;
    const sim_pattern *pattern = operation->pattern;
    timeline_span span = {.name = pattern->name,
                          .worker = TIMELINE_NO_WORKER,
                          .from_ps = time_at(self, self->transport->now_ps),
                          .until_ps = SIM_NEVER,
                          .bytes = operation->bytes,
                          .transfer_count = pattern->transfer_count,
                          .tag = tag};
    if (pattern->transfer_count == 0 && operation->least_ps + operation->tail_ps == 0)
        return tag;
    if (pattern->transfer_count > 0) {
        const sim_route *route =
            &setup->routes[setup->connections[pattern->transfers->connection].first_route];
        span.source = setup->network->ports[route->ports[0]].node;
        span.target = setup->network->ports[route->ports[route->hop_count - 1]].peer;
    }
    return add_span(setup->timeline, span) ? -setup->timeline->spans.count : tag;
}

int64_t recorder_close_operation(recorder *self, int64_t tag)
{
    timeline_span *span = &self->timeline->spans.items[-tag - 1];
    span->until_ps = time_at(self, self->transport->now_ps);
    return span->tag;
}
