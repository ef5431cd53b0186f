/* A PyTorch profiler trace's step of median length becomes the script. A collective blocks if no other kernel
 * begins while it runs, and its time is then taken out of the step's. The others run in the background until
 * the optimiser's step. All the rest of the time counts as compute. */
#include "models/formats/trace_events.h"

#include "models/readers/json_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool recognises(const text_file *file)
{
    return json_file_recognises(file) && strstr(file->text, "\"traceEvents\"");
}

/* Both begin with their span. */
static int compare_starts(const void *a, const void *b)
{
    const double first = ((const trace_span *)a)->start_us, second = ((const trace_span *)b)->start_us;
    return (first > second) - (first < second);
}

static void sort_events(trace_events *events)
{
    if (events->steps.items)
        qsort(events->steps.items, (size_t)events->steps.count, sizeof *events->steps.items, compare_starts);
    if (events->collectives.items)
        qsort(events->collectives.items, (size_t)events->collectives.count, sizeof *events->collectives.items,
              compare_starts);
    sort_numbers(events->kernels_us.items, events->kernels_us.count);
    sort_numbers(events->optimisers_us.items, events->optimisers_us.count);
}

/* The first of the sorted times that is after `after_us`, or infinity. */
static double next_after(const double *times_us, int count, double after_us)
{
    int low = 0;
    for (int high = count; low < high;) {
        const int middle = low + (high - low) / 2;
        if (times_us[middle] > after_us)
            high = middle;
        else
            low = middle + 1;
    }
    return low < count ? times_us[low] : INFINITY;
}

typedef struct {
    const trace_events *events;
    arena *memory;
    script *listed;
    double reached_us; /* in the trace */
    int posted_count, awaited_count;
} writer;

static void add_step(writer *out, double until_us, script_step step)
{
    step.awaited_count = out->awaited_count;
    step.compute_s = greater(until_us - out->reached_us, 0) / 1e6;
    out->reached_us = greater(out->reached_us, until_us);
    out->posted_count += step.is_in_background;
    (void)LIST_PUSH(out->memory, &out->listed->steps, step);
}

static void compute_until(writer *out, double until_us, script_step then)
{
    const double optimiser_us =
        next_after(out->events->optimisers_us.items, out->events->optimisers_us.count, out->reached_us);
    if (optimiser_us <= until_us) {
        add_step(out, optimiser_us, (script_step){0});
        out->awaited_count = out->posted_count;
    }
    add_step(out, until_us, then);
}

/* A group of all the ranks stays one of all, however many the scenario has. */
static void add_collective(writer *out, const trace_collective *each)
{
    const trace_events *events = out->events;
    const double end_us = each->span.start_us + each->span.duration_us;
    const bool is_blocking =
        next_after(events->kernels_us.items, events->kernels_us.count, each->span.start_us) >= end_us;
    const bool is_of_all = each->size == events->world_size;
    const int size = is_of_all ? out->listed->gpus : each->size;
    if (each->bytes == 0 || size < 2)
        return;
    compute_until(out, each->span.start_us,
                  (script_step){.kind = each->kind,
                                .bytes = each->bytes,
                                .stride = is_of_all ? 1 : each->stride,
                                .size = size,
                                .is_in_background = !is_blocking});
    out->reached_us = is_blocking ? greater(out->reached_us, end_us) : out->reached_us;
}

static bool is_during(const trace_collective *each, trace_span step)
{
    return each->span.start_us >= step.start_us && each->span.start_us < step.start_us + step.duration_us;
}

static status choose_step(const trace_events *events, reading *found, trace_span *chosen, message *why)
{
    const int count = events->steps.count;
    double *durations_us = ARENA_NEW(found->noticed.memory, double, 2 * count),
           *sorted_us = durations_us + count;
    if (!durations_us)
        return OUT_OF_MEMORY(why);
    for (int s = 0; s < count; s++)
        sorted_us[s] = durations_us[s] = events->steps.items[s].duration_us;
    sort_numbers(sorted_us, count);
    *chosen = (trace_span){0};
    for (int s = 0; s < count; s++)
        *chosen = durations_us[s] == sorted_us[count / 2] ? events->steps.items[s] : *chosen;
    reading_number(found, "steps", UNIT_COUNT, count);
    reading_series(found, "step_times_us", UNIT_TIME, durations_us, count);
    return STATUS_OK;
}

static void sum_up(const text_file *file, const trace_events *events, trace_span step, reading *found)
{
    double bytes = 0, reduced_bytes = 0;
    int used_count = 0, ignored_count = 0;
    for (const trace_collective *each = events->collectives.items; each < LIST_END(&events->collectives);
         each++)
        if (is_during(each, step)) {
            ++*(each->bytes > 0 ? &used_count : &ignored_count);
            bytes += each->bytes;
            reduced_bytes += each->kind == ALL_REDUCE ? each->bytes : 0;
        }
    if (events->collectives.count == 0)
        message_set(&found->obstacle, "it has no NCCL kernels, so it says nothing about the fabric");
    else if (events->with_metadata == 0)
        message_set(
            &found->obstacle,
            "its %d NCCL kernels lack the metadata that gives their sizes and groups; profile again with a newer PyTorch, and record_shapes=True",
            events->collectives.count);
    else if (events->steps.count == 0 || used_count == 0 || events->world_size < 0)
        message_set(
            &found->obstacle, "%s",
            events->world_size < 0
                ? "it lacks distributedInfo.world_size"
                : "it has no ProfilerStep with a collective; call the profiler's step() in each iteration");
    if (*found->obstacle.text)
        return;
    reading_number(found, "collectives_per_step", UNIT_COUNT, used_count);
    reading_number(found, "collective_bytes", UNIT_BYTES, bytes);
    reading_number(found, "all_reduce_bytes", UNIT_BYTES, reduced_bytes);
    if (ignored_count > 0)
        warnings_note(
            &found->noticed,
            "%s: %d NCCL kernels of the step are sends, receives or lack metadata; their time counts as compute",
            file->path, ignored_count);
}

status profiler_trace_read(const text_file *file, const script_frame *frame, reading *found, script *listed,
                           message *why)
{
    trace_events events;
    trace_span step;
    TRY(trace_events_scan(file, found->noticed.memory, &events, why));
    sort_events(&events);
    if (events.world_size > 0) {
        reading_number(found, "rank", UNIT_COUNT, events.rank);
        reading_number(found, "gpus", UNIT_COUNT, events.world_size);
    }
    reading_number(found, "events", UNIT_COUNT, events.event_count);
    reading_number(found, "nccl_kernels", UNIT_COUNT, events.collectives.count);
    reading_number(found, "with_metadata", UNIT_COUNT, events.with_metadata);
    TRY(choose_step(&events, found, &step, why));
    sum_up(file, &events, step, found);
    if (!frame || *found->obstacle.text)
        return STATUS_OK;

    *listed = (script){.gpus = frame->gpus ? frame->gpus : (int)events.world_size};
    writer out = {
        .events = &events, .memory = found->noticed.memory, .listed = listed, .reached_us = step.start_us};
    for (int c = 0; c < events.collectives.count; c++)
        if (is_during(&events.collectives.items[c], step))
            add_collective(&out, &events.collectives.items[c]);
    compute_until(&out, step.start_us + step.duration_us, (script_step){0});
    return out.memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

static status describe(const text_file *file, reading *found, message *why)
{
    return profiler_trace_read(file, NULL, found, NULL, why);
}

const file_format profiler_trace_format = {"pytorch-trace", "a PyTorch profiler trace", ROLE_SCRIPT,
                                           recognises, describe};
