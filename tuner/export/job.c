#include "tuner/export/job.h"

#include "models/workloads/data_parallel/training.h"
#include "tuner/result/stragglers.h"
#include "tuner/text/layout.h"

#include <math.h>
#include <string.h>

/* Prints the variables with their comments, or else collects them. */
typedef struct {
    const settings *values;
    const job *work;
    unsigned wanted;      /* a bit for each setting */
    text_list *variables; /* or NULL to print */
    arena *memory;
    FILE *stream;
} job_writer;

PRINTF_LIKE(2) static void comment(const job_writer *out, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    if (!out->variables)
        (void)vfprintf(out->stream, format, values);
    va_end(values);
}

/* A failure shows in the arena. */
static void collect(const job_writer *out, const char *variable)
{
    (void)!LIST_PUSH(out->memory, out->variables, variable);
}

PRINTF_LIKE(3) static void set(const job_writer *out, const char *name, const char *format, ...)
{
    char value[96];
    va_list values;
    va_start(values, format);
    text_format_list(value, sizeof value, format, values);
    va_end(values);
    const char *quote = strchr(value, ' ') ? "'" : "";
    if (out->variables)
        collect(out, arena_format(out->memory, "%s=%s", name, value));
    else
        print_to(out->stream, "export %s=%s%s%s\n", name, quote, value, quote);
}

static status choose_job(const scenario *model, const char *workload, const job **chosen, message *why)
{
    message names = {""};
    int count = 0;
    FOR_EACH_TENANT (model, work) {
        message_append(&names, "%s%s", *names.text ? ", " : "", work->name);
        if (workload ? strcmp(workload, work->name) == 0 : job_has_gradients(work)) {
            *chosen = work;
            count++;
        }
    }
    if (count == 0 && !workload)
        *chosen = model->tenants.items[0];
    else if (count == 0 || (count > 1 && scenario_has_several_tenants(model)))
        return BAD_INPUT(why, "expected --workload with one of: %s", names.text);
    return STATUS_OK;
}

static double value_of(const job_writer *out, setting_id id)
{
    return settings_for_job(out->values, id, out->work->name);
}

static bool is_wanted(const job_writer *out, setting_id id)
{
    return out->wanted >> id & 1 && job_reads_setting(out->work, id) &&
           (id != SETTING_BUCKET || !out->work->why_no_buckets);
}

static status in_parameters(const job_writer *out, setting_id id, double *count, message *why)
{
    *count = value_of(out, id) / out->work->bytes_per_gradient;
    if (*count == floor(*count))
        return STATUS_OK;
    return BAD_INPUT(why, "%s was simulated as %.0f bytes, but the framework counts whole parameters of %d",
                     setting_table[id].name, value_of(out, id), out->work->bytes_per_gradient);
}

/* In parameters; 0 for what is not wanted. */
typedef struct {
    double partition, credit, bucket;
} piece_sizes;

static status count_parameters(const job_writer *out, piece_sizes *sizes, message *why)
{
    *sizes = (piece_sizes){0};
    if (is_wanted(out, SETTING_PARTITION) || is_wanted(out, SETTING_CREDIT)) {
        TRY(in_parameters(out, SETTING_PARTITION, &sizes->partition, why));
        TRY(in_parameters(out, SETTING_CREDIT, &sizes->credit, why));
    }
    return is_wanted(out, SETTING_BUCKET) ? in_parameters(out, SETTING_BUCKET, &sizes->bucket, why)
                                          : STATUS_OK;
}

bool export_job_has_variable(setting_id id)
{
    return id == SETTING_QUEUE_PAIRS || id == SETTING_CHANNELS || id == SETTING_BUFFER_SIZE ||
           id == SETTING_PARTITION || id == SETTING_CREDIT || id == SETTING_BUCKET;
}

static void print_other_needs(const job_writer *out, const recommendation *advised)
{
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        const double value = value_of(out, id);
        const bool lacks_variable =
            setting_table[id].words || (setting_place(id) == PLACE_JOB && !export_job_has_variable(id));
        if (!lacks_variable || advised->trial == TODAY || !is_wanted(out, id))
            continue;
        print_to(out->stream, "\n# The advice also needs %s: %s, for which there is no variable.\n",
                 setting_table[id].name, setting_value_text(id, value).text);
        if (id == SETTING_REMEDY && *advised->remedies.text)
            print_to(out->stream, "# %s\n", advised->remedies.text);
        if (id == SETTING_REMEDY && value != REMEDY_NONE && value != REMEDY_RELAY)
            print_line(out->stream, "# " ONLY_TIME_COUNTED);
    }
}

static void write_channels(const job_writer *out)
{
    const double channels = value_of(out, SETTING_CHANNELS);
    if (channels > 0) {
        comment(
            out,
            "\n# NCCL's channels. Each takes processors of the GPU from the job, which was not simulated.\n");
        set(out, "NCCL_MIN_NCHANNELS", "%.0f", channels);
        set(out, "NCCL_MAX_NCHANNELS", "%.0f", channels);
    } else if (out->variables) {
        collect(out, "NCCL_MIN_NCHANNELS");
        collect(out, "NCCL_MAX_NCHANNELS");
    } else {
        print_line(out->stream,
                   "\n# NCCL chooses its channels.\nunset NCCL_MIN_NCHANNELS NCCL_MAX_NCHANNELS");
    }
}

static void write_nccl(const job_writer *out)
{
    if (is_wanted(out, SETTING_QUEUE_PAIRS)) {
        comment(
            out,
            "\n# Queue pairs on each of NCCL's channels. As simulated, they split every message evenly.\n");
        set(out, "NCCL_IB_QPS_PER_CONNECTION", "%.0f", value_of(out, SETTING_QUEUE_PAIRS));
        if (value_of(out, SETTING_QUEUE_PAIRS) > 1)
            set(out, "NCCL_IB_SPLIT_DATA_ON_QPS", "1");
    }
    if (is_wanted(out, SETTING_CHANNELS))
        write_channels(out);
    if (is_wanted(out, SETTING_BUFFER_SIZE)) {
        comment(out, "\n# Bytes in flight on each channel.\n");
        set(out, "NCCL_BUFFSIZE", "%.0f", value_of(out, SETTING_BUFFER_SIZE));
    }
}

/* ByteScheduler tunes both unless it is given both. */
static void write_bytescheduler(const job_writer *out, double partition, double credit)
{
    comment(
        out,
        "\n# ByteScheduler counts parameters, of 4 bytes here. Its own tuning would replace these, so it is off.\n");
    set(out, "BYTESCHEDULER_PARTITION", "%.0f", partition);
    set(out, "BYTESCHEDULER_CREDIT", "%.0f", credit);
    set(out, "BYTESCHEDULER_PARTITION_TUNING", "0");
    set(out, "BYTESCHEDULER_CREDIT_TUNING", "0");
    comment(
        out,
        "\n# BytePS counts bytes, and rounds this up to a multiple of the local GPUs times the page size.\n");
    set(out, "BYTEPS_PARTITION_BYTES", "%.0f", partition * BYTES_PER_PARAMETER);
    comment(
        out,
        "# Its credit counts partitions and holds back only the local reduce, which is not what was simulated.\n"
        "# The nearest would be BYTEPS_SCHEDULING_CREDIT=%.0f.\n",
        ceil(credit / partition));
}

static void write_bucket(const job_writer *out, double parameters)
{
    const int bytes_each = out->work->bytes_per_gradient;
    if (out->work->uses == FRAMEWORK_DDP) {
        comment(
            out,
            "\n# PyTorch counts MiB and reads no variable: pass this as DistributedDataParallel's bucket_cap_mb.\n");
        set(out, "DDP_BUCKET_CAP_MB", "%.17g", parameters * bytes_each / (1 << 20));
    } else {
        comment(out, "\n# Megatron-LM counts parameters, of %d bytes here: add these to its command line.\n",
                bytes_each);
        set(out, "MEGATRON_BUCKET_FLAGS", "--overlap-grad-reduce --ddp-bucket-size %.0f", parameters);
    }
}

static void write_sizes(const job_writer *out, piece_sizes sizes)
{
    if (sizes.partition > 0)
        write_bytescheduler(out, sizes.partition, sizes.credit);
    if (sizes.bucket > 0)
        write_bucket(out, sizes.bucket);
}

status export_job(const export_request *request, message *why)
{
    const recommendation *advised = request->advised;
    job_writer out = {.values = &advised->values, .stream = request->stream};
    piece_sizes sizes;
    TRY(choose_job(advised->model, request->workload, &out.work, why));
    for (setting_id id = 0; id < SETTING_COUNT; id++)
        if (advised->trial == TODAY || recommendation_changes_setting(advised, id, out.work->name))
            out.wanted |= 1U << id;
    TRY(count_parameters(&out, &sizes, why));

    print_line(request->stream, "# shellcheck shell=sh");
    export_print_heading(request, "#", "The job's settings, to be sourced");
    if (!recommendation_changes(advised, PLACE_JOB) && advised->trial != TODAY)
        print_line(request->stream, "\n# The advice leaves the job as it is.");
    write_nccl(&out);
    print_other_needs(&out, advised);
    write_sizes(&out, sizes);
    return STATUS_OK;
}

status export_job_variables(const scenario *model, const settings *values, const char *workload,
                            unsigned wanted, arena *memory, text_list *variables, message *why)
{
    job_writer out = {values, NULL, wanted, variables, memory, NULL};
    piece_sizes sizes;
    TRY(choose_job(model, workload, &out.work, why));
    TRY(count_parameters(&out, &sizes, why));
    write_nccl(&out);
    write_sizes(&out, sizes);
    return memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}
