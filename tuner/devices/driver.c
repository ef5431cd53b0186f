#include "tuner/devices/driver.h"

#include "common/units.h"
#include "models/parsing/names.h"

#include <math.h>
#include <string.h>

static const switch_driver *const drivers[SWITCH_DRIVER_COUNT] = {&nvue_driver, &restconf_driver,
                                                                  &eapi_driver, &nxapi_driver, &junos_driver};

status driver_named(const char *name, const switch_driver **found, message *why)
{
    const char *names[COUNT_OF(drivers) + 1] = {0};
    for (int i = 0; i < COUNT_OF(drivers); i++)
        names[i] = drivers[i]->name;
    int index;
    TRY(names_choose(names, name, "driver", &index, why));
    *found = drivers[index];
    return STATUS_OK;
}

double link_buffer_bytes(const switch_link *link, const char *profile_name)
{
    for (int g = 0; g < link->group_count; g++)
        if (!link->groups[g].profile || strcmp(link->groups[g].profile, profile_name) == 0)
            return link->groups[g].buffer_bytes;
    return 0;
}

leaf leaf_of(double number)
{
    leaf value = {.number = number};
    text_format(value.text, sizeof value.text, "%.0f", number);
    return value;
}

status leaf_read(const json_t *object, const char *key, double default_number, leaf *value, message *why)
{
    return leaf_decode(json_object_get(object, key), key, default_number, value, why);
}

status leaf_decode(const json_t *member, const char *key, double default_number, leaf *value, message *why)
{
    if (!member || json_is_null(member)) {
        *value = (leaf){.number = default_number};
        return STATUS_OK;
    }
    double number = json_is_number(member) ? json_number_value(member) : NAN;
    if (json_is_string(member) &&
        units_parse(json_string_value(member), UNIT_COUNT, &number, why) != STATUS_OK)
        number = NAN;
    if (!(number >= 0 && number < 0x1p53 && number == round(number)))
        return FAIL(STATUS_FAILED, why, "the switch's %s is not a whole number", key);
    *value = leaf_of(number);
    return STATUS_OK;
}

/* Fill levels go by their text, so that a rollback does not depend on the inventory's idea of the buffer. */
bool leaves_equal(const leaf *a, const leaf *b)
{
    const bool are_levels = strchr(a->text, '%') && strchr(b->text, '%');
    return are_levels || (isnan(a->number) && isnan(b->number)) ? strcmp(a->text, b->text) == 0
                                                                : a->number == b->number;
}

bool profiles_equal(const profile *a, const profile *b)
{
    for (int id = LEAF_KMIN; id <= LEAF_PMAX; id++)
        if (!leaves_equal(&a->leaves[id], &b->leaves[id]))
            return false;
    return true;
}

bool profile_sets_equal(const profile_set *a, const profile_set *b)
{
    for (int p = 0; p < a->count; p++)
        if (!profiles_equal(&a->of[p], &b->of[p]))
            return false;
    return true;
}

const profile *profiles_find(const profile_set *set, const char *name)
{
    for (const profile *each = set->of; each < set->of + set->count; each++)
        if (strcmp(each->name, name) == 0)
            return each;
    return NULL;
}

status profiles_add(profile_set *set, const char *name, message *why)
{
    if (profiles_find(set, name))
        return STATUS_OK;
    if (set->count == MAX_PROFILES || strlen(name) >= NAME_SIZE)
        return FAIL(STATUS_FAILED, why, "expected at most %d profiles, with names of at most %d bytes",
                    MAX_PROFILES, NAME_SIZE - 1);
    profile *added = &set->of[set->count++];
    *added = (profile){0};
    text_format(added->name, sizeof added->name, "%s", name);
    return STATUS_OK;
}

message profile_text(const profile *values)
{
    message text = {""};
    for (const leaf *each = values->leaves; each < values->leaves + LEAF_PMAX; each++) {
        const bool has_own_unit =
            isnan(each->number) || (strchr(each->text, ' ') && !strstr(each->text, " bytes"));
        message_append(&text, "%s / ",
                       has_own_unit ? each->text : units_exact(each->number, UNIT_BYTES).text);
    }
    message_append(&text, "%.0f%%", values->leaves[LEAF_PMAX].number);
    return text;
}
