#include "tuner/json/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* When Jansson cannot grow a buffer it may drop a character and carry on, so its failures are noted here. */
static _Thread_local bool allocation_failed;

/* If the character that its parser drops is a closing quote, it overruns a buffer. So a parse holds back
 * enough memory to finish with, and gives that up at the first failure. */
enum { RESERVE_PER_BYTE = 64 };
static _Thread_local void *reserve;

static void *allocate(size_t size)
{
    void *block = calloc(1, size);
    allocation_failed |= !block;
    if (block || !reserve)
        return block;
    free(reserve);
    reserve = NULL;
    return calloc(1, size);
}

__attribute__((constructor)) static void watch_allocations(void)
{
    json_set_alloc_funcs(allocate, free);
}

json_t *encode_number(double value)
{
    if (!isfinite(value))
        return json_null();
    return value == round(value) && fabs(value) < 0x1p53 ? json_integer((json_int_t)value) : json_real(value);
}

json_t *encode_text(const char *text)
{
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    if (!ascii)
        return string;
    for (char *c = ascii; *c; c++)
        if ((unsigned char)*c >= 0x80)
            *c = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

static void drop_if_failed(json_t **value, int code)
{
    if (code != 0) {
        json_decref(*value);
        *value = NULL;
    }
}

void append_item(json_t **array, json_t *item)
{
    drop_if_failed(array, json_array_append_new(*array, item));
}

void put_member(json_t **object, const char *key, json_t *member)
{
    drop_if_failed(object, json_object_set_new(*object, key, member));
}

void put_members(json_t **object, json_t *members)
{
    drop_if_failed(object, json_object_update_new(*object, members));
}

double number_member(const json_t *object, const char *key)
{
    const json_t *member = json_object_get(object, key);
    return json_is_number(member) ? json_number_value(member) : NAN;
}

const char *text_member(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

status write_json(json_t *value, int digits, arena *memory, const char **text, message *why)
{
    allocation_failed = false;
    char *dumped = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION((size_t)digits));
    *text = dumped && !allocation_failed ? arena_copy_text(memory, dumped, strlen(dumped)) : NULL;
    free(dumped);
    json_decref(value);
    return *text ? STATUS_OK : OUT_OF_MEMORY(why);
}

status read_json(const char *text, json_t **value, message *why)
{
    json_error_t error = {0};
    allocation_failed = false;
    *value = NULL;
    reserve = malloc(RESERVE_PER_BYTE * (strlen(text) + RESERVE_PER_BYTE));
    if (!reserve)
        return OUT_OF_MEMORY(why);
    *value = json_loads(text, 0, &error);
    free(reserve);
    reserve = NULL;
    if (!allocation_failed)
        return *value ? STATUS_OK
                      : BAD_INPUT(why, "the database is damaged (%s); use a copy, or tune again", error.text);
    json_decref(*value);
    *value = NULL;
    return OUT_OF_MEMORY(why);
}

json_t *stored_json(const char *text)
{
    json_t *value;
    return read_json(text, &value, &(message){""}) == STATUS_OK ? value : NULL;
}
