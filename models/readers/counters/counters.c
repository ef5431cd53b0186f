/* A snapshot's readings: their values, and one for each counter. */
#include "models/readers/counters/counters.h"

#include "models/parsing/names.h"
#include "models/readers/counters/counter_owners.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { USUAL_QUEUE = 3 };

status counters_read(const text_file *file, const char *name, snapshot *taken, message *why)
{
    if (strnlen(file->text, (size_t)COUNTERS_LIMIT_BYTES + 1) > COUNTERS_LIMIT_BYTES)
        return BAD_INPUT(why, "%s is over the limit of %d MiB for a file of counters", file->path,
                         COUNTERS_LIMIT_BYTES >> 20);
    text_file own = *file;
    own.path = arena_copy_text(taken->noticed->memory, file->path, strlen(file->path));
    return own.path ? counters_split(&own, name, taken, why) : OUT_OF_MEMORY(why);
}

/* ---- As a kind of file ---- */

static bool recognises(const text_file *file)
{
    const bool is_exported = text_has_near_start(file, KEYS("# TYPE "));
    return (is_exported && (strstr(file->text, "node_infiniband_") || strstr(file->text, "node_ethtool_") ||
                            strstr(file->text, "rdma_np_"))) ||
           text_has_near_start(
               file, KEYS("NIC statistics:", "hw_counters", "np_cnp_sent", "rp_cnp_handled",
                          "np_cnp_packets_sent", "_prio3_", " PFC3 ", "\"PFC3\"", "Counter/pkts",
                          "EcnMarked/pkts", "RX_OK", "\"totalpacket\"", "\"ecnmarkedpacket\"", "rx-pfc-stats",
                          "rx-pause-frames", "tx-uc-buffer-discards", "RxPfc", "OutOctets", "OutDiscards",
                          "\"outOctets\"", "\"rxFrames\"", "\"intfQueueCounters\"", "\"egressQueueCounters\"",
                          "\"transmit-pkts\"", "\"pause-frames-rx\""));
}

static status describe(const text_file *file, reading *found, message *why)
{
    snapshot taken = {&found->noticed, .queue = found->hints.has_queue ? found->hints.queue : USUAL_QUEUE};
    TRY(counters_read(file, "", &taken, why));
    TRY(counters_settle(&taken, why));
    double totals[COUNTER_COUNT] = {0}, device_count = 0, port_count = 0;
    bool is_there[COUNTER_COUNT] = {false};
    const counter_reading *last = NULL;
    for (const counter_reading *each = taken.readings.items; each < LIST_END(&taken.readings); each++) {
        if (each->id >= COUNTER_COUNT || (each->queue != ANY_QUEUE && each->queue != taken.queue))
            continue;
        const bool is_new_device = !last || strcmp(last->device, each->device) != 0;
        device_count += is_new_device;
        port_count += is_new_device || strcmp(last->port, each->port) != 0;
        totals[each->id] += (double)each->value;
        is_there[each->id] = true;
        last = each;
    }
    if (!last)
        return BAD_INPUT(why, "%s has no counter of RoCE traffic on queue %d", file->path, taken.queue);
    reading_number(found, "devices", UNIT_COUNT, device_count);
    reading_number(found, "ports", UNIT_COUNT, port_count);
    reading_number(found, "queue", UNIT_COUNT, taken.queue);
    for (int id = 0; id < COUNTER_COUNT; id++)
        if (is_there[id])
            reading_number(found, counter_table[id].name,
                           id == COUNTER_PAUSED_US || id == COUNTER_PAUSING_US ? UNIT_TIME : UNIT_COUNT,
                           totals[id]);
    return STATUS_OK;
}

const file_format counters_format = {"counters", "a snapshot of counters", ROLE_COUNTERS, recognises,
                                     describe};
