#include "models/readers/benchmarks/nccl_json.h"

#include "models/parsing/json_file.h"
#include "models/parsing/names.h"
#include "models/readers/benchmarks/nccl_table.h"

#include <string.h>

enum { MAX_PROCESS_GPUS = 1024 };

/* The environment comes first, and may be long. After other text it is no valid JSON, which is better said
 * than to take it for NCCL's variables. */
bool nccl_json_recognises(const text_file *file)
{
    return strstr(file->text, "\"results\"") &&
           (strstr(file->text, "\"bus_bw\"") || strstr(file->text, "\"nccl_version\"")) &&
           (json_file_recognises(file) || !nccl_table_recognises(file));
}

static status require_number(const json_t *object, const char *key, unit_kind unit, double high,
                             double *value, message *why)
{
    *value = -1;
    TRY(json_quantity(object, key, unit, 0, high, value, why));
    return *value >= 0 ? STATUS_OK : BAD_INPUT(why, "expected the key '%s'", key);
}

/* The file lists only the first GPU of each process, whose ranks are so many apart. */
static status count_per_device(const json_t *config, int *count, message *why)
{
    double threads = 1, gpus = 1;
    TRY(json_quantity(config, "nthreads", UNIT_COUNT, 1, MAX_PROCESS_GPUS, &threads, why));
    TRY(json_quantity(config, "ngpus", UNIT_COUNT, 1, MAX_PROCESS_GPUS, &gpus, why));
    const json_t *second = json_array_get(json_object_get(config, "devices"), 1);
    *count = json_number_value(json_object_get(second, "rank")) == 1 ? 1 : (int)(threads * gpus);
    return STATUS_OK;
}

static status read_devices(run_reader *reader, const json_t *config, message *why)
{
    int count;
    TRY(count_per_device(config, &count, why));
    size_t i;
    const json_t *device;
    json_array_foreach (json_object_get(config, "devices"), i, device) {
        double rank, group = 0;
        TRY(require_number(device, "rank", UNIT_COUNT, FABRIC_MAX_NODES - 1, &rank, why));
        TRY(json_quantity(device, "group", UNIT_COUNT, 0, INT32_MAX, &group, why));
        for (int gpu = 0; gpu < count; gpu++)
            TRY(run_add_rank(reader, (int)rank + gpu, (int)group, json_text(device, "hostname"), why));
    }
    return STATUS_OK;
}

static status read_result(run_reader *reader, const json_t *result, message *why)
{
    run_evidence *run = &reader->run;
    const json_t *times = json_object_get(result, "out_of_place");
    times = json_is_object(times) ? times : json_object_get(result, "in_place");
    if (!json_is_object(times)) /* the test failed at this size */
        return STATUS_OK;
    const bool is_processor_time = json_object_get(times, "cpu_time");
    if (is_processor_time)
        run_refuse_processor_time(reader);
    nccl_row row = {0};
    double count = 0, root = -1;
    TRY(require_number(result, "size", UNIT_COUNT, 1e12, &row.bytes, why));
    TRY(json_quantity(result, "count", UNIT_COUNT, 0, 1e12, &count, why));
    TRY(json_quantity(result, "root", UNIT_COUNT, -1, FABRIC_MAX_NODES, &root, why));
    TRY(require_number(times, is_processor_time ? "cpu_time" : "time", UNIT_NUMBER, 1e10, &row.time_us, why));
    if (row.bytes > 0) /* else it may be "nan" */
        TRY(require_number(times, "bus_bw", UNIT_NUMBER, 1e9, &row.busbw, why));
    const double element_bytes = nccl_element_bytes(json_text(result, "type"));
    if (row.bytes > 0 && count > 0 && element_bytes > 0) {
        run->shares = row.bytes / count / element_bytes;
        run->has_redop = names_find(KEYS("", "none"), json_text(result, "redop")) < 0;
        run->has_root = root >= 0;
    }
    run_name(reader, json_text(result, "experiment_name"));
    return run_add_row(reader, row, why);
}

/* Nothing rests on it, so one that is no number is left out. */
static void note_average(reading *found, const json_t *average, const char *key)
{
    double busbw = -1;
    message ignored;
    if (json_quantity(average, key, UNIT_NUMBER, 0, 1e9, &busbw, &ignored) == STATUS_OK && busbw >= 0)
        reading_number(found, "stated_average_busbw", UNIT_NUMBER, busbw);
}

static status read_document(run_reader *reader, const json_t *root, message *why)
{
    const char *program = json_string_value(json_array_get(json_object_get(root, "args"), 0));
    run_name(reader, program ? program : "");
    TRY(read_devices(reader, json_object_get(root, "config"), why));
    size_t i;
    const json_t *each;
    json_array_foreach (json_object_get(root, "env"), i, each)
        if (reader->rank_count == 0 && json_is_string(each) &&
            strstr(json_string_value(each), "NCCL_TESTS_SPLIT"))
            run_refuse_unlisted_groups(reader);
    json_array_foreach (json_object_get(root, "results"), i, each) {
        const status code = read_result(reader, each, why);
        if (code == STATUS_BAD_INPUT)
            message_prepend(why, "result %zu: ", i + 1);
        TRY(code);
    }
    note_average(reader->found, json_object_get(root, "average_bus_bandwidth"), "bandwidth");
    note_average(reader->found, json_object_get(root, "average_bus_bandwidith"), "bandwidith"); /* at first */
    return STATUS_OK;
}

status nccl_json_read(run_reader *reader, message *why)
{
    const text_file *file = reader->file;
    const char *results = strstr(file->text, "\"results\"");
    if (results && strstr(results + 1, "\"results\""))
        return BAD_INPUT(why, "%s holds the JSON of several runs; give each as a file of its own",
                         file->path);
    json_t *root;
    TRY(json_file_parse(file, file->text, strlen(file->text), &root, why));
    const status code = read_document(reader, root, why);
    json_decref(root);
    return in_file(code, file->path, why);
}
