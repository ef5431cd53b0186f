#include "tuner/diagnose/model_check.h"

enum { UNNAMED_SWITCHES = -1 };

/* Hardware counts the frame that ends a pause too. */
static const double FRAMES_PER_PAUSE = 2;

static const double GB = 1e9;

/* With less than `least` in a gigabyte on both sides, they agree that there is next to none. */
static const struct {
    counter_id id;
    double least;
} compared[] = {{COUNTER_SENT_BYTES, 0},   {COUNTER_MARKED_PACKETS, 250}, {COUNTER_MARKED_ARRIVALS, 250},
                {COUNTER_CNPS_SENT, 100},  {COUNTER_CNPS_HANDLED, 100},   {COUNTER_PAUSES_RECEIVED, 20},
                {COUNTER_PAUSES_SENT, 20}, {COUNTER_PAUSED_US, 40}};

typedef struct {
    const sim_network *network;
    const sim_port_counters *ports;
    double seconds;
    const fabric_changes *changes;
    const int *node_devices;
} simulated_run;

/* What the port's own device would count there. */
static double simulated_count(const simulated_run *run, int port, counter_id id)
{
    const sim_port_counters *out = &run->ports[port], *in = &run->ports[sim_reverse(port)];
    switch (id) {
    case COUNTER_MARKED_PACKETS:
        return out->signals[SIM_MARKED_PACKETS];
    case COUNTER_MARKED_ARRIVALS:
        return in->signals[SIM_MARKED_ARRIVALS];
    case COUNTER_CNPS_SENT:
        return in->signals[SIM_CNPS_SENT];
    case COUNTER_CNPS_HANDLED:
        return out->signals[SIM_CNPS_HANDLED];
    case COUNTER_PAUSES_RECEIVED:
        return FRAMES_PER_PAUSE * out->signals[SIM_PAUSES_RECEIVED];
    case COUNTER_PAUSES_SENT:
        return FRAMES_PER_PAUSE * in->signals[SIM_PAUSES_RECEIVED];
    case COUNTER_PAUSED_US:
        return out->paused_ps / PS_PER_US;
    default:
        return out->wire_bytes;
    }
}

/* Over some ports. Their seconds are summed too. */
typedef struct {
    double count, bytes, port_seconds;
} totals;

static void add_totals(totals *sum, totals part)
{
    *sum = (totals){sum->count + part.count, sum->bytes + part.bytes, sum->port_seconds + part.port_seconds};
}

static totals simulated_at(const simulated_run *run, int port, counter_id id)
{
    const bool is_used = run->ports[port].wire_bytes + run->ports[sim_reverse(port)].wire_bytes > 0;
    return (totals){simulated_count(run, port, id), run->ports[port].wire_bytes, is_used ? run->seconds : 0};
}

/* Idle ports, such as a host's management NIC, do not thin the rate out. */
static totals measured_at(const port_change *ports, int count, const counts *counted, counter_id id)
{
    totals own = {id == COUNTER_SENT_BYTES ? counts_sent_bytes(counted) : counted->of[id],
                  counts_sent_bytes(counted), 0};
    for (const port_change *port = ports; port < ports + count; port++)
        if (id == COUNTER_SENT_BYTES
                ? fmax(counts_sent_bytes(&port->counted), port->counted.of[COUNTER_RECEIVED_BYTES]) > 0
                : !isnan(port->counted.of[id]))
            own.port_seconds += port->device->seconds;
    return own;
}

typedef struct {
    totals with_traffic, without_traffic; /* measured */
    totals simulated;
    double most_excess[2]; /* of the measured count at one named place, and of the simulated */
    place_name worst[2];
} tally;

static void add_place(tally *self, totals measured, const totals *simulated, place_name place)
{
    add_totals(isnan(measured.bytes) ? &self->without_traffic : &self->with_traffic, measured);
    if (!simulated)
        return;
    add_totals(&self->simulated, *simulated);
    const double scale = isnan(measured.bytes) || simulated->bytes == 0
                             ? measured.port_seconds / simulated->port_seconds
                             : measured.bytes / simulated->bytes;
    const double excess = measured.count - (simulated->count > 0 ? scale * simulated->count : 0);
    if (fabs(excess) > self->most_excess[excess < 0]) {
        self->most_excess[excess < 0] = fabs(excess);
        self->worst[excess < 0] = place;
    }
}

/* A host's RDMA devices cannot be matched with its ports, so it counts as a whole. `by_device` is scratch. */
static void tally_hosts(const simulated_run *run, counter_id id, totals *by_device, tally *self)
{
    const fabric_changes *changes = run->changes;
    totals all = {0};
    bool has_names = false;
    for (int d = 0; d < changes->devices.count; d++)
        by_device[d] = (totals){0};
    for (int p = 0; p < run->network->port_count; p++) {
        const int node = run->network->ports[p].node, device = run->node_devices[node];
        if (run->network->nodes[node].is_switch)
            continue;
        add_totals(device >= 0 ? &by_device[device] : &all, simulated_at(run, p, id));
        has_names |= device >= 0;
    }
    for (int d = 0; d < changes->devices.count; d++) {
        const device_change *host = &changes->devices.items[d];
        const totals own = measured_at(host->ports, host->port_count, &host->counted, id);
        if (host->is_host && !host->was_cleared && !isnan(own.count) &&
            (!has_names || by_device[d].port_seconds > 0))
            add_place(self, own, has_names ? &by_device[d] : NULL, place_of(host, ""));
    }
    if (!has_names)
        self->simulated = all;
}

static void tally_switches(const simulated_run *run, counter_id id, int tier, tally *self)
{
    const sim_network *network = run->network;
    for (const port_change *port = run->changes->ports.items; port < LIST_END(&run->changes->ports); port++) {
        const int named = port->model_port;
        const totals own = measured_at(port, 1, &port->counted, id);
        if (port->is_nic || port->was_cleared || isnan(own.count) ||
            tier != (named >= 0 ? fabric_tier_of(network, network->ports[named].node) : UNNAMED_SWITCHES))
            continue;
        const totals simulated = named >= 0 ? simulated_at(run, named, id) : (totals){0};
        add_place(self, own, named >= 0 ? &simulated : NULL, place_of(port->device, port->name));
    }
    for (int p = 0; tier == UNNAMED_SWITCHES && p < network->port_count; p++)
        if (network->nodes[network->ports[p].node].is_switch)
            add_totals(&self->simulated, simulated_at(run, p, id));
}

/* False if there is nothing to compare. */
static bool make_row(const tally *self, double least, model_row *row)
{
    const totals *simulated = &self->simulated;
    row->assumes_traffic = !(self->with_traffic.bytes > 0);
    totals measured = row->assumes_traffic ? self->without_traffic : self->with_traffic;
    if (row->assumes_traffic)
        measured.bytes = measured.port_seconds * simulated->bytes / simulated->port_seconds;
    const bool is_rate = row->id == COUNTER_SENT_BYTES;
    row->measured = measured.count / (is_rate ? measured.port_seconds : measured.bytes / GB);
    row->simulated = simulated->count / (is_rate ? simulated->port_seconds : simulated->bytes / GB);
    row->fit = greater(row->measured, row->simulated) < least      ? MODEL_AGREES
               : row->measured > MODEL_OFF_FACTOR * row->simulated ? MODEL_TOO_LOW
               : row->simulated > MODEL_OFF_FACTOR * row->measured ? MODEL_TOO_HIGH
                                                                   : MODEL_AGREES;
    if (row->fit != MODEL_AGREES && !is_rate)
        row->worst = self->worst[row->fit == MODEL_TOO_HIGH];
    return isfinite(row->measured) && isfinite(row->simulated);
}

status model_check_run(const scenario *model, const job *work, const settings *values,
                       const run_options *options, const fabric_changes *changes, const int *node_devices,
                       arena *memory, model_check *check, message *why)
{
    simulated_run run = {&model->net.network, .changes = changes, .node_devices = node_devices};
    evaluation outcome;
    *check = (model_check){arena_format(memory, "%s", work->name), .engine = options->engine};
    TRY(evaluate_ports(model, work, values, options, memory, &outcome, &run.ports, why));
    run.seconds = (double)outcome.span_ps / PS_PER_S;
    totals *by_device = ARENA_NEW(memory, totals, changes->devices.count);
    bool *is_named = ARENA_NEW(memory, bool, changes->devices.count), has_named_ports = false;
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);
    for (int n = 0; n < run.network->node_count; n++)
        if (node_devices[n] >= 0 && !is_named[node_devices[n]]) {
            is_named[node_devices[n]] = true;
            check->named_count++;
        }
    for (const port_change *port = changes->ports.items; port < LIST_END(&changes->ports); port++)
        has_named_ports |= port->model_port >= 0;

    for (int level = 0; level <= (has_named_ports ? FABRIC_TOP_TIER : 1); level++)
        for (int c = 0; c < COUNT_OF(compared); c++) {
            model_row row = {level > 0 && !has_named_ports ? UNNAMED_SWITCHES : level, .id = compared[c].id};
            tally sums = {0};
            if (level == 0)
                tally_hosts(&run, row.id, by_device, &sums);
            else
                tally_switches(&run, row.id, row.tier, &sums);
            if (make_row(&sums, compared[c].least, &row) && !LIST_PUSH(memory, &check->rows, row))
                return OUT_OF_MEMORY(why);
        }
    return STATUS_OK;
}
