#include "models/readers/transformer/hf_keys.h"

#include <string.h>

/* DBRX and MPT keep some keys one level down. */
static json_t *holder_of(const hf_keys *from, const char *key)
{
    json_t *const holders[] = {from->decoder, json_object_get(from->decoder, "attn_config"),
                               json_object_get(from->decoder, "ffn_config")};
    for (int i = 0; i < COUNT_OF(holders); i++)
        if (json_object_get(holders[i], key))
            return holders[i];
    return NULL;
}

/* Some give a size for each layer. */
static status collapse_list(json_t *holder, const char *key, message *why)
{
    const json_t *list = json_object_get(holder, key);
    json_t *first = json_array_get(list, 0);
    for (size_t i = 1; i < json_array_size(list); i++)
        if (!json_equal(first, json_array_get(list, i)))
            return BAD_INPUT(why, "%s differs from layer to layer, which is not supported", key);
    return !first || json_object_set(holder, key, first) == 0 ? STATUS_OK : OUT_OF_MEMORY(why);
}

static int default_of(hf_keys *from, const char *const *keys, int fallback)
{
    const bool has_defaults = !(from->traits & HF_STRICT) || from->decoder != from->root;
    for (const hf_default *each = from->family->defaults; has_defaults && each && each->key; each++)
        if (names_find(keys, each->key) >= 0) {
            message_append(&from->defaulted, "%s%s %d", *from->defaulted.text ? ", " : "", each->key,
                           each->value);
            return each->value;
        }
    return fallback;
}

/* A null asks for the value that follows from other keys, so it gets the fallback and not the default. */
int hf_size(hf_keys *from, const char *const *keys, int high, int fallback)
{
    double value = HF_REQUIRED;
    bool is_named = false;
    for (const char *const *key = keys; *key && value == HF_REQUIRED && from->code == STATUS_OK; key++) {
        json_t *holder = holder_of(from, *key);
        if (!holder)
            continue;
        is_named = true;
        from->code = LIST_PUSH(from->memory, &from->asked, *key) ? collapse_list(holder, *key, from->why)
                                                                 : OUT_OF_MEMORY(from->why);
        if (from->code == STATUS_OK)
            from->code = json_quantity(holder, *key, UNIT_COUNT, fallback != 0, high, &value, from->why);
    }
    if (value == HF_REQUIRED)
        value = is_named ? fallback : default_of(from, keys, fallback);
    if (from->code == STATUS_OK && (value == HF_REQUIRED || value > high))
        from->code = BAD_INPUT(from->why, "expected the key '%s'", keys[0]);
    return from->code == STATUS_OK ? (int)value : 1;
}

/* The decoder's word goes before that of the model around it. */
bool hf_flag(const hf_keys *from, const char *const *keys, bool fallback)
{
    for (int is_outer = 0; is_outer <= 1; is_outer++)
        for (const char *const *key = keys; *key; key++) {
            const json_t *flag = json_object_get(is_outer ? from->root : from->decoder, *key);
            if (json_is_boolean(flag))
                return json_is_true(flag);
        }
    return fallback;
}

bool hf_has(const hf_keys *from, const char *const *keys)
{
    for (; *keys; keys++) {
        const json_t *value = json_object_get(holder_of(from, *keys), *keys);
        if (json_is_true(value) || json_number_value(value) != 0 || json_array_size(value) > 0 ||
            json_object_size(value) > 0 || json_string_length(value) > 0)
            return true;
    }
    return false;
}
