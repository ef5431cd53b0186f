#include "models/readers/json_file.h"

#include <string.h>

bool json_file_recognises(const text_file *file)
{
    const char *start = file->text + strspn(file->text, " \t\n");
    return *start == '{' && start[1 + strspn(start + 1, " \t\n")] == '"';
}

status json_file_parse(const text_file *file, const char *start, size_t length, json_t **value, message *why)
{
    if (length > JSON_TREE_LIMIT_BYTES)
        return BAD_LINE(file->path, line_at(file->text, (size_t)(start - file->text)), why,
                        "this JSON value is over the limit of %d MiB", JSON_TREE_LIMIT_BYTES >> 20);
    json_error_t error = {0};
    *value = json_loadb(start, length, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &error);
    if (*value)
        return STATUS_OK;
    if (!*error.text || json_error_code(&error) == json_error_out_of_memory)
        return OUT_OF_MEMORY(why);
    return BAD_LINE(file->path, line_at(file->text, (size_t)(start - file->text)) + error.line - 1, why,
                    "not valid JSON: %s", error.text);
}

/* From just inside its opening quote. */
static const char *skip_string(const char *at)
{
    for (at += strcspn(at, "\"\\"); *at == '\\' && at[1]; at += strcspn(at, "\"\\"))
        at += 2;
    return *at == '"' ? at + 1 : NULL;
}

const char *json_skip_value(const char *start)
{
    if (*start != '"' && *start != '{' && *start != '[')
        return *start ? start + strcspn(start, ",]} \t\n") : NULL;
    const char *at = start;
    for (size_t depth = 0; at && *at; at += strcspn(at, "\"{}[]")) {
        const char mark = *at++;
        if (mark == '"')
            at = skip_string(at);
        else
            depth = mark == '{' || mark == '[' ? depth + 1 : depth - 1;
        if (depth == 0 || !at)
            return at;
    }
    return NULL;
}

status json_quantity(const json_t *object, const char *key, unit_kind unit, double low, double high,
                     double *value, message *why)
{
    const json_t *member = json_object_get(object, key);
    if (!member || json_is_null(member))
        return STATUS_OK;
    char text[64] = "something else";
    if (json_is_number(member))
        text_format(text, sizeof text, "%.17g", json_number_value(member));
    const status code = units_parse_within(json_is_string(member) ? json_string_value(member) : text, unit,
                                           low, high, value, why);
    if (code != STATUS_OK)
        message_prepend(why, "%s: ", key);
    return code;
}

const char *json_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}
