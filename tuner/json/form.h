/* How a C type is written as JSON. A struct's form is a table of its fields, which drives both directions.
 *
 * A value is absent if it is NaN, a null text, a null pointer, or a list without an array. An absent value is
 * written as null, or as [] for a list, unless its field is optional. Decoding takes a member that is
 * missing, or of another kind, as absent; but a text that is not optional becomes "", an integer 0 and a flag
 * false. */
#pragma once

#include "tuner/json/json.h"

#include <stdint.h>

typedef struct json_form json_form;

typedef enum { HELD_IN_PLACE, HELD_BY_POINTER, HELD_IN_LIST } field_holding;

typedef struct {
    const char *key; /* or NULL for a struct whose fields stand among those of its owner */
    size_t offset;
    const json_form *form;
    field_holding held;
    bool is_optional;
} json_field;

struct json_form {
    size_t size;
    json_t *(*encode)(const json_form *form, const void *value);
    /* `json` is NULL for a missing member. What the value points at goes in `memory`. */
    status (*decode)(const json_form *form, const json_t *json, void *value, arena *memory, message *why);
    const json_field *fields; /* of a struct; ended by one without a form */
    const char *const *words; /* of an enum or a flag */
    int word_count;
};

/* A whole number is written as an integer, but for real_form. */
extern const json_form number_form, real_form, int_form, int64_form, flag_form, text_form;

/* What follows the key in a json_field. */
#define SCALAR(type, member) \
    .offset = offsetof(type, member), \
    .form = _Generic(((type *)0)->member, double: &number_form, int: &int_form, int64_t: &int64_form, uint64_t: &int64_form, bool: &flag_form, const char *: &text_form)
#define IN_PLACE(type, member, its_form) .offset = offsetof(type, member), .form = &(its_form)
#define BY_POINTER(type, member, its_form) IN_PLACE(type, member, its_form), .held = HELD_BY_POINTER
#define IN_LIST(type, member, item_form) IN_PLACE(type, member, item_form), .held = HELD_IN_LIST

/* Initialisers of forms. */
#define STRUCT_FORM(type, its_fields)                                      \
    {                                                                      \
        sizeof(type), encode_struct, decode_struct, .fields = (its_fields) \
    }
#define WORD_FORM(type, names, count)                                                   \
    {                                                                                   \
        sizeof(type), encode_word, decode_word, .words = (names), .word_count = (count) \
    }

json_t *encode_struct(const json_form *form, const void *value);
status decode_struct(const json_form *form, const json_t *json, void *value, arena *memory, message *why);
json_t *encode_word(const json_form *form, const void *value);
status decode_word(const json_form *form, const json_t *json, void *value, arena *memory, message *why);

/* NULL when memory runs out. */
static inline json_t *form_encode(const json_form *form, const void *value)
{
    return form->encode(form, value);
}

/* It sets every field that the form has, and no other. */
status form_decode(const json_form *form, const json_t *json, void *value, arena *memory, message *why);

/* The same for text from the database. */
status form_read(const json_form *form, const char *text, void *value, arena *memory, message *why);

/* A copy in the arena, for a field that is held by a pointer; NULL when memory runs out. */
#define BOXED(memory, type, ...) ((type *)boxed(memory, (type[]){__VA_ARGS__}, sizeof(type)))
void *boxed(arena *memory, const void *value, size_t size);

/* NULL when memory runs out. */
static inline const char *kept_text(arena *memory, const char *text)
{
    return arena_format(memory, "%s", text);
}

/* JSON has no infinity, so a value that is to be stored has none either. */
double finite_or_nan(double value);
