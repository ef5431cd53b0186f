#include "tuner/result/summary.h"

#include "tuner/samples/codec.h"

metrics no_metrics(void)
{
    return decode_metrics(NULL);
}

static json_t *encode_metric_set(const json_form *form, const void *value)
{
    (void)form;
    return encode_metrics(value);
}

static status decode_metric_set(const json_form *form, const json_t *json, void *value, arena *memory,
                                message *why)
{
    (void)form, (void)memory, (void)why;
    *(metrics *)value = decode_metrics(json);
    return STATUS_OK;
}

const json_form metrics_form = {.size = sizeof(metrics), encode_metric_set, decode_metric_set};

/* Their words are those of the setting, which no static initialiser can reach. */
static json_form remedy_words(void)
{
    return (json_form)WORD_FORM(remedy, setting_table[SETTING_REMEDY].words, REMEDY_REBALANCE + 1);
}

static json_t *encode_remedy(const json_form *form, const void *value)
{
    (void)form;
    const json_form words = remedy_words();
    return encode_word(&words, value);
}

static status decode_remedy(const json_form *form, const json_t *json, void *value, arena *memory,
                            message *why)
{
    (void)form;
    const json_form words = remedy_words();
    return decode_word(&words, json, value, memory, why);
}

static const json_form remedy_form = {.size = sizeof(remedy), encode_remedy, decode_remedy};

static const json_field gain_fields[] = {{"mean", SCALAR(search_estimate, mean)},
                                         {"low", SCALAR(search_estimate, low)},
                                         {"high", SCALAR(search_estimate, high)},
                                         {0}};
const json_form gain_form = STRUCT_FORM(search_estimate, gain_fields);

static const json_field link_fields[] = {
    {"link", SCALAR(link_summary, link)},
    {"utilisation", IN_PLACE(link_summary, utilisation, real_form)},
    {"mean_queue_bytes", IN_PLACE(link_summary, mean_queue_bytes, real_form)},
    {"peak_queue_bytes", IN_PLACE(link_summary, peak_queue_bytes, real_form)},
    {"pause_time_us", IN_PLACE(link_summary, pause_time_us, real_form)},
    {0}};
static const json_form link_form = STRUCT_FORM(link_summary, link_fields);

static const json_field size_class_fields[] = {
    {"over_bytes", SCALAR(size_class_summary, over_bytes)},
    {"up_to_bytes", SCALAR(size_class_summary, up_to_bytes)},
    {"flows", SCALAR(size_class_summary, flow_count)},
    {"median_slowdown", SCALAR(size_class_summary, median_slowdown)},
    {"p99_slowdown", SCALAR(size_class_summary, tail_slowdown)},
    {0}};
static const json_form size_class_form = STRUCT_FORM(size_class_summary, size_class_fields);

static const json_field member_fields[] = {
    {"name", SCALAR(member_summary, name)},
    {"weight", IN_PLACE(member_summary, weight, real_form)},
    {"servers", SCALAR(member_summary, server_count)},
    {"metrics", IN_PLACE(member_summary, measured, metrics_form)},
    {"by_size", IN_LIST(member_summary, by_size, size_class_form), .is_optional = true},
    {"slowdown", SCALAR(member_summary, slowdown), .is_optional = true},
    {0}};
static const json_form member_form = STRUCT_FORM(member_summary, member_fields);

static const json_field straggler_fields[] = {
    {"worker", SCALAR(straggler_summary, worker)},
    {"server", SCALAR(straggler_summary, server)},
    {"cause", SCALAR(straggler_summary, cause)},
    {"compute_ratio", SCALAR(straggler_summary, compute_ratio)},
    {"communication_ratio", SCALAR(straggler_summary, communication_ratio)},
    {"seeds", SCALAR(straggler_summary, seed_count)},
    {0}};
static const json_form straggler_form = STRUCT_FORM(straggler_summary, straggler_fields);

static const json_field training_fields[] = {
    {"stragglers", IN_LIST(training_summary, stragglers, straggler_form)},
    {"remedies", IN_LIST(training_summary, remedies, remedy_form)},
    {"changes_training", SCALAR(training_summary, changes_training)},
    {0}};
static const json_form training_form = STRUCT_FORM(training_summary, training_fields);

static const json_field collective_fields[] = {{"name", SCALAR(collective_summary, name)},
                                               {"gpus", SCALAR(collective_summary, gpu_count)},
                                               {"size_bytes", SCALAR(collective_summary, size_bytes)},
                                               {"algbw", SCALAR(collective_summary, algbw)},
                                               {"busbw", SCALAR(collective_summary, busbw)},
                                               {0}};
static const json_form collective_form = STRUCT_FORM(collective_summary, collective_fields);

static const json_field workload_fields[] = {
    {"name", SCALAR(workload_summary, name)},
    {"weight", IN_PLACE(workload_summary, weight, real_form)},
    {"metrics", IN_PLACE(workload_summary, measured, metrics_form)},
    {"hot_links", IN_LIST(workload_summary, hot_links, link_form)},
    {"jobs", IN_LIST(workload_summary, members, member_form), .is_optional = true},
    {NULL, BY_POINTER(workload_summary, training, training_form)},
    {"collective", BY_POINTER(workload_summary, collective, collective_form), .is_optional = true},
    {0}};
static const json_form workload_form = STRUCT_FORM(workload_summary, workload_fields);

static const json_field sample_fields[] = {
    {"settings", IN_PLACE(sample_summary, values, setting_list_form)},
    {"metrics", IN_PLACE(sample_summary, measured, metrics_form)},
    {"stall", SCALAR(sample_summary, stall), .is_optional = true},
    {"jobs", IN_LIST(sample_summary, members, member_form), .is_optional = true},
    {"workloads", IN_LIST(sample_summary, workloads, workload_form), .is_optional = true},
    {0}};
const json_form sample_form = STRUCT_FORM(sample_summary, sample_fields);

static const json_field alternative_fields[] = {
    {"name", SCALAR(alternative_summary, name)},
    {"gain", IN_PLACE(alternative_summary, gain, gain_form)},
    {"within_limits", SCALAR(alternative_summary, is_within_limits)},
    {NULL, IN_PLACE(alternative_summary, taken, sample_form)},
    {0}};
const json_form alternative_form = STRUCT_FORM(alternative_summary, alternative_fields);
