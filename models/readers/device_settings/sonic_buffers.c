#include "models/readers/device_settings/sonic_buffers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LOSSLESS_POOL "ingress_lossless_pool"

enum { MAX_PROFILES = 64 };

/* Where the lossless pool is all of the buffer, the shared headroom comes out of it. */
static status read_pools(json_t *root, reading *found, message *why)
{
    const char *name;
    json_t *pool, *pools = json_object_get(root, "BUFFER_POOL");
    double size_bytes = 0, headroom_bytes = 0, largest_bytes = 0;
    json_object_foreach (pools, name, pool) {
        double bytes = 0;
        TRY(json_quantity(pool, "size", UNIT_COUNT, 0, 64e9, &bytes, why));
        largest_bytes = greater(largest_bytes, bytes);
        size_bytes = strcmp(name, LOSSLESS_POOL) == 0 ? bytes : size_bytes;
    }
    TRY(json_quantity(json_object_get(pools, LOSSLESS_POOL), "xoff", UNIT_COUNT, 0, 1e12, &headroom_bytes,
                      why));
    if (size_bytes > 0)
        reading_number(found, "lossless_pool_bytes", UNIT_BYTES, size_bytes);
    if (headroom_bytes > 0)
        reading_number(found, "shared_headroom_bytes", UNIT_BYTES, headroom_bytes);
    found->buffer.size_bytes = largest_bytes;
    found->buffer.pool_bytes =
        headroom_bytes < largest_bytes ? lesser(size_bytes, largest_bytes - headroom_bytes) : size_bytes;
    return STATUS_OK;
}

/* The value stays as it is if there is none. */
static status read_threshold(const json_t *object, const char *key, double *alpha, message *why)
{
    const json_t *given = json_object_get(object, key);
    double exponent = json_number_value(given);
    if (json_is_string(given))
        TRY(in_file(setting_parse_value(SETTING_DYNAMIC_TH, json_string_value(given), &exponent, why), key,
                    why));
    *alpha = json_is_string(given) || json_is_number(given) ? exp2(clamped(exponent, -10, 7)) : *alpha;
    return STATUS_OK;
}

typedef struct {
    const json_t *values;
    const char *name;
    int port_count;
    const char *port_key; /* of the first */
} profile_use;

/* A lossless profile is one with a headroom. */
static int count_uses(json_t *root, const char *only_port, profile_use *uses)
{
    const char *key;
    json_t *group;
    int count = 0;
    json_object_foreach (json_object_get(root, "BUFFER_PG"), key, group) {
        void *entry = json_object_iter_at(json_object_get(root, "BUFFER_PROFILE"),
                                          sonic_referenced_name(json_text(group, "profile")).text);
        const json_t *values = json_object_iter_value(entry);
        int at = 0;
        while (at < count && uses[at].values != values)
            at++;
        if (!json_object_get(values, "xoff") || at == MAX_PROFILES)
            continue;
        if (at == count)
            uses[count++] = (profile_use){values, json_object_iter_key(entry), 0, key};
        uses[at].port_count += !only_port || (strncasecmp(key, only_port, strlen(only_port)) == 0 &&
                                              key[strlen(only_port)] == '|');
    }
    return count;
}

/* The speed is its port's, or else the one in a name like pg_lossless_400000_40m_profile. */
static status read_profile(json_t *root, const profile_use *use, sim_buffer *buffer, message *why)
{
    setting_text port;
    text_format(port.text, sizeof port.text, "%.*s",
                (int)lesser((double)strcspn(use->port_key, ",|"), sizeof port.text), use->port_key);
    double speed_mbps = clamped(strtod(use->name + strcspn(use->name, "0123456789"), NULL), 0, 1e8);
    TRY(json_quantity(json_object_get(json_object_get(root, "PORT"), port.text), "speed", UNIT_COUNT, 0, 1e8,
                      &speed_mbps, why));
    TRY(json_quantity(use->values, "xoff", UNIT_COUNT, 0, 1e9, &buffer->headroom_bytes, why));
    buffer->headroom_at_bps = speed_mbps >= 1000 ? speed_mbps * 1e6 : 0;
    return read_threshold(use->values, "dynamic_th", &buffer->pfc_alpha, why);
}

status sonic_read_buffer(json_t *root, const char *path, reading *found, message *why)
{
    profile_use uses[MAX_PROFILES];
    const profile_use *commonest = NULL;
    const char *name;
    json_t *parameters;
    arena *memory = found->noticed.memory;
    TRY(read_pools(root, found, why));
    json_object_foreach (json_object_get(root, "DEFAULT_LOSSLESS_BUFFER_PARAMETER"), name, parameters)
        TRY(read_threshold(parameters, "default_dynamic_th", &found->buffer.pfc_alpha, why));
    for (int i = 0, count = count_uses(root, found->hints.port, uses); i < count; i++) {
        commonest = !commonest || uses[i].port_count > commonest->port_count ? &uses[i] : commonest;
        (void)LIST_PUSH(memory, &found->lossless_profiles, arena_format(memory, "%s", uses[i].name));
    }
    if (commonest)
        TRY(read_profile(root, commonest, &found->buffer, why));
    if (found->buffer.pfc_alpha > 0)
        reading_number(found, "pfc_alpha", UNIT_NUMBER, found->buffer.pfc_alpha);
    if (found->buffer.headroom_bytes > 0)
        reading_number(found, "headroom_bytes", UNIT_BYTES, found->buffer.headroom_bytes);
    if (found->buffer.pool_bytes == 0 && json_object_get(json_object_get(root, "BUFFER_POOL"), LOSSLESS_POOL))
        warnings_note(&found->noticed,
                      "%s: its pool is sized dynamically; fabric.switch or fabric.switch_buffer gives a size",
                      path);
    return STATUS_OK;
}
