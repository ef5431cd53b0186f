#include "tests/support/values.h"

#include <stdlib.h>

static json_t *kept_values;

json_t *kept_value(json_t *value)
{
    if (!kept_values)
        kept_values = json_array();
    append_item(&kept_values, value);
    require(kept_values);
    return value;
}

json_t *parsed(const char *text)
{
    json_t *value;
    assert_ok(read_json(text, &value, &said));
    return kept_value(value);
}

json_t *at(json_t *value, const char *path)
{
    for (char *rest = formatted("%s", path); rest;) {
        const char *step = strsep(&rest, ".");
        value = json_is_array(value) ? json_array_get(value, strtoul(step, NULL, 10))
                                     : json_object_get(value, step);
        if (!value)
            fail_at(__FILE__, __LINE__, "the JSON has no '%s' of '%s'", step, path);
    }
    return value;
}

double number_at(json_t *value, const char *path)
{
    require(json_is_number(at(value, path)));
    return json_number_value(at(value, path));
}

const char *text_at(json_t *value, const char *path)
{
    require(json_is_string(at(value, path)));
    return json_string_value(at(value, path));
}

void values_release(void)
{
    json_decref(kept_values);
    kept_values = NULL;
}

int values_leave(void **state)
{
    values_release();
    return scratch_leave(state);
}
