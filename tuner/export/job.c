/* A training job's settings, as shell variables in each framework's own unit. */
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
    for (const job *work = model->jobs; work < model->jobs + model->job_count; work++) {
        message_append(&names, "%s%s", *names.text ? ", " : "", work->name);
        if (request->workload ? strcmp(request->workload, work->name) == 0 : job_has_gradients(work)) {
            *chosen = work;
            count++;
        }
    }
    if (count == 0 && !request->workload)
        *chosen = model->jobs;
    else if (count == 0 || (count > 1 && scenario_has_several_workloads(model)))
        return BAD_INPUT(why, "expected --workload with one of: %s", names.text);
    return STATUS_OK;
}

static status in_parameters(const export_request *request, const job *work, setting_id id, double *count,
                            message *why)
{
    const double bytes = settings_for_job(&request->advised->values, id, work->name);
    *count = bytes / BYTES_PER_PARAMETER;
    if (*count == floor(*count))
        return STATUS_OK;
    return BAD_INPUT(why, "%s was simulated as %.0f bytes, but the framework counts whole parameters of %d",
                     setting_table[id].name, bytes, BYTES_PER_PARAMETER);
}

static void print_choices(const recommendation *advised, const job *work)
{
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        const double value = settings_for_job(&advised->values, id, work->name);
        if (!setting_table[id].words || !job_reads_setting(work, id) ||
            (value == setting_table[id].default_value &&
             value == settings_for_job(&advised->model->current, id, work->name)))
            continue;
        printf("\n# The advice also needs %s: %s, for which there is no variable.\n", setting_table[id].name,
               setting_value_text(id, value).text);
        if (id == SETTING_REMEDY && *advised->remedies.text)
            printf("# %s\n", advised->remedies.text);
        if (id == SETTING_REMEDY && value != REMEDY_NONE && value != REMEDY_RELAY)
            puts("# " ONLY_TIME_COUNTED);
    }
}

static void print_start(const export_request *request, const job *work)
{
    puts("# shellcheck shell=sh");
    export_print_heading(request, "#", "Job settings, to be sourced");
    const double pairs = settings_for_job(&request->advised->values, SETTING_QUEUE_PAIRS, work->name);
    printf("\n# NCCL: queue pairs as simulated, with every message split evenly among them.\n"
           "export NCCL_IB_QPS_PER_CONNECTION=%.0f\n",
           pairs);
    if (pairs > 1)
        puts("export NCCL_IB_SPLIT_DATA_ON_QPS=1");
    print_choices(request->advised, work);
}

static status print_bytescheduler(const export_request *request, const job *work, message *why)
{
    double partition, credit;
    TRY(in_parameters(request, work, SETTING_PARTITION, &partition, why));
    TRY(in_parameters(request, work, SETTING_CREDIT, &credit, why));
    print_start(request, work);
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
    return STATUS_OK;
}

static status print_buckets(const export_request *request, const job *work, message *why)
{
    double parameters;
    TRY(in_parameters(request, work, SETTING_BUCKET, &parameters, why));
    print_start(request, work);
    printf(
        "\n# PyTorch counts MiB and reads no variable: pass this as DistributedDataParallel's bucket_cap_mb.\n"
        "export DDP_BUCKET_CAP_MB=%.17g\n"
        "\n# Megatron-LM counts parameters, of 4 bytes here: add these to its command line.\n"
        "export MEGATRON_BUCKET_FLAGS='--overlap-grad-reduce --ddp-bucket-size %.0f'\n",
        parameters * BYTES_PER_PARAMETER / (1 << 20), parameters);
    return STATUS_OK;
}

status export_job(const export_request *request, message *why)
{
    const job *work = NULL;
    TRY(choose_job(request, &work, why));
    if (!job_has_gradients(work)) {
        print_start(request, work);
        return STATUS_OK;
    }
    return (job_reads_setting(work, SETTING_BUCKET) ? print_buckets : print_bytescheduler)(request, work,
                                                                                           why);
}
