#include "tuner/samples/codec.h"

#include "models/parsing/names.h"

#include <math.h>

json_t *encode_setting_value(const setting_entry *entry)
{
    return setting_table[entry->key.id].words
               ? json_string(setting_value_text(entry->key.id, entry->value).text)
               : encode_number(entry->value);
}

json_t *encode_settings(const scenario *model, const settings *values)
{
    json_t *object = json_object();
    for (const setting_entry *entry = values->entries; entry < values->entries + values->count; entry++)
        if (scenario_shows_setting(model, values, (int)(entry - values->entries)))
            put_member(&object, setting_key_text(&entry->key).text, encode_setting_value(entry));
    return object;
}

status decode_setting(const char *name, const json_t *value, setting_entry *entry, message *why)
{
    TRY(setting_parse_key(name, &entry->key, why));
    const setting_info *info = &setting_table[entry->key.id];
    const int word =
        info->words && json_is_string(value) ? names_find(info->words, json_string_value(value)) : -1;
    entry->value = word >= 0                               ? (double)word
                   : !info->words && json_is_number(value) ? json_number_value(value)
                                                           : NAN;
    return entry->value >= info->simulated.low && entry->value <= info->simulated.high
               ? STATUS_OK
               : BAD_INPUT(why, "the database holds a damaged value of %s", name);
}

status decode_settings(json_t *object, settings *values, message *why)
{
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value) {
        setting_entry entry;
        TRY(decode_setting(name, value, &entry, why));
        TRY(settings_put(values, &entry.key, entry.value, why));
    }
    return STATUS_OK;
}

status write_candidate(const scenario *model, const settings *values, const settings *halfway_from,
                       arena *memory, const char **text, message *why)
{
    json_t *object = encode_settings(model, values);
    if (halfway_from)
        put_member(&object, "halfway_from", encode_settings(model, halfway_from));
    return write_json(object, SHOWN_DIGITS, memory, text, why);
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

static json_t *encode_paces(const evaluation *outcome)
{
    json_t *paces = json_array();
    for (int i = 0; i < outcome->straggler_count && i < NAMED_STRAGGLERS; i++) {
        const worker_pace *pace = &outcome->stragglers[i];
        append_item(&paces, json_pack("[iffbb]", pace->worker, pace->compute_ratio, pace->communication_ratio,
                                      pace->is_slow_to_compute, pace->is_slow_to_communicate));
    }
    return json_pack("[iio]", outcome->straggler_count, (int)outcome->remedies, paces);
}

static bool decode_paces(json_t *encoded, evaluation *outcome)
{
    json_t *paces = NULL;
    int remedies = 0;
    if (encoded && json_unpack(encoded, "[iio]", &outcome->straggler_count, &remedies, &paces) != 0)
        return false;
    outcome->remedies = (unsigned)remedies;
    for (int i = 0; i < outcome->straggler_count && i < NAMED_STRAGGLERS; i++) {
        worker_pace *pace = &outcome->stragglers[i];
        int is_slow[2];
        if (json_unpack(json_array_get(paces, (size_t)i), "[iFFbb]", &pace->worker, &pace->compute_ratio,
                        &pace->communication_ratio, &is_slow[0], &is_slow[1]) != 0)
            return false;
        pace->is_slow_to_compute = is_slow[0];
        pace->is_slow_to_communicate = is_slow[1];
    }
    return true;
}

static json_t *encode_member(const member_outcome *member)
{
    json_t *object = encode_metrics(&member->measured), *classes = json_array();
    for (const size_class_outcome *each = member->by_size; each < member->by_size + SIZE_CLASSES; each++)
        append_item(&classes, each->flow_count > 0 ? json_pack("[fff]", each->flow_count,
                                                               each->median_slowdown, each->tail_slowdown)
                                                   : json_null());
    put_member(&object, "by_size", classes);
    return object;
}

static member_outcome decode_member(const json_t *object)
{
    member_outcome member = {.measured = decode_metrics(object)};
    for (size_t k = 0; k < SIZE_CLASSES; k++) {
        const json_t *figures = json_array_get(json_object_get(object, "by_size"), k);
        member.by_size[k] = (size_class_outcome){json_number_value(json_array_get(figures, 0)),
                                                 json_number_value(json_array_get(figures, 1)),
                                                 json_number_value(json_array_get(figures, 2))};
    }
    return member;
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
    if (outcome->straggler_count > 0)
        put_member(&object, "stragglers", encode_paces(outcome));
    if (outcome->member_count == 0)
        return object;
    json_t *members = json_array();
    for (int m = 0; m < outcome->member_count; m++)
        append_item(&members, encode_member(&outcome->members[m]));
    put_member(&object, "members", members);
    return object;
}

static status decode_outcome(json_t *object, evaluation *outcome, message *why)
{
    if (json_object_get(object, "stall"))
        return FAIL(STATUS_STALLED, why, "%s", text_member(object, "stall"));
    *outcome = (evaluation){.measured = decode_metrics(object)};
    const json_t *links = json_object_get(object, "hot_links"), *members = json_object_get(object, "members");
    for (size_t m = 0; m < json_array_size(members) && m < MAX_MEMBERS; m++)
        outcome->members[outcome->member_count++] = decode_member(json_array_get(members, m));
    for (size_t i = 0; i < json_array_size(links) && i < HOT_LINK_COUNT; i++) {
        hot_link *link = &outcome->hot_links[outcome->hot_link_count++];
        if (json_unpack(json_array_get(links, i), "[iFFFF]", &link->port, &link->utilisation,
                        &link->mean_queue_bytes, &link->peak_queue_bytes, &link->pause_time_us) != 0)
            return BAD_INPUT(why, "the database holds a damaged evaluation");
    }
    return decode_paces(json_object_get(object, "stragglers"), outcome)
               ? STATUS_OK
               : BAD_INPUT(why, "the database holds a damaged evaluation");
}

status read_outcome(const char *text, evaluation *outcome, message *why)
{
    json_t *object;
    TRY(read_json(text, &object, why));
    const status code = decode_outcome(object, outcome, why);
    json_decref(object);
    return code;
}
