#include "tuner/json/form.h"

#include <limits.h>
#include <math.h>
#include <string.h>

double finite_or_nan(double value)
{
    return isfinite(value) ? value : NAN;
}

void *boxed(arena *memory, const void *value, size_t size)
{
    void *copy = arena_take(memory, 1, size);
    return copy ? memcpy(copy, value, size) : NULL;
}

/* ---- Scalars ---- */

static json_t *encode_scalar(const json_form *form, const void *value)
{
    if (form == &number_form)
        return encode_number(*(const double *)value);
    if (form == &real_form)
        return isfinite(*(const double *)value) ? json_real(*(const double *)value) : json_null();
    if (form == &text_form)
        return *(const char *const *)value ? encode_text(*(const char *const *)value) : json_null();
    if (form == &flag_form)
        return json_boolean(*(const bool *)value);
    return json_integer(form == &int_form ? *(const int *)value : *(const int64_t *)value);
}

static status decode_scalar(const json_form *form, const json_t *json, void *value, arena *memory,
                            message *why)
{
    const json_int_t whole = json_integer_value(json);
    if (form == &number_form || form == &real_form)
        *(double *)value = json_is_number(json) ? json_number_value(json) : NAN;
    else if (form == &text_form)
        *(const char **)value = json_is_string(json) ? kept_text(memory, json_string_value(json)) : "";
    else if (form == &flag_form)
        *(bool *)value = json_is_true(json);
    else if (form == &int64_form)
        *(int64_t *)value = whole;
    else if (whole >= INT_MIN && whole <= INT_MAX)
        *(int *)value = (int)whole;
    else
        return BAD_INPUT(why, "the database holds a damaged count");
    return STATUS_OK;
}

#define SCALAR_FORM(type)                                  \
    {                                                      \
        .size = sizeof(type), encode_scalar, decode_scalar \
    }
const json_form number_form = SCALAR_FORM(double), real_form = SCALAR_FORM(double),
                int_form = SCALAR_FORM(int), int64_form = SCALAR_FORM(int64_t), flag_form = SCALAR_FORM(bool),
                text_form = SCALAR_FORM(const char *);

json_t *encode_word(const json_form *form, const void *value)
{
    return json_string(form->words[form->size == sizeof(bool) ? *(const bool *)value : *(const int *)value]);
}

/* A missing word is the first. */
status decode_word(const json_form *form, const json_t *json, void *value, arena *memory, message *why)
{
    (void)memory;
    const char *word = json_is_string(json) ? json_string_value(json) : form->words[0];
    int index = 0;
    while (index < form->word_count && strcmp(form->words[index], word) != 0)
        index++;
    if (index == form->word_count)
        return BAD_INPUT(why, "the database holds the unknown word '%.40s'", word);
    if (form->size == sizeof(bool))
        *(bool *)value = index;
    else
        *(int *)value = index;
    return STATUS_OK;
}

/* ---- Structs ---- */

/* Every LIST_OF has this layout, and every pointer that of its first member. Both are copied in and out,
 * since they are of other types. */
typedef LIST_OF(char) any_list;

static size_t holder_size(const json_field *field)
{
    return field->held == HELD_IN_LIST ? sizeof(any_list) : sizeof(char *);
}

static bool is_absent_scalar(const json_form *form, const void *value)
{
    return form == &text_form ? !*(const char *const *)value
                              : form == &number_form && isnan(*(const double *)value);
}

static json_t *encode_list(const json_form *form, const char *items, int count)
{
    json_t *array = json_array();
    for (int i = 0; items && i < count; i++)
        append_item(&array, form_encode(form, items + (size_t)i * form->size));
    return array;
}

static void put_field(json_t **object, const json_field *field, const void *place)
{
    any_list holder = {0};
    if (field->held != HELD_IN_PLACE)
        memcpy(&holder, place, holder_size(field));
    const bool is_absent =
        field->held == HELD_IN_PLACE ? is_absent_scalar(field->form, place) : !holder.items;
    if (is_absent && (field->is_optional || !field->key))
        return;
    json_t *member = field->held == HELD_IN_LIST ? encode_list(field->form, holder.items, holder.count)
                     : is_absent
                         ? json_null()
                         : form_encode(field->form, field->held == HELD_IN_PLACE ? place : holder.items);
    if (field->key)
        put_member(object, field->key, member);
    else
        put_members(object, member);
}

json_t *encode_struct(const json_form *form, const void *value)
{
    json_t *object = json_object();
    for (const json_field *field = form->fields; field->form; field++)
        put_field(&object, field, (const char *)value + field->offset);
    return object;
}

/* A struct among its owner's fields is there if its first field is. */
static bool is_there(const json_field *field, const json_t *json)
{
    return field->held == HELD_IN_LIST ? json_is_array(json)
           : field->form->words        ? json_is_string(json)
           : field->key                ? json_is_object(json)
                                       : json_object_get(json, field->form->fields->key) != NULL;
}

static status decode_held(const json_field *field, const json_t *json, void *place, arena *memory,
                          message *why)
{
    const json_form *form = field->form;
    any_list holder = {0};
    if (is_there(field, json)) {
        holder.count = holder.capacity = field->held == HELD_IN_LIST ? (int)json_array_size(json) : 1;
        holder.items = arena_take(memory, (size_t)holder.count, form->size);
        if (!holder.items)
            return OUT_OF_MEMORY(why);
    }
    memcpy(place, &holder, holder_size(field));
    for (size_t i = 0; i < (size_t)holder.count; i++)
        TRY(form->decode(form, field->held == HELD_IN_LIST ? json_array_get(json, i) : json,
                         holder.items + i * form->size, memory, why));
    return STATUS_OK;
}

status decode_struct(const json_form *form, const json_t *json, void *value, arena *memory, message *why)
{
    for (const json_field *field = form->fields; field->form; field++) {
        const json_t *member = field->key ? json_object_get(json, field->key) : json;
        void *place = (char *)value + field->offset;
        if (field->held != HELD_IN_PLACE)
            TRY(decode_held(field, member, place, memory, why));
        else if (field->form == &text_form && field->is_optional && !json_is_string(member))
            *(const char **)place = NULL;
        else
            TRY(field->form->decode(field->form, member, place, memory, why));
    }
    return STATUS_OK;
}

status form_decode(const json_form *form, const json_t *json, void *value, arena *memory, message *why)
{
    TRY(form->decode(form, json, value, memory, why));
    return memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

status form_read(const json_form *form, const char *text, void *value, arena *memory, message *why)
{
    json_t *json;
    TRY(read_json(text, &json, why));
    const status code = form_decode(form, json, value, memory, why);
    json_decref(json);
    return code;
}
