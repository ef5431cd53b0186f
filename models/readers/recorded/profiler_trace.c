#include "models/readers/recorded/profiler_trace.h"

#include "models/parsing/json_file.h"
#include "models/readers/recorded/trace_events.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A shorter lull in the other kernels may just be the processor falling behind. */
static const double LEAST_WAIT_US = 500;

static bool recognises(const text_file *file)
{
    return json_file_recognises(file) && strstr(file->text, "\"traceEvents\"");
}

/* Every kind of event begins with its span. */
static int compare_starts(const void *a, const void *b)
{
    const double first = ((const trace_span *)a)->start_us, second = ((const trace_span *)b)->start_us;
    return (first > second) - (first < second);
}

static void sort_spans(void *items, int count, size_t size)
{
    if (items)
        qsort(items, (size_t)count, size, compare_starts);
}

#define SORT_SPANS(list) sort_spans((list).items, (list).count, sizeof *(list).items)

static double end_of(trace_span span)
{
    return span.start_us + span.duration_us;
}

/* Also draws each kernel out to the end of any that began before it. */
static void sort_events(trace_events *events)
{
    for (trace_side side = 0; side < SIDE_COUNT; side++) {
        SORT_SPANS(events->steps[side]);
        SORT_SPANS(events->optimisers[side]);
    }
    SORT_SPANS(events->collectives);
    SORT_SPANS(events->kernels);
    trace_span *kernels = events->kernels.items;
    for (int k = 1; k < events->kernels.count; k++)
        kernels[k].duration_us =
            greater(kernels[k].duration_us, end_of(kernels[k - 1]) - kernels[k].start_us);
}

static int count_begun_before(const trace_span *sorted, int count, double time_us)
{
    int low = 0;
    for (int high = count; low < high;) {
        const int middle = low + (high - low) / 2;
        if (sorted[middle].start_us >= time_us)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

typedef struct {
    const trace_events *events;
    arena *memory;
    script *listed;
    double reached_us, step_end_us; /* in the trace */
    int posted_count, awaited_count;
    trace_span wait; /* the next one, for the first `wait_count` of those posted */
    int wait_count;
    bool has_grown;
} writer;

static void add_step(writer *out, double until_us, script_step step)
{
    step.awaited_count = out->awaited_count;
    step.compute_s = greater(until_us - out->reached_us, 0) / 1e6;
    out->reached_us = greater(out->reached_us, until_us);
    out->posted_count += step.is_in_background;
    (void)LIST_PUSH(out->memory, &out->listed->steps, step);
}

static void pass_optimiser(writer *out, double until_us)
{
    const trace_side side = out->events->optimisers[ON_GPU].count > 0 ? ON_GPU : ON_CPU;
    const trace_span *optimisers = out->events->optimisers[side].items;
    const int count = out->events->optimisers[side].count,
              next = count_begun_before(optimisers, count, out->reached_us);
    if (next < count && optimisers[next].start_us < until_us) {
        add_step(out, optimisers[next].start_us, (script_step){0});
        out->awaited_count = out->posted_count;
    }
}

static void compute_until(writer *out, double until_us, script_step then)
{
    if (out->wait_count > 0 && out->wait.start_us <= until_us) {
        pass_optimiser(out, out->wait.start_us);
        add_step(out, out->wait.start_us, (script_step){0});
        out->awaited_count = (int)greater(out->awaited_count, out->wait_count);
        out->reached_us = greater(out->reached_us, end_of(out->wait));
        out->wait_count = 0;
    }
    pass_optimiser(out, until_us);
    add_step(out, until_us, then);
}

/* A group that spans all the ranks, as a data-parallel one does, grows and shrinks with the job. */
static int group_size(writer *out, const trace_collective *each)
{
    const bool spans_all = (double)each->stride * each->size == out->events->world_size;
    out->has_grown |= spans_all;
    return spans_all ? out->listed->gpus / each->stride : each->size;
}

static void add_collective(writer *out, const trace_collective *each)
{
    const trace_span *kernels = out->events->kernels.items;
    const double end_us = lesser(end_of(each->span), out->step_end_us);
    const int earlier_count = count_begun_before(kernels, out->events->kernels.count, end_us);
    const double idle_from_us = earlier_count > 0 ? end_of(kernels[earlier_count - 1]) : 0;
    const bool is_blocking = idle_from_us <= each->span.start_us;
    const int size = each->bytes > 0 ? group_size(out, each) : 0;
    if (size < 2)
        return;
    compute_until(out, each->span.start_us,
                  (script_step){.kind = each->kind,
                                .bytes = each->bytes,
                                .stride = each->stride,
                                .size = size,
                                .is_in_background = !is_blocking});
    if (is_blocking) {
        out->reached_us = greater(out->reached_us, end_us);
    } else if (end_us - idle_from_us >= lesser(LEAST_WAIT_US, each->span.duration_us / 2)) {
        out->wait = (trace_span){idle_from_us, end_us - idle_from_us};
        out->wait_count = out->posted_count;
    }
}

static bool is_during(const trace_collective *each, trace_span step)
{
    return each->span.start_us >= step.start_us && each->span.start_us < end_of(step);
}

/* When the GPU began the step, or NaN. */
static double start_on_gpu_us(const trace_events *events, double number)
{
    for (const trace_step *step = events->steps[ON_GPU].items; step < LIST_END(&events->steps[ON_GPU]);
         step++)
        if (step->number == number)
            return step->span.start_us;
    return NAN;
}

static trace_span span_on_gpu(const trace_events *events, const trace_step *step)
{
    const double start_us = start_on_gpu_us(events, step->number),
                 next_us = start_on_gpu_us(events, step->number + 1);
    if (isnan(start_us))
        return step->span;
    return (trace_span){start_us, next_us > start_us ? next_us - start_us : step->span.duration_us};
}

static status choose_step(const trace_events *events, reading *found, trace_span *chosen, message *why)
{
    const trace_step *steps = events->steps[ON_CPU].items, *median = NULL;
    const int count = events->steps[ON_CPU].count;
    double *durations_us = ARENA_NEW(found->noticed.memory, double, 2 * count),
           *sorted_us = durations_us + count;
    if (!durations_us)
        return OUT_OF_MEMORY(why);
    for (int s = 0; s < count; s++)
        sorted_us[s] = durations_us[s] = steps[s].span.duration_us;
    sort_numbers(sorted_us, count);
    for (int s = 0; s < count; s++)
        median = durations_us[s] == sorted_us[count / 2] ? &steps[s] : median;
    *chosen = median ? span_on_gpu(events, median) : (trace_span){0};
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
    else if (events->steps[ON_CPU].count == 0 || used_count == 0 || events->world_size < 0)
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
    writer out = {.events = &events,
                  .memory = found->noticed.memory,
                  .listed = listed,
                  .reached_us = step.start_us,
                  .step_end_us = end_of(step)};
    for (int c = 0; c < events.collectives.count; c++)
        if (is_during(&events.collectives.items[c], step))
            add_collective(&out, &events.collectives.items[c]);
    compute_until(&out, end_of(step), (script_step){0});
    if (listed->gpus != events.world_size && !out.has_grown)
        warnings_note(&found->noticed,
                      "%s: none of its groups spans all %.0f ranks, so each keeps its size on %d GPUs",
                      file->path, events.world_size, listed->gpus);
    return out.memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

static status describe(const text_file *file, reading *found, message *why)
{
    return profiler_trace_read(file, NULL, found, NULL, why);
}

const file_format profiler_trace_format = {"pytorch-trace", "a PyTorch profiler trace", ROLE_SCRIPT,
                                           recognises, describe};
