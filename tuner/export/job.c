/* The settings of a job that the advice changes, as shell variables in each framework's own unit. */
#include "tuner/export/export.h"

#include "models/training/training.h"
#include "tuner/study/laggards.h"

#include <math.h>
#include <string.h>

static status choose_job(const export_request *request, const job **chosen, message *why)
{
    const scenario *model = request->advised->model;
    message names = {""};
    int count = 0;
    FOR_EACH_TENANT (model, work) {
        message_append(&names, "%s%s", *names.text ? ", " : "", work->name);
        if (request->workload ? strcmp(request->workload, work->name) == 0 : job_has_gradients(work)) {
            *chosen = work;
            count++;
        }
    }
    if (count == 0 && !request->workload)
        *chosen = model->tenants.items[0];
    else if (count == 0 || (count > 1 && scenario_has_several_tenants(model)))
        return BAD_INPUT(why, "expected --workload with one of: %s", names.text);
    return STATUS_OK;
}

static status in_parameters(const export_request *request, const job *work, setting_id id, double *count,
                            message *why)
{
    const double bytes = settings_for_job(&request->advised->values, id, work->name);
    *count = bytes / work->bytes_per_gradient;
    if (*count == floor(*count))
        return STATUS_OK;
    return BAD_INPUT(why, "%s was simulated as %.0f bytes, but the framework counts whole parameters of %d",
                     setting_table[id].name, bytes, work->bytes_per_gradient);
}

static bool changes(const recommendation *advised, const job *work, setting_id id)
{
    return job_reads_setting(work, id) &&
           (advised->trial == TODAY || recommendation_changes_setting(advised, id, work->name)) &&
           (id != SETTING_BUCKET || !work->why_no_buckets);
}

static void print_choices(const recommendation *advised, const job *work)
{
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        const double value = settings_for_job(&advised->values, id, work->name);
        if (!setting_table[id].words || advised->trial == TODAY || !changes(advised, work, id))
            continue;
        printf("\n# The advice also needs %s: %s, for which there is no variable.\n", setting_table[id].name,
               setting_value_text(id, value).text);
        if (id == SETTING_REMEDY && *advised->remedies.text)
            printf("# %s\n", advised->remedies.text);
        if (id == SETTING_REMEDY && value != REMEDY_NONE && value != REMEDY_RELAY)
            puts("# " ONLY_TIME_COUNTED);
    }
}

static void print_nccl(const recommendation *advised, const job *work)
{
    const double pairs = settings_for_job(&advised->values, SETTING_QUEUE_PAIRS, work->name),
                 channels = settings_for_job(&advised->values, SETTING_CHANNELS, work->name);
    if (changes(advised, work, SETTING_QUEUE_PAIRS))
        printf("\n# Queue pairs on each of NCCL's channels. As simulated, they split every message evenly.\n"
               "export NCCL_IB_QPS_PER_CONNECTION=%.0f\n%s",
               pairs, pairs > 1 ? "export NCCL_IB_SPLIT_DATA_ON_QPS=1\n" : "");
    if (changes(advised, work, SETTING_CHANNELS) && channels == 0)
        puts("\n# NCCL chooses its channels.\nunset NCCL_MIN_NCHANNELS NCCL_MAX_NCHANNELS");
    else if (changes(advised, work, SETTING_CHANNELS))
        printf(
            "\n# NCCL's channels. Each takes processors of the GPU from the job, which was not simulated.\n"
            "export NCCL_MIN_NCHANNELS=%.0f\nexport NCCL_MAX_NCHANNELS=%.0f\n",
            channels, channels);
    if (changes(advised, work, SETTING_BUFFER_SIZE))
        printf("\n# Bytes in flight on each channel.\nexport NCCL_BUFFSIZE=%.0f\n",
               settings_for_job(&advised->values, SETTING_BUFFER_SIZE, work->name));
}

/* ByteScheduler tunes both unless it is given both. */
static void print_bytescheduler(double partition, double credit)
{
    printf(
        "\n# ByteScheduler counts parameters, of 4 bytes here. Its own tuning would replace these, so it is off.\n"
        "export BYTESCHEDULER_PARTITION=%.0f\n"
        "export BYTESCHEDULER_CREDIT=%.0f\n"
        "export BYTESCHEDULER_PARTITION_TUNING=0\n"
        "export BYTESCHEDULER_CREDIT_TUNING=0\n",
        partition, credit);
    printf(
        "\n# BytePS counts bytes, and rounds this up to a multiple of the local GPUs times the page size.\n"
        "export BYTEPS_PARTITION_BYTES=%.0f\n"
        "# Its credit counts partitions and holds back only the local reduce, which is not what was simulated.\n"
        "# The nearest would be BYTEPS_SCHEDULING_CREDIT=%.0f.\n",
        partition * BYTES_PER_PARAMETER, ceil(credit / partition));
}

static void print_bucket(const job *work, double parameters)
{
    if (work->uses == FRAMEWORK_DDP)
        printf(
            "\n# PyTorch counts MiB and reads no variable: pass this as DistributedDataParallel's bucket_cap_mb.\n"
            "export DDP_BUCKET_CAP_MB=%.17g\n",
            parameters * work->bytes_per_gradient / (1 << 20));
    else
        printf("\n# Megatron-LM counts parameters, of %d bytes here: add these to its command line.\n"
               "export MEGATRON_BUCKET_FLAGS='--overlap-grad-reduce --ddp-bucket-size %.0f'\n",
               work->bytes_per_gradient, parameters);
}

status export_job(const export_request *request, message *why)
{
    const recommendation *advised = request->advised;
    const job *work = NULL;
    double partition = 0, credit = 0, bucket = 0;
    TRY(choose_job(request, &work, why));
    if (changes(advised, work, SETTING_PARTITION) || changes(advised, work, SETTING_CREDIT)) {
        TRY(in_parameters(request, work, SETTING_PARTITION, &partition, why));
        TRY(in_parameters(request, work, SETTING_CREDIT, &credit, why));
    }
    if (changes(advised, work, SETTING_BUCKET))
        TRY(in_parameters(request, work, SETTING_BUCKET, &bucket, why));

    puts("# shellcheck shell=sh");
    export_print_heading(request, "#", "The job's settings, to be sourced");
    if (!recommendation_changes(advised, PLACE_JOB) && advised->trial != TODAY)
        puts("\n# The advice leaves the job as it is.");
    print_nccl(advised, work);
    print_choices(advised, work);
    if (partition > 0)
        print_bytescheduler(partition, credit);
    if (bucket > 0)
        print_bucket(work, bucket);
    return STATUS_OK;
}
