/* Building JSON with one check at the end. Builders return NULL when memory runs out, and whatever is given
 * a NULL part becomes NULL itself, as with Jansson's json_pack. Parts that are passed in are taken over. */
#pragma once

#include "common/arena.h"
#include "common/status.h"

#include <jansson.h>

/* Significant digits: enough to read the same double back, and few enough for 0.07 to stay 0.07. */
enum { EXACT_DIGITS = 17, SHOWN_DIGITS = 15 };

/* An integer if it is whole, and null if it is not finite. */
json_t *encode_number(double value);

/* If the text is not UTF-8, its bytes beyond ASCII become '?'. */
json_t *encode_text(const char *text);

void append_item(json_t **array, json_t *item);
void put_member(json_t **object, const char *key, json_t *member);
void put_members(json_t **object, json_t *members);

/* NaN, or "", if the member is absent or of another kind. */
double number_member(const json_t *object, const char *key);
const char *text_member(const json_t *object, const char *key);

/* Compact text in `memory`. */
status write_json(json_t *value, int digits, arena *memory, const char **text, message *why);

/* For text from the database. The caller owns the value. */
status read_json(const char *text, json_t **value, message *why);

/* The same as a builder, for text that has been read once already. */
json_t *stored_json(const char *text);
