#include "tests/support/parsers.h"

#include "models/readers/catalog/catalog.h"
#include "models/readers/conditions/condition_trace.h"
#include "models/scenario/scenario.h"
#include "models/workloads/data_parallel/training.h"
#include "tuner/adapt/protocol.h"
#include "tuner/devices/eos_config.h"
#include "tuner/measuring/timing.h"

#include <string.h>

#define FABRIC "fabric: {servers: 8, gpus_per_server: 2, link: 100Gbps}\n"
#define JOB "workload: {layers: [{bytes: 1MB, forward: 1ms, backward: 1ms}], framework: bytescheduler}\n"
#define FROM_FILE "fabric: {file: input}\nworkload: {collective: all-reduce, sizes: 1MB, gpus: 4}\n"
#define FROM_CABLING "fabric: {file: input, link: 100G}\nworkload: {collective: all-reduce, sizes: 1MB}\n"
#define SETTINGS                                                                       \
    "fabric: {servers: 4, leaves: 2, spines: 1, link: 100Gbps, uplink: 400Gbps}\n" JOB \
    "settings: {from: input}\n"

static status describe(file_set *files, text_file *file, message *why)
{
    const file_format *format;
    TRY(files_read(files, NULL, "input", file, why));
    TRY(format_require(file, &format, why));
    return format->describe ? format_read(format, file, &(reading){.noticed.memory = &files->memory}, why)
                            : STATUS_OK;
}

/* As `inspect` reads it, and then as the scenario does. */
static status feed_file(const parser *self, const uint8_t *bytes, size_t length, message *why)
{
    file_set files = {.is_sealed = true};
    text_file file = {0};
    scenario model = {0};
    const bool is_scenario = self->scenario && !*self->scenario, is_trace = strstr(self->sample, "condition");
    status code = files_add(&files, "input", bytes, length, why);
    if (code == STATUS_OK)
        code = describe(&files, &file, why);
    if (self->scenario &&
        (code = files_add(&files, "job", self->scenario, strlen(self->scenario), why)) == STATUS_OK)
        code = scenario_load(&files, is_scenario ? "input" : "job", &model, why);
    if (code == STATUS_OK && is_trace && file.text)
        code = condition_trace_read(&file, model.net.network.host_speed_bps,
                                    training_of(model.jobs)->sync.worker_count, &model.memory, &model.noticed,
                                    &(condition_trace){0}, why);
    scenario_release(&model);
    files_release(&files);
    return code;
}

static status feed_report(const parser *self, const uint8_t *bytes, size_t length, message *why)
{
    (void)self;
    return protocol_read_report((const char *)bytes, length, &(job_report){0}, why);
}

/* A benchmark that prints no time has failed, but here its output is the input. */
static status feed_timing(const parser *self, const uint8_t *bytes, size_t length, message *why)
{
    arena memory = {0};
    timing found;
    const char *text = arena_copy_text(&memory, (const char *)bytes, length);
    const status code = text ? timing_read((shell_output){text, ""}, &found, why) : OUT_OF_MEMORY(why);
    (void)self;
    arena_release(&memory);
    return code == STATUS_FAILED && text ? STATUS_BAD_INPUT : code;
}

static status feed_eos(const parser *self, const uint8_t *bytes, size_t length, message *why)
{
    (void)self;
    arena memory = {0};
    profile_set found = {0};
    const char *text = arena_copy_text(&memory, (const char *)bytes, length);
    status code = text ? eos_find_profiles(text, 3, &found, &(message){""}, why) : OUT_OF_MEMORY(why);
    if (code == STATUS_OK && found.count > 0)
        code = eos_read_profile(text, 3, found.of, why);
    arena_release(&memory);
    return code;
}

const parser parsers[] = {
    {"ns3-topology.txt", feed_file, FROM_FILE},
    {"simai-topology.txt", feed_file, FROM_FILE},
    {"ns3-flows.txt", feed_file, FABRIC "workload: {flows: input, packet_size: 1000}\n"},
    {"flow-table.csv", feed_file, FABRIC "workload: {flows: input}\n"},
    {"layer-table.csv", feed_file, FABRIC "workload: {profile: input}\n"},
    {"pipedream.txt", feed_file, FABRIC "workload: {profile: input}\n"},
    {"text-workload.txt", feed_file, FABRIC "workload: {profile: input}\n"},
    {"pytorch-trace.json", feed_file, FABRIC "workload: {profile: input}\n"},
    {"hf-config.json", feed_file,
     FABRIC "workload: {model: input, sequence: 64, global_batch: 16, gpu_tflops: 1}\n"},
    {"sonic-config.json", feed_file, SETTINGS},
    {"nic-settings.txt", feed_file, SETTINGS},
    {"ns3-settings.txt", feed_file, SETTINGS},
    {"nccl.conf", feed_file, FABRIC "workload: {collective: all-to-all, sizes: 1MB, nccl: input}\n"},
    {"nccl-debug.log", feed_file, FABRIC "workload: {collective: all-reduce, sizes: 1MB, nccl: input}\n"},
    {"megatron-launch.txt", feed_file, NULL},
    {"nccl-tests.log", feed_file, NULL},
    {"nccl-tests.json", feed_file, NULL},
    {"rccl-tests.json", feed_file, NULL},
    {"rccl-tests.csv", feed_file, NULL},
    {"perftest.log", feed_file, NULL},
    {"condition-trace.csv", feed_file, FABRIC JOB},
    {"scenario.yaml", feed_file, ""},
    {"cabling.dot", feed_file, FROM_CABLING},
    {"containerlab.yml", feed_file, FROM_CABLING},
    {"lldp-tables.txt", feed_file, FROM_CABLING},
    {"lldp.json", feed_file, FROM_CABLING},
    {"nvue-commands.txt", feed_file, SETTINGS},
    {"nvue-config.yaml", feed_file, SETTINGS},
    {"eos-config.txt", feed_file, SETTINGS},
    {"switch-table.csv", feed_file, SETTINGS},
    {"chakra.et", feed_file, FABRIC "workload: {profile: input}\n"},
    {"flow-sizes.txt", feed_file, FABRIC "workload: {background: input, load: 10%}\n"},
    {"squeue.txt", feed_file,
     "fabric: {servers: 16, link: 100G, server_names: 'gpu[01-16]'}\n"
     "workload: {together: [{name: a, servers: {slurm: input}, collective: all-reduce, sizes: 1MB}]}\n"},
    {"counters-nics.txt", feed_file, NULL},
    {"counters-sonic.txt", feed_file, NULL},
    {"counters-cumulus.txt", feed_file, NULL},
    {"counters-eos.txt", feed_file, NULL},
    {"counters-json.txt", feed_file, NULL},
    {"counters.prom", feed_file, NULL},
    {"job-report.json", feed_report, NULL},
    {"eos-config.txt", feed_eos, NULL},
    {"training-steps.log", feed_timing, NULL},
    {NULL, NULL, NULL},
};
