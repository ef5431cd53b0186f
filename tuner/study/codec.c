#include "tuner/study/codec.h"

#include <math.h>

json_t *encode_settings(const scenario *model, const settings *values)
{
    json_t *object = json_object();
    for (const setting_entry *entry = values->entries; entry < values->entries + values->count; entry++)
        if (scenario_uses_setting(model, &entry->key))
            put_member(&object, setting_key_text(&entry->key).text, encode_number(entry->value));
    return object;
}

status decode_settings(json_t *object, settings *values, message *why)
{
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value) {
        setting_key key;
        TRY(setting_parse_key(name, &key, why));
        const setting_range *range = &setting_table[key.id].simulated;
        const double number = number_member(object, name);
        if (!(number >= range->low && number <= range->high))
            return BAD_INPUT(why, "the database holds a damaged value of %s", name);
        TRY(settings_put(values, &key, number, why));
    }
    return STATUS_OK;
}

status write_settings(const scenario *model, const settings *values, arena *memory, const char **text,
                      message *why)
{
    return write_json(encode_settings(model, values), SHOWN_DIGITS, memory, text, why);
}

status read_settings(const char *text, settings *values, message *why)
{
    json_t *object;
    TRY(read_json(text, &object, why));
    const status code = decode_settings(object, values, why);
    json_decref(object);
    return code;
}

json_t *encode_metrics(const metrics *measured)
{
    json_t *object = json_object();
    for (int id = 0; id < METRIC_COUNT; id++)
        if (!isnan(measured->of[id]))
            put_member(&object, metric_table[id].name, encode_number(measured->of[id]));
    return object;
}

metrics decode_metrics(const json_t *object)
{
    metrics measured;
    for (int id = 0; id < METRIC_COUNT; id++)
        measured.of[id] = number_member(object, metric_table[id].name);
    return measured;
}

json_t *encode_outcome(const evaluation *outcome, const char *stall)
{
    if (stall)
        return json_pack("{so}", "stall", encode_text(stall));
    json_t *object = encode_metrics(&outcome->measured), *links = json_array();
    for (const hot_link *link = outcome->hot_links; link < outcome->hot_links + outcome->hot_link_count;
         link++)
        append_item(&links, json_pack("[iffff]", link->port, link->utilisation, link->mean_queue_bytes,
                                      link->peak_queue_bytes, link->pause_time_us));
    put_member(&object, "hot_links", links);
    return object;
}

static status decode_outcome(json_t *object, evaluation *outcome, message *why)
{
    if (json_object_get(object, "stall"))
        return FAIL(STATUS_STALLED, why, "%s", text_member(object, "stall"));
    *outcome = (evaluation){.measured = decode_metrics(object)};
    const json_t *links = json_object_get(object, "hot_links");
    for (size_t i = 0; i < json_array_size(links) && i < HOT_LINK_COUNT; i++) {
        hot_link *link = &outcome->hot_links[outcome->hot_link_count++];
        if (json_unpack(json_array_get(links, i), "[iFFFF]", &link->port, &link->utilisation,
                        &link->mean_queue_bytes, &link->peak_queue_bytes, &link->pause_time_us) != 0)
            return BAD_INPUT(why, "the database holds a damaged evaluation");
    }
    return STATUS_OK;
}

status read_outcome(const char *text, evaluation *outcome, message *why)
{
    json_t *object;
    TRY(read_json(text, &object, why));
    const status code = decode_outcome(object, outcome, why);
    json_decref(object);
    return code;
}
