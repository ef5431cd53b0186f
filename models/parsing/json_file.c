#include "models/parsing/json_file.h"

#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>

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

/* ---- A value at a time ---- */

enum { MEMBER_DEPTH = 1, PART_DEPTH = 2 };

typedef struct {
    const text_file *file;
    yajl_handle parser;
    json_visitor *visit;
    void *context;
    size_t depth;
    char *keys[PART_DEPTH + 1];         /* the latest at each depth, or NULL */
    const char *starts[PART_DEPTH + 1]; /* of the objects that are open */
    status code;
    message *why;
} json_walk;

static const char *place_of(const json_walk *walk)
{
    return walk->file->text + yajl_get_bytes_consumed(walk->parser);
}

static int take_key(void *state, const unsigned char *key, size_t length)
{
    json_walk *walk = state;
    if (walk->depth > PART_DEPTH)
        return true;
    free(walk->keys[walk->depth]);
    walk->keys[walk->depth] = strndup((const char *)key, length);
    walk->code = walk->keys[walk->depth] ? STATUS_OK : OUT_OF_MEMORY(walk->why);
    return walk->code == STATUS_OK;
}

static int enter(void *state)
{
    json_walk *walk = state;
    if (walk->depth <= PART_DEPTH)
        walk->starts[walk->depth] = place_of(walk) - 1;
    return ++walk->depth > PART_DEPTH || take_key(walk, (const unsigned char *)"", 0);
}

static int leave_list(void *state)
{
    ((json_walk *)state)->depth--;
    return true;
}

static int leave_object(void *state)
{
    json_walk *walk = state;
    const size_t depth = --walk->depth;
    if (depth != MEMBER_DEPTH && depth != PART_DEPTH)
        return true;
    const json_part part = {walk->keys[MEMBER_DEPTH], depth == PART_DEPTH ? walk->keys[PART_DEPTH] : NULL,
                            walk->starts[depth], (size_t)(place_of(walk) - walk->starts[depth])};
    walk->code = walk->visit(walk->context, &part, walk->why);
    return walk->code == STATUS_OK;
}

/* With this callback, numbers are not converted, and so none is too large. */
static int pass_number(void *state, const char *digits, size_t length)
{
    (void)state, (void)digits, (void)length;
    return true;
}

static status refuse_syntax(const json_walk *walk, message *why)
{
    unsigned char *error = yajl_get_error(walk->parser, false, NULL, 0);
    if (!error)
        return OUT_OF_MEMORY(why);
    message_set(why, "not valid JSON: %.*s", (int)strcspn((char *)error, "\n"), error);
    yajl_free_error(walk->parser, error);
    return at_line(STATUS_BAD_INPUT, walk->file->path,
                   line_at(walk->file->text, yajl_get_bytes_consumed(walk->parser)), why);
}

status json_file_walk(const text_file *file, json_visitor *visit, void *context, message *why)
{
    static const yajl_callbacks callbacks = {.yajl_number = pass_number,
                                             .yajl_start_map = enter,
                                             .yajl_map_key = take_key,
                                             .yajl_end_map = leave_object,
                                             .yajl_start_array = enter,
                                             .yajl_end_array = leave_list};
    json_walk walk = {.file = file, .visit = visit, .context = context, .why = why};
    const size_t length = strlen(file->text);
    walk.parser = yajl_alloc(&callbacks, NULL, &walk);
    if (!walk.parser)
        return OUT_OF_MEMORY(why);
    (void)yajl_config(walk.parser, yajl_dont_validate_strings, true); /* the text is UTF-8 already */
    (void)yajl_config(walk.parser, yajl_allow_trailing_garbage, true);
    if (yajl_parse(walk.parser, (const unsigned char *)file->text, length) == yajl_status_error)
        walk.code = refuse_syntax(&walk, why);
    else if (walk.code == STATUS_OK && walk.depth > 0)
        walk.code = BAD_LINE(file->path, line_at(file->text, length), why, "the JSON is cut short here");
    yajl_free(walk.parser);
    free(walk.keys[MEMBER_DEPTH]);
    free(walk.keys[PART_DEPTH]);
    return walk.code;
}

/* ---- Members ---- */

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
