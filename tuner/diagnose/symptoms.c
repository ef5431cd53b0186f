/* No threshold for an acceptable rate of marks or pauses is published, so these are our own. A comparison
 * with NaN is false, which keeps a counter that is absent from passing for zero. */
#include "tuner/diagnose/symptoms.h"

/* Fewer events than this say nothing, since snapshots of several devices are never of one moment. */
static const double LEAST_EVENTS = 100, LEAST_RETRANSMISSIONS = 10, LEAST_BUSY_BYTES = 1e8,
                    LEAST_COMPARED_BYTES = 1e9;

/* One count is next to nothing beside another under this share of it. */
static const double TRACE_SHARE = 0.01;

/* A pause lasts some microseconds, so at 400 Gb/s the rates of frames mean about as much as the share. */
static const double HEAVY_PAUSED_SHARE = 0.01, HEAVY_FRAMES_PER_BYTE = 1e-7, HEAVY_FRAMES_PER_S = 1000,
                    HEAVY_FRAMES = 1000;

static const double HEAVY_MARKED_SHARE = 0.01, HEAVY_MARKS_PER_S = 1e5;
static const double PORT_LOSS_SHARE = 1e-6, HOST_MARKED_SHARE = 1e-4;
static const double UNEVEN_TIMES_MEAN = 1.25;

/* A NIC is slow under the first share of the median, if so many of the busy ones are this near to it. */
static const double SLOW_SHARE = 0.7, ALIKE_PART = 0.75, ALIKE_WITHIN = 0.15;
enum { LEAST_PEERS = 4 };

static void add_sighting(symptom *found, sighting seen)
{
    int rank = found->place_count < NAMED_PLACES ? found->place_count : NAMED_PLACES;
    found->place_count++;
    for (; rank > 0 && seen.value > found->worst[rank - 1].value; rank--)
        if (rank < NAMED_PLACES)
            found->worst[rank] = found->worst[rank - 1];
    if (rank < NAMED_PLACES)
        found->worst[rank] = seen;
}

static void see_at_port(assessment *found, symptom_kind kind, const port_change *port, double value)
{
    add_sighting(&found->symptoms[kind],
                 (sighting){place_of(port->device, port->name), port->peer_name, value, NAN});
}

static void see_at(assessment *found, symptom_kind kind, const char *place, double value)
{
    sighting seen = {.value = value, .paused_share = NAN};
    text_format(seen.place.text, sizeof seen.place.text, "%s", place);
    add_sighting(&found->symptoms[kind], seen);
}

static bool has(const assessment *found, symptom_kind kind)
{
    return found->symptoms[kind].place_count > 0;
}

/* Whether there are many of the first, and next to none of the second. */
static bool goes_unmatched(double many, double few)
{
    return many >= LEAST_EVENTS && few <= TRACE_SHARE * many;
}

/* ---- Loss ---- */

/* A NIC's two counters of drops may count the same packets. */
static double lossless_drops(const counts *counted)
{
    const double *of = counted->of;
    return known_sum(fmax(of[COUNTER_INGRESS_DROPS], of[COUNTER_HOST_DROPS]),
                     fmax(of[COUNTER_EGRESS_DROPS], of[COUNTER_WRED_DROPS]));
}

static double retransmissions(const counts *counted)
{
    const double *of = counted->of;
    return known_sum(known_sum(of[COUNTER_OUT_OF_SEQUENCE], of[COUNTER_SEQUENCE_ERRORS]),
                     of[COUNTER_ACK_TIMEOUTS]);
}

static void check_loss(const port_change *port, assessment *found)
{
    const double *of = port->counted.of;
    const double least_count = fmax(LEAST_EVENTS, PORT_LOSS_SHARE * counts_sent_packets(&port->counted));
    if (lossless_drops(&port->counted) > 0)
        see_at_port(found, SYMPTOM_DROPS, port, lossless_drops(&port->counted));
    if (isnan(of[COUNTER_EGRESS_DROPS]) && of[COUNTER_PORT_DROPS] >= least_count)
        see_at_port(found, SYMPTOM_PORT_DROPS, port, of[COUNTER_PORT_DROPS]);
    if (of[COUNTER_LINK_ERRORS] >= LEAST_EVENTS)
        see_at_port(found, SYMPTOM_LINK_ERRORS, port, of[COUNTER_LINK_ERRORS]);
    if (retransmissions(&port->counted) >= LEAST_RETRANSMISSIONS)
        see_at_port(found, SYMPTOM_RETRANSMISSIONS, port, retransmissions(&port->counted));
}

/* ---- From mark to CNP to sender ---- */

/* One CNP may answer thousands of marks, so only their absence counts. */
static void check_nic_signals(const port_change *port, assessment *found)
{
    const double *of = port->counted.of;
    if (of[COUNTER_MARKED_ARRIVALS] >= LEAST_EVENTS && of[COUNTER_CNPS_SENT] == 0)
        see_at_port(found, SYMPTOM_MARKS_WITHOUT_CNPS, port, of[COUNTER_MARKED_ARRIVALS]);
    if (goes_unmatched(of[COUNTER_CNPS_SENT], of[COUNTER_MARKED_ARRIVALS]) && !port->was_cleared)
        see_at_port(found, SYMPTOM_CNPS_WITHOUT_MARKS, port, of[COUNTER_CNPS_SENT]);
    if (of[COUNTER_CNPS_IGNORED] >= fmax(LEAST_EVENTS, TRACE_SHARE * of[COUNTER_CNPS_HANDLED]))
        see_at_port(found, SYMPTOM_CNPS_IGNORED, port, of[COUNTER_CNPS_IGNORED]);
}

/* These set one end against the other, and so take the snapshots to hold both. */
static void check_whole_loop(const fabric_changes *changes, assessment *found)
{
    const double *nics = changes->at_nics.of, marks = changes->at_switches.of[COUNTER_MARKED_PACKETS];
    const double heard = known_sum(nics[COUNTER_CNPS_HANDLED], nics[COUNTER_CNPS_IGNORED]);
    const double cnps = fmax(nics[COUNTER_CNPS_SENT], heard);
    if (!has(found, SYMPTOM_MARKS_WITHOUT_CNPS) && marks >= LEAST_EVENTS && cnps == 0)
        see_at(found, SYMPTOM_MARKS_WITHOUT_CNPS, "all switches", marks);
    if (!has(found, SYMPTOM_CNPS_WITHOUT_MARKS) && goes_unmatched(cnps, marks) &&
        !(nics[COUNTER_MARKED_ARRIVALS] > TRACE_SHARE * cnps))
        see_at(found, SYMPTOM_CNPS_WITHOUT_MARKS, "all NICs", cnps);
    if (changes->host_count > 1 && !isnan(nics[COUNTER_CNPS_HANDLED]) &&
        goes_unmatched(nics[COUNTER_CNPS_SENT], heard))
        see_at(found, SYMPTOM_CNPS_LOST, "all NICs", nics[COUNTER_CNPS_SENT]);
}

/* A host counts marks on its RDMA devices and traffic on its Ethernet ports, so it is judged as a whole. */
static void check_marking(const counts *counted, double seconds, place_name place, assessment *found)
{
    const double marks = known_sum(counted->of[COUNTER_MARKED_PACKETS], counted->of[COUNTER_MARKED_ARRIVALS]);
    const double packets =
        fmax(counts_sent_packets(counted), counted->of[COUNTER_RECEIVED_BYTES] / ASSUMED_PACKET_BYTES);
    if (marks >= LEAST_EVENTS &&
        (isnan(packets) ? marks >= HEAVY_MARKS_PER_S * seconds : marks >= HEAVY_MARKED_SHARE * packets))
        see_at(found, SYMPTOM_HEAVY_MARKING, place.text, marks);
}

/* ---- Pause ---- */

typedef enum { IS_PAUSED, PAUSES_PEER } pause_way;

static double pause_frames(const port_change *port, pause_way way)
{
    return port->counted.of[way == IS_PAUSED ? COUNTER_PAUSES_RECEIVED : COUNTER_PAUSES_SENT];
}

/* A share well over 1 means a duration in some other unit. One of 0 beside frames means that none is kept. */
static double paused_share(const port_change *port, pause_way way)
{
    const double share = port->counted.of[way == IS_PAUSED ? COUNTER_PAUSED_US : COUNTER_PAUSING_US] / 1e6 /
                         port->device->seconds;
    return share > 0 && share < 1.5 ? lesser(share, 1) : NAN;
}

static bool is_pause_heavy(const port_change *port, pause_way way)
{
    const double frames = pause_frames(port, way), seconds = port->device->seconds;
    const double bytes = fmax(counts_sent_bytes(&port->counted), port->counted.of[COUNTER_RECEIVED_BYTES]);
    if (!isnan(paused_share(port, way)))
        return paused_share(port, way) >= HEAVY_PAUSED_SHARE;
    if (!isnan(bytes))
        return frames >= greater(LEAST_EVENTS, HEAVY_FRAMES_PER_BYTE * bytes);
    return frames >= (isnan(seconds) ? HEAVY_FRAMES : greater(LEAST_EVENTS, HEAVY_FRAMES_PER_S * seconds));
}

static void see_pause(assessment *found, symptom_kind kind, const port_change *port, pause_way way)
{
    add_sighting(&found->symptoms[kind],
                 (sighting){place_of(port->device, port->name), port->peer_name,
                            fmax(pause_frames(port, way), 0), paused_share(port, way)});
}

/* A switch pauses because of its own queues, which should have marked first. Where its own count is not at
 * hand, any mark or CNP will do. */
static double marks_behind_pause(const fabric_changes *changes, const port_change *port, pause_way way)
{
    const double *own = port->device->counted.of, *nics = changes->at_nics.of;
    const double at_nics =
        fmax(nics[COUNTER_MARKED_ARRIVALS], fmax(nics[COUNTER_CNPS_SENT], nics[COUNTER_CNPS_HANDLED]));
    const double anywhere = fmax(changes->at_switches.of[COUNTER_MARKED_PACKETS], at_nics);
    return way == IS_PAUSED || isnan(own[COUNTER_MARKED_PACKETS]) ? anywhere : own[COUNTER_MARKED_PACKETS];
}

static bool is_only_paused_port(const port_change *port)
{
    const device_change *device = port->device;
    for (const port_change *other = device->ports; other < device->ports + device->port_count; other++)
        if (other != port && is_pause_heavy(other, IS_PAUSED))
            return false;
    return cabling_role_by_name(device->name) != DEVICE_UPPER_SWITCH;
}

/* Without cabling, one paused port of a leaf is taken to face a host if no switch of the snapshot can have
 * sent that pause, unless the hosts' own counters deny it. */
static bool is_paused_by_host(const fabric_changes *changes, const port_change *port,
                              double most_sent_by_others)
{
    if (port->peer != PEER_UNKNOWN)
        return port->peer == PEER_HOST;
    const double frames = pause_frames(port, IS_PAUSED);
    return !isnan(pause_frames(port, PAUSES_PEER)) && frames > 2 * most_sent_by_others &&
           is_only_paused_port(port) &&
           !(changes->host_count > 1 && changes->at_nics.of[COUNTER_PAUSES_SENT] < frames / 2);
}

/* The switch port that sent the most frames, on any device but one; or NULL. */
static const port_change *most_pausing(const fabric_changes *changes, const device_change *except)
{
    const port_change *most = NULL;
    for (const port_change *port = changes->ports.items; port < LIST_END(&changes->ports); port++)
        if (!port->is_nic && port->device != except &&
            pause_frames(port, PAUSES_PEER) > (most ? pause_frames(most, PAUSES_PEER) : 0))
            most = port;
    return most;
}

static void see_switch_pause(const fabric_changes *changes, const port_change *port, pause_way way,
                             assessment *found)
{
    const bool lacks_marks =
        marks_behind_pause(changes, port, way) < fmax(LEAST_EVENTS, TRACE_SHARE * pause_frames(port, way));
    see_pause(found, lacks_marks ? SYMPTOM_PAUSE_WITHOUT_MARKS : SYMPTOM_PAUSE, port, way);
}

/* Pause between switches is named at its sender, if that may be in the snapshots. */
static void check_pause(const fabric_changes *changes, assessment *found)
{
    const port_change *most = most_pausing(changes, NULL),
                      *next = most ? most_pausing(changes, most->device) : NULL;
    for (const port_change *port = changes->ports.items; port < LIST_END(&changes->ports); port++) {
        if (is_pause_heavy(port, PAUSES_PEER) && port->is_nic)
            see_pause(found, SYMPTOM_PAUSING_HOST, port, PAUSES_PEER);
        else if (is_pause_heavy(port, PAUSES_PEER))
            see_switch_pause(changes, port, PAUSES_PEER, found);
        if (!is_pause_heavy(port, IS_PAUSED))
            continue;
        const port_change *rival = most && most->device == port->device ? next : most;
        const double rival_frames = rival ? pause_frames(rival, PAUSES_PEER) : 0;
        if (!port->is_nic && is_paused_by_host(changes, port, rival_frames))
            see_pause(found, SYMPTOM_PAUSING_HOST, port, IS_PAUSED);
        else if (port->is_nic || !rival || !is_pause_heavy(rival, PAUSES_PEER))
            see_switch_pause(changes, port, IS_PAUSED, found);
    }
}

/* ---- Loads ---- */

static double comparable_bytes(const port_change *port)
{
    const double bytes = counts_sent_bytes(&port->counted);
    return port->was_cleared ? NAN : bytes;
}

/* Returns whether it could be judged. Speeds count only if all are known. */
static bool check_uplinks(const device_change *device, assessment *found)
{
    const port_change *busiest = NULL, *end = device->ports + device->port_count;
    bool has_speeds = true;
    double bytes = 0, capacity = 0, most_load = 0;
    int count = 0;
    for (const port_change *port = device->ports; port < end; port++)
        has_speeds &= port->peer != PEER_ABOVE || port->speed_bps > 0;
    for (const port_change *port = device->ports; port < end; port++) {
        const double own_bytes = comparable_bytes(port), speed = has_speeds ? port->speed_bps : 1;
        if (port->peer != PEER_ABOVE || isnan(own_bytes))
            continue;
        count++;
        bytes += own_bytes;
        capacity += speed;
        busiest = own_bytes / speed > most_load ? port : busiest;
        most_load = greater(most_load, own_bytes / speed);
    }
    if (count > 1 && busiest && bytes >= LEAST_COMPARED_BYTES &&
        most_load >= UNEVEN_TIMES_MEAN * bytes / capacity)
        see_at_port(found, SYMPTOM_UNEVEN_UPLINKS, busiest, most_load * capacity / bytes);
    return count > 0;
}

/* Devices are read one after another, so each has its own interval. */
static double host_rate(const port_change *port)
{
    const double bytes = port->is_nic ? comparable_bytes(port) : NAN;
    return bytes >= LEAST_COMPARED_BYTES ? bytes / (isnan(port->device->seconds) ? 1 : port->device->seconds)
                                         : NAN;
}

/* Returns whether there are enough busy NICs to judge. One that sends next to nothing is not in the job. */
static bool check_hosts(const fabric_changes *changes, double *rates, assessment *found)
{
    int count = 0, alike_count = 0;
    for (const port_change *port = changes->ports.items; port < LIST_END(&changes->ports); port++)
        if (host_rate(port) > 0)
            rates[count++] = host_rate(port);
    sort_numbers(rates, count);
    const double median = count >= LEAST_PEERS ? rates[count / 2] : NAN;
    for (int i = 0; i < count; i++)
        alike_count += fabs(rates[i] - median) <= ALIKE_WITHIN * median;
    for (const port_change *port = changes->ports.items; port < LIST_END(&changes->ports); port++) {
        const double share = host_rate(port) / median;
        if (alike_count >= ALIKE_PART * count && share > TRACE_SHARE && share < SLOW_SHARE)
            see_at_port(found, SYMPTOM_SLOW_HOST, port, 1 - share);
    }
    return count >= LEAST_PEERS;
}

static void check_host_marks(const port_change *port, assessment *found)
{
    const double packets = port->counted.of[COUNTER_RECEIVED_BYTES] / ASSUMED_PACKET_BYTES;
    if (port->counted.of[COUNTER_HOST_MARKS] >= fmax(LEAST_EVENTS, HOST_MARKED_SHARE * packets))
        see_at_port(found, SYMPTOM_HOST_MARKS, port, port->counted.of[COUNTER_HOST_MARKS]);
}

/* ---- The verdict ---- */

static void find_gaps(const fabric_changes *changes, bool *has_gap)
{
    const counts *nics = &changes->at_nics, *switches = &changes->at_switches;
    has_gap[GAP_DROPS] = isnan(lossless_drops(switches));
    has_gap[GAP_MARKS] =
        isnan(switches->of[COUNTER_MARKED_PACKETS]) && isnan(nics->of[COUNTER_MARKED_ARRIVALS]);
    has_gap[GAP_CNPS] = isnan(nics->of[COUNTER_CNPS_SENT]) && isnan(nics->of[COUNTER_CNPS_HANDLED]);
    has_gap[GAP_PAUSE] =
        isnan(known_sum(known_sum(nics->of[COUNTER_PAUSES_RECEIVED], nics->of[COUNTER_PAUSED_US]),
                        switches->of[COUNTER_PAUSES_SENT]));
    has_gap[GAP_TRAFFIC] = isnan(known_sum(counts_sent_bytes(nics), counts_sent_bytes(switches)));
    has_gap[GAP_TIME] = isnan(changes->seconds);
}

static health verdict_on(const fabric_changes *changes, const assessment *found)
{
    for (symptom_kind kind = 0; kind < SYMPTOM_COUNT; kind++)
        if (has(found, kind))
            return tuning_helps_with(kind) ? HEALTH_TUNABLE : HEALTH_FAULTY;
    const double bytes =
        fmax(fmax(counts_sent_bytes(&changes->at_nics), changes->at_nics.of[COUNTER_RECEIVED_BYTES]),
             counts_sent_bytes(&changes->at_switches));
    if (bytes < LEAST_BUSY_BYTES || changes->busiest_queue >= 0)
        return HEALTH_IDLE;
    const bool has_moved = changes->risen_count + changes->wrapped_count + changes->cleared_count > 0;
    if (!has_moved)
        return HEALTH_IDLE;
    return found->has_gap[GAP_MARKS] && found->has_gap[GAP_CNPS] && found->has_gap[GAP_PAUSE] ? HEALTH_UNKNOWN
                                                                                              : HEALTH_GOOD;
}

status symptoms_assess(const fabric_changes *changes, arena *memory, assessment *found, message *why)
{
    double *rates = ARENA_NEW(memory, double, changes->ports.count);
    if (!rates)
        return OUT_OF_MEMORY(why);
    *found = (assessment){.has_gap[GAP_UPLINKS] = true};
    for (const port_change *port = changes->ports.items; port < LIST_END(&changes->ports); port++) {
        check_loss(port, found);
        check_nic_signals(port, found);
        check_host_marks(port, found);
        if (!port->is_nic)
            check_marking(&port->counted, port->device->seconds, place_of(port->device, port->name), found);
    }
    const bool switches_show_marking = has(found, SYMPTOM_HEAVY_MARKING);
    for (const device_change *device = changes->devices.items; device < LIST_END(&changes->devices);
         device++) {
        if (device->is_host && !switches_show_marking)
            check_marking(&device->counted, device->seconds, place_of(device, ""), found);
        found->has_gap[GAP_UPLINKS] &= !check_uplinks(device, found);
    }
    check_whole_loop(changes, found);
    check_pause(changes, found);
    found->has_gap[GAP_HOSTS] = !check_hosts(changes, rates, found);
    find_gaps(changes, found->has_gap);
    found->verdict = verdict_on(changes, found);
    for (symptom_kind kind = 0; kind < SYMPTOM_COUNT; kind++)
        found->tuning_can_help |= has(found, kind) && tuning_helps_with(kind);
    return STATUS_OK;
}
