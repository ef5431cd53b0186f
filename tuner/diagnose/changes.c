#include "tuner/diagnose/changes.h"

#include <string.h>

enum { QUEUE_COUNT = 16 };

/* Counters only rise, so if so many fall for each that rises, the snapshots are in the wrong order. */
enum { FALLS_PER_RISE = 9 };

/* Another queue is worth naming if it sent so many times what the RoCE queue did, and at least so much. */
static const double OTHER_QUEUE_TIMES = 100, OTHER_QUEUE_BYTES = 1e9;

/* A difference of rounded sizes is unknown unless it is so many times their grain. */
static const double LEAST_GRAINS = 20;

counts counts_unknown(void)
{
    counts none;
    for (int id = 0; id < COUNTER_COUNT; id++)
        none.of[id] = NAN;
    return none;
}

static double first_known(double a, double b)
{
    return isnan(a) ? b : a;
}

double counts_sent_bytes(const counts *counted)
{
    const double *of = counted->of;
    return first_known(
        first_known(of[COUNTER_SENT_BYTES], of[COUNTER_SENT_PACKETS] * ASSUMED_PACKET_BYTES),
        first_known(of[COUNTER_PORT_SENT_BYTES], of[COUNTER_PORT_SENT_PACKETS] * ASSUMED_PACKET_BYTES));
}

double counts_sent_packets(const counts *counted)
{
    return first_known(counted->of[COUNTER_SENT_PACKETS], counts_sent_bytes(counted) / ASSUMED_PACKET_BYTES);
}

static place_name place_named(const char *device, const char *port)
{
    place_name place;
    const bool is_numbered = *port == '#';
    text_format(place.text, sizeof place.text, "%s%s%s",
                *device || (*port && !is_numbered) ? device : "the device",
                is_numbered        ? " "
                : *device && *port ? ":"
                                   : "",
                port);
    return place;
}

place_name place_of(const device_change *device, const char *port)
{
    return place_named(device->name, port);
}

/* ---- One counter ---- */

typedef struct {
    const counter_reading *before, *after;
} reading_pair;

/* From near the top of its range to the lower half. Some drivers have 32 bits where mlx5 has 64, which is
 * believed only from nearer the top. Returns the mask of its width, or 0 if it cannot have wrapped. */
static uint64_t wrap_mask(reading_pair pair)
{
    const uint64_t from = pair.before->value, to = pair.after->value;
    const uint64_t mask = from > UINT32_MAX ? UINT64_MAX : UINT32_MAX;
    const bool is_own_width = (mask == UINT32_MAX) == (counter_table[pair.after->id].bits == 32);
    return from >= mask - mask / (is_own_width ? 4 : 16) && to < mask / 2 ? mask : 0;
}

static bool has_fallen(reading_pair pair)
{
    return pair.after->value < pair.before->value;
}

/* ---- Pairing ---- */

typedef struct {
    fabric_changes *changes;
    warnings *noticed;
    LIST_OF(reading_pair) pairs;
    double queue_bytes[QUEUE_COUNT];
    int forward_count, backward_count; /* of clocks */
    int fallen_count;
    const counter_reading *first_wrapped, *first_cleared;
} comparison;

/* A device's own time of clearing is news even if the first snapshot has none. */
static status pair_readings(comparison *self, const snapshot *before, const snapshot *after, message *why)
{
    static const counter_reading never = {0};
    const counter_reading *a = before->readings.items, *b = after->readings.items, *lone = NULL;
    const counter_reading *a_end = LIST_END(&before->readings), *b_end = LIST_END(&after->readings);
    int lone_count = 0, shared_count = 0;
    while (a < a_end || b < b_end) {
        const int order = a == a_end ? 1 : b == b_end ? -1 : counters_compare(a, b);
        const counter_reading *next = order < 0 ? a : b;
        if (order == 0 || (order > 0 && b->id == COUNTER_CLEARED_AT_MS)) {
            if (!LIST_PUSH(self->noticed->memory, &self->pairs, (reading_pair){order == 0 ? a : &never, b}))
                return OUT_OF_MEMORY(why);
            shared_count += next->id < COUNTER_COUNT;
        } else if (next->id < COUNTER_COUNT && lone_count++ == 0) {
            lone = next;
        }
        a += order <= 0;
        b += order >= 0;
    }
    if (shared_count == 0)
        return BAD_INPUT(
            why,
            "the snapshots have no counter in common: the first has %s and the second %s; take both in the same way, and give their files the same names",
            place_named(before->readings.items->device, before->readings.items->port).text,
            place_named(after->readings.items->device, after->readings.items->port).text);
    if (lone)
        warnings_note(
            self->noticed, "Counters that only one snapshot has were left out: %d, such as %s of %s in %s.",
            lone_count, counter_table[lone->id].name, place_named(lone->device, lone->port).text, lone->path);
    return STATUS_OK;
}

static status check_order(comparison *self, message *why)
{
    bool is_any_left = false;
    for (const reading_pair *pair = self->pairs.items; pair < LIST_END(&self->pairs); pair++) {
        const bool has_risen = pair->after->value > pair->before->value;
        if (pair->after->id >= COUNTER_COUNT) {
            self->forward_count += has_risen;
            self->backward_count += has_fallen(*pair);
        } else {
            self->changes->risen_count += has_risen;
            self->fallen_count += has_fallen(*pair) && !wrap_mask(*pair);
            is_any_left |= pair->after->value > 0;
        }
    }
    if (self->backward_count > self->forward_count)
        return BAD_INPUT(
            why, "the snapshots are swapped: the second was taken before the first; expected BEFORE AFTER");
    if (self->forward_count == 0 && is_any_left &&
        self->fallen_count > FALLS_PER_RISE * self->changes->risen_count)
        return BAD_INPUT(
            why,
            "%d counters fell and %d rose, so the snapshots are swapped, or all counters were cleared in between; "
            "expected BEFORE AFTER, and after a clearing the output of 'date' in each",
            self->fallen_count, self->changes->risen_count);
    return STATUS_OK;
}

/* ---- Ports and devices ---- */

/* If another counter of the same output fell, one that looks wrapped was cleared too. */
static double difference(comparison *self, reading_pair pair, unsigned cleared_sources)
{
    const uint64_t mask = cleared_sources >> pair.after->source & 1 ? 0 : wrap_mask(pair);
    if (has_fallen(pair) && !mask) {
        self->first_cleared = self->changes->cleared_count++ == 0 ? pair.after : self->first_cleared;
        return (double)pair.after->value;
    }
    if (has_fallen(pair))
        self->first_wrapped = self->changes->wrapped_count++ == 0 ? pair.after : self->first_wrapped;
    const double change = (double)((pair.after->value - pair.before->value) & (mask ? mask : UINT64_MAX));
    return pair.after->id == COUNTER_SENT_BYTES && change > 0 && change < LEAST_GRAINS * pair.after->grain
               ? NAN
               : change;
}

static void take_port(comparison *self, const reading_pair *first, const reading_pair *end,
                      device_change *device)
{
    port_change port = {.name = first->after->port, .counted = counts_unknown(), .model_port = -1};
    unsigned cleared_sources = 0;
    bool has_counters = false;
    for (const reading_pair *pair = first; pair < end; pair++)
        if (pair->after->id < COUNTER_COUNT && has_fallen(*pair) && !wrap_mask(*pair))
            cleared_sources |= 1U << pair->after->source;
    for (const reading_pair *pair = first; pair < end; pair++) {
        const counter_reading *read = pair->after;
        if (read->id == COUNTER_CLOCK_MS && read->value > pair->before->value)
            device->seconds = (double)(read->value - pair->before->value) / 1e3;
        if (read->id == COUNTER_CLEARED_AT_MS && read->value > pair->before->value) {
            device->was_cleared = true;
            warnings_note(self->noticed,
                          "The counters of %s were cleared between the snapshots, so its counts are too low.",
                          place_of(device, "").text);
        }
        if (read->id >= COUNTER_COUNT)
            continue;
        const double change = difference(self, *pair, cleared_sources);
        if (read->id == COUNTER_SENT_BYTES && read->queue >= 0 && read->queue < QUEUE_COUNT)
            self->queue_bytes[read->queue] = known_sum(self->queue_bytes[read->queue], change);
        if ((read->queue != ANY_QUEUE && read->queue != self->changes->queue) ||
            !isnan(port.counted.of[read->id]))
            continue;
        port.counted.of[read->id] = change;
        port.is_nic |= read->is_nic;
        port.is_rdma_traffic |= read->is_nic && read->id == COUNTER_SENT_BYTES && read->queue == ANY_QUEUE;
        has_counters = true;
    }
    port.was_cleared = cleared_sources != 0 || device->was_cleared;
    if (has_counters && LIST_PUSH(self->noticed->memory, &self->changes->ports, port))
        device->port_count++;
}

/* A server's own counters and a switch's may both be unnamed, and are then kept as two devices. */
static void take_devices(comparison *self)
{
    const reading_pair *last = LIST_END(&self->pairs);
    for (const reading_pair *first = self->pairs.items, *end; first < last;) {
        device_change device = {first->after->device, .seconds = NAN};
        for (; first < last && strcmp(first->after->device, device.name) == 0; first = end) {
            for (end = first; end < last && strcmp(end->after->device, device.name) == 0 &&
                              strcmp(end->after->port, first->after->port) == 0;)
                end++;
            take_port(self, first, end, &device);
        }
        if (device.port_count == 0)
            continue;
        port_change *ports = LIST_END(&self->changes->ports) - device.port_count;
        device_change nics = device;
        nics.port_count = 0;
        nics.is_host = true;
        for (int p = 0; p < device.port_count; p++)
            if (ports[p].is_nic) {
                const port_change moved = ports[p];
                memmove(ports + nics.port_count + 1, ports + nics.port_count,
                        (size_t)(p - nics.port_count) * sizeof *ports);
                ports[nics.port_count++] = moved;
            }
        device.port_count -= nics.port_count;
        if (nics.port_count > 0)
            (void)LIST_PUSH(self->noticed->memory, &self->changes->devices, nics);
        if (device.port_count > 0)
            (void)LIST_PUSH(self->noticed->memory, &self->changes->devices, device);
    }
}

/* A date outside any device's output stands for all that have none. */
static double median_seconds(const comparison *self)
{
    double *seconds = ARENA_NEW(self->noticed->memory, double, self->forward_count);
    int count = 0;
    for (const reading_pair *pair = self->pairs.items; seconds && pair < LIST_END(&self->pairs); pair++)
        if (pair->after->id == COUNTER_CLOCK_MS && pair->after->value > pair->before->value)
            seconds[count++] = (double)(pair->after->value - pair->before->value) / 1e3;
    if (count == 0)
        return NAN;
    sort_numbers(seconds, count);
    return seconds[count / 2];
}

static void add_counts(counts *total, const counts *part)
{
    for (int id = 0; id < COUNTER_COUNT; id++)
        total->of[id] = known_sum(total->of[id], part->of[id]);
}

static void add_up(fabric_changes *changes, device_change *device)
{
    bool has_ethernet_traffic = false;
    device->counted = counts_unknown();
    device->seconds = first_known(device->seconds, changes->seconds);
    for (const port_change *port = device->ports; port < device->ports + device->port_count; port++)
        has_ethernet_traffic |= !port->is_rdma_traffic && !isnan(port->counted.of[COUNTER_SENT_BYTES]);
    for (port_change *port = device->ports; port < device->ports + device->port_count; port++) {
        double *of = port->counted.of;
        if (port->is_rdma_traffic && has_ethernet_traffic)
            of[COUNTER_SENT_BYTES] = of[COUNTER_SENT_PACKETS] = of[COUNTER_RECEIVED_BYTES] = NAN;
        port->device = device;
        device->was_cleared |= port->was_cleared;
        add_counts(&device->counted, &port->counted);
    }
    add_counts(device->is_host ? &changes->at_nics : &changes->at_switches, &device->counted);
    changes->host_count += device->is_host;
}

static void note_falls(const comparison *self)
{
    const counter_reading *wrapped = self->first_wrapped, *cleared = self->first_cleared;
    if (wrapped)
        warnings_note(self->noticed,
                      "Counters that wrapped were counted across the wrap: %d, such as %s of %s.",
                      self->changes->wrapped_count, counter_table[wrapped->id].name,
                      place_named(wrapped->device, wrapped->port).text);
    if (cleared)
        warnings_note(
            self->noticed,
            "Counters that were cleared count only since then: %d, such as %s of %s. Their ports are not compared with others.",
            self->changes->cleared_count, counter_table[cleared->id].name,
            place_named(cleared->device, cleared->port).text);
}

status changes_between(const snapshot *before, const snapshot *after, fabric_changes *changes, message *why)
{
    *changes = (fabric_changes){.at_nics = counts_unknown(),
                                .at_switches = counts_unknown(),
                                .queue = after->queue,
                                .busiest_queue = -1};
    comparison self = {changes, .noticed = after->noticed};
    TRY(pair_readings(&self, before, after, why));
    TRY(check_order(&self, why));
    take_devices(&self);
    changes->seconds = median_seconds(&self);
    note_falls(&self);
    if (self.noticed->memory->exhausted)
        return OUT_OF_MEMORY(why);
    port_change *ports = changes->ports.items;
    for (device_change *device = changes->devices.items; device < LIST_END(&changes->devices); device++) {
        device->ports = ports;
        ports += device->port_count;
        add_up(changes, device);
    }
    double most_bytes = greater(OTHER_QUEUE_BYTES, OTHER_QUEUE_TIMES * self.queue_bytes[changes->queue]);
    for (int q = 0; q < QUEUE_COUNT; q++)
        if (self.queue_bytes[q] > most_bytes) {
            most_bytes = self.queue_bytes[q];
            changes->busiest_queue = q;
        }
    return STATUS_OK;
}
