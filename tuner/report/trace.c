#include "tuner/report/trace.h"

#include "tuner/json/json.h"

#include <math.h>

typedef enum { COMPUTE, TRANSFERS, QUEUES, RATES, PAUSES, PROCESS_COUNT } process;

/* Operations that overlap go to different lanes, since a thread's slices must nest. */
enum { MAX_LANES = 256, THREADS_PER_PROCESS = 1000 };

typedef struct {
    FILE *stream;
    const fabric *net;
    int first_process;
    bool has_events, has_failed;
} writer;

/* Takes over `details`. */
static void put_event(writer *out, const char *phase, process owner, const char *name, json_t *details)
{
    json_t *event = json_pack("{ss si so}", "ph", phase, "pid", out->first_process + (int)owner, "name",
                              encode_text(name));
    put_members(&event, details);
    out->has_failed |= fputs(out->has_events ? ",\n" : "\n", out->stream) < 0 ||
                       json_dumpf(event, out->stream, JSON_COMPACT | JSON_REAL_PRECISION(SHOWN_DIGITS)) != 0;
    out->has_events = true;
    json_decref(event);
}

/* Perfetto takes a thread's number to be unique over all processes, and mixes up their names otherwise. */
static int thread_number(const writer *out, process owner, int thread)
{
    return (out->first_process + (int)owner) * THREADS_PER_PROCESS + thread;
}

static void name_thread(writer *out, process owner, int thread, const char *kind)
{
    message name;
    message_set(&name, "%s %d", kind, thread);
    put_event(out, "M", owner, "thread_name",
              json_pack("{si s{ss}}", "tid", thread_number(out, owner, thread), "args", "name", name.text));
}

/* Viewers keep whole nanoseconds. */
static sim_ps to_ns(sim_ps time_ps)
{
    return time_ps / 1000;
}

static void put_slice(writer *out, process owner, int thread, const char *name, const timeline_span *span,
                      json_t *arguments)
{
    put_event(out, "X", owner, name,
              json_pack("{si sf sf so}", "tid", thread_number(out, owner, thread), "ts",
                        (double)to_ns(span->from_ps) / 1e3, "dur",
                        (double)(to_ns(span->until_ps) - to_ns(span->from_ps)) / 1e3, "args", arguments));
}

static void put_operation(writer *out, int lane, const timeline_span *span)
{
    message name;
    message_set(&name, "%s", span->name);
    if (span->transfer_count == 0)
        message_append(&name, " on NVLink");
    else if (span->transfer_count == 1)
        message_append(&name, " %d -> %d", span->source, span->target);
    put_slice(out, TRANSFERS, lane, name.text, span,
              json_pack("{so si}", "bytes", encode_number(round(span->bytes)), "connections",
                        span->transfer_count));
}

/* Returns whether all had a place. */
static bool put_spans(writer *out, const sim_timeline *timeline)
{
    sim_ps free_from_ps[MAX_LANES] = {0};
    bool is_named[TIMELINE_MAX_WORKERS] = {0}, is_whole = !timeline->is_cut;
    int lane_count = 0;
    for (const timeline_span *span = timeline->spans.items; span < LIST_END(&timeline->spans); span++) {
        if (span->worker != TIMELINE_NO_WORKER) {
            if (!is_named[span->worker])
                name_thread(out, COMPUTE, span->worker, "worker or stage");
            is_named[span->worker] = true;
            put_slice(out, COMPUTE, span->worker, span->name, span, json_object());
            continue;
        }
        int lane = 0;
        while (lane < MAX_LANES && free_from_ps[lane] > span->from_ps)
            lane++;
        is_whole &= lane < MAX_LANES;
        if (lane == MAX_LANES)
            continue;
        if (lane == lane_count)
            name_thread(out, TRANSFERS, lane_count++, "lane");
        free_from_ps[lane] = span->until_ps;
        put_operation(out, lane, span);
    }
    return is_whole;
}

static void put_counter(writer *out, process owner, int port, sim_ps from_ps, const char *unit, double value)
{
    put_event(out, "C", owner, fabric_link_name(out->net, port).text,
              json_pack("{sf s{so}}", "ts", (double)to_ns(from_ps) / 1e3, "args", unit,
                        encode_number(round(100 * value) / 100)));
}

static void put_readings(writer *out, const sim_timeline *timeline)
{
    sim_ps from_ps = 0;
    for (const timeline_reading *reading = timeline->readings.items; reading < LIST_END(&timeline->readings);
         from_ps = reading++->until_ps)
        for (int s = 0; s < timeline->port_count; s++) {
            put_counter(out, QUEUES, timeline->ports[s], from_ps, "KB", reading->ports[s].queue_bytes / 1e3);
            put_counter(out, RATES, timeline->ports[s], from_ps, "Gb/s", reading->ports[s].offered_bps / 1e9);
            put_counter(out, PAUSES, timeline->ports[s], from_ps, "%", 100 * reading->ports[s].paused_share);
        }
}

static void put_part(writer *out, const trace_part *part, bool is_named)
{
    static const char *const titles[PROCESS_COUNT] = {"Compute", "Transfers", "Queues", "Offered rates",
                                                      "PFC pauses"};
    for (process each = 0; each < PROCESS_COUNT; each++) {
        message title;
        message_set(&title, "%s%s%s", is_named ? part->name : "", is_named ? ": " : "", titles[each]);
        put_event(out, "M", each, "process_name",
                  json_pack("{s{so}}", "args", "name", encode_text(title.text)));
    }
    if (!put_spans(out, &part->timeline))
        put_event(out, "i", TRANSFERS, "some spans are left out, to bound the file",
                  json_pack("{si si ss}", "tid", thread_number(out, TRANSFERS, 0), "ts", 0, "s", "p"));
    put_readings(out, &part->timeline);
}

status trace_write(FILE *stream, const fabric *net, const trace_part *parts, int part_count, message *why)
{
    writer out = {.stream = stream, .net = net};
    out.has_failed = fputs(TIMELINE_MARK ",\"displayTimeUnit\":\"ms\",\"traceEvents\":[", stream) < 0;
    for (int p = 0; p < part_count; p++) {
        out.first_process = 1 + p * PROCESS_COUNT;
        put_part(&out, &parts[p], part_count > 1);
    }
    return fputs("\n]}\n", stream) < 0 || out.has_failed ? FAIL(STATUS_FAILED, why, "cannot write the trace")
                                                         : STATUS_OK;
}
