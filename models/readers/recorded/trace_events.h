/* Private: the few events of a PyTorch profiler trace that matter here. Times are in microseconds. */
#pragma once

#include "models/readers/reading.h"
#include "models/workloads/recorded/script.h"

typedef struct {
    double start_us, duration_us;
} trace_span;

typedef struct {
    trace_span span;
    collective_kind kind;
    double bytes; /* the whole buffer; 0 without metadata, or for a kind that is not simulated */
    int stride, size;
} trace_collective;

typedef struct {
    trace_span span;
    double number;
} trace_step;

/* The processor runs ahead of the GPU, so newer traces repeat annotations with the GPU's times. */
typedef enum { ON_CPU, ON_GPU, SIDE_COUNT } trace_side;

typedef struct {
    double event_count, rank, world_size; /* the last two are -1 if the trace lacks them */
    int with_metadata;
    LIST_OF(trace_step) steps[SIDE_COUNT];
    LIST_OF(trace_span) optimisers[SIDE_COUNT];
    LIST_OF(trace_collective) collectives; /* every NCCL kernel */
    LIST_OF(trace_span) kernels;           /* all others */
} trace_events;

/* In the file's order. It holds one event at a time, so it needs little memory beyond the text. */
status trace_events_scan(const text_file *file, arena *memory, trace_events *events, message *why);
