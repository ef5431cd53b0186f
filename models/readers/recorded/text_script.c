#include "models/readers/recorded/text_script.h"

#include <math.h>

static const double SIMAI_LEAST_FORWARD_BYTES = 4096;

typedef struct {
    const text_workload *read;
    int gpus, first_dimension, data;
} layout;

typedef struct {
    int stride, size;
} group;

static group group_by_column(const layout *ranks, const workload_row *row, bool is_weight_gradient)
{
    const group none = {1, 1}, all = {1, ranks->gpus};
    const group first = {1, ranks->first_dimension},
                others = {ranks->first_dimension, ranks->gpus / ranks->first_dimension};
    switch (row->policy) {
    case POLICY_MODEL:
        return is_weight_gradient ? none : all;
    case POLICY_TRANSFORMER:
    case POLICY_RECOMPUTING:
        return is_weight_gradient ? (group){ranks->read->tensor, ranks->data}
                                  : (group){1, ranks->read->tensor};
    case POLICY_DATA_MODEL:
        return is_weight_gradient ? others : first;
    case POLICY_MODEL_DATA:
        return is_weight_gradient ? first : others;
    default:
        return is_weight_gradient || (row->policy == POLICY_DLRM && row == ranks->read->rows.items) ? all
                                                                                                    : none;
    }
}

static script_step step_for(const layout *ranks, const workload_row *row, row_pass pass)
{
    const text_workload *read = ranks->read;
    const row_part *part = &row->parts[pass];
    const group members = part->group == GROUP_EXPERTS ? (group){read->tensor, read->expert}
                          : part->group == GROUP_SAME_EXPERTS
                              ? (group){read->tensor * read->expert, ranks->data / read->expert}
                              : group_by_column(ranks, row, pass == WEIGHT_GRADIENT);
    double bytes = members.size > 1 ? part->bytes : 0;
    if (read->speaks == DIALECT_ASTRA && part->kind == ALL_GATHER)
        bytes *= members.size;
    if (read->speaks == DIALECT_SIMAI && pass == FORWARD && bytes > 0)
        bytes = greater(bytes, SIMAI_LEAST_FORWARD_BYTES);
    return (script_step){.compute_s = part->compute_ns / 1e9,
                         .kind = part->kind,
                         .bytes = bytes,
                         .stride = members.stride,
                         .size = members.size,
                         .is_in_background = pass == WEIGHT_GRADIENT && bytes > 0,
                         .after_s = bytes > 0 ? row->update_ns / 1e9 : 0};
}

static status lay_out(const text_workload *read, const script_frame *frame, const char *path, reading *found,
                      layout *ranks, message *why)
{
    const int gpus = frame->gpus ? frame->gpus : read->gpus ? read->gpus : frame->available_gpus;
    const double copy = (double)read->tensor * read->pipeline;
    if (fmod(gpus, copy * read->expert) != 0)
        return BAD_INPUT(why, "%s: %d GPUs are no multiple of tensor %d x pipeline %d x expert %d; set gpus",
                         path, gpus, read->tensor, read->pipeline, read->expert);
    *ranks = (layout){read, gpus, frame->first_dimension, (int)(gpus / copy)};

    bool has_dimensions = false;
    for (int r = 0; r < read->rows.count; r++)
        has_dimensions |= read->rows.items[r].policy == POLICY_DATA_MODEL ||
                          read->rows.items[r].policy == POLICY_MODEL_DATA;
    if (has_dimensions && gpus % frame->first_dimension != 0)
        return BAD_INPUT(why, "%s: %d GPUs are no multiple of the first_dimension, %d", path, gpus,
                         frame->first_dimension);
    if (has_dimensions)
        warnings_note(&found->noticed,
                      "%s: the topology's first dimension is %d GPUs; first_dimension sets it", path,
                      frame->first_dimension);
    return STATUS_OK;
}

/* The backward pass comes first, so that the fabric is empty when an iteration ends. */
status text_workload_script(const text_workload *read, const script_frame *frame, const char *path,
                            reading *found, script *listed, message *why)
{
    layout ranks;
    TRY(lay_out(read, frame, path, found, &ranks, why));
    const int count = read->rows.count;
    script_step *steps = ARENA_NEW(found->noticed.memory, script_step, PASS_COUNT * count);
    if (!steps)
        return OUT_OF_MEMORY(why);
    *listed = (script){{steps, PASS_COUNT * count, PASS_COUNT * count}, ranks.gpus};
    script_step *forward = steps + 2 * (size_t)count;
    for (int r = count - 1, posted_count = 0; r >= 0; r--) {
        *steps++ = step_for(&ranks, &read->rows.items[r], INPUT_GRADIENT);
        *steps = step_for(&ranks, &read->rows.items[r], WEIGHT_GRADIENT);
        forward[r] = step_for(&ranks, &read->rows.items[r], FORWARD);
        forward[r].awaited_count = steps++->is_in_background ? ++posted_count : 0;
    }
    return STATUS_OK;
}
