#include "tuner/devices/driver.h"

#include "common/units.h"

#include <math.h>
#include <string.h>

double link_buffer_bytes(const switch_link *link, const char *profile_name)
{
    for (int g = 0; g < link->group_count; g++)
        if (!link->groups[g].profile || strcmp(link->groups[g].profile, profile_name) == 0)
            return link->groups[g].buffer_bytes;
    return 0;
}

ecn_value ecn_value_of(double number)
{
    ecn_value value = {.number = number};
    text_format(value.text, sizeof value.text, "%.0f", number);
    return value;
}

status ecn_value_read(const json_t *object, const char *key, double default_number, ecn_value *value,
                      message *why)
{
    return ecn_value_decode(json_object_get(object, key), key, default_number, value, why);
}

status ecn_value_decode(const json_t *member, const char *key, double default_number, ecn_value *value,
                        message *why)
{
    if (!member || json_is_null(member)) {
        *value = (ecn_value){.number = default_number};
        return STATUS_OK;
    }
    double number = json_is_number(member) ? json_number_value(member) : NAN;
    if (json_is_string(member) &&
        units_parse(json_string_value(member), UNIT_COUNT, &number, why) != STATUS_OK)
        number = NAN;
    if (!(number >= 0 && number < 0x1p53 && number == round(number)))
        return FAIL(STATUS_FAILED, why, "the switch's %s is not a whole number", key);
    *value = ecn_value_of(number);
    return STATUS_OK;
}

/* Fill levels go by their text, so that a rollback does not depend on the inventory's idea of the buffer. */
bool ecn_values_equal(const ecn_value *a, const ecn_value *b)
{
    const bool are_levels = strchr(a->text, '%') && strchr(b->text, '%');
    return are_levels || (isnan(a->number) && isnan(b->number)) ? strcmp(a->text, b->text) == 0
                                                                : a->number == b->number;
}

bool profiles_equal(const profile *a, const profile *b)
{
    for (int id = ECN_KMIN; id <= ECN_PMAX; id++)
        if (!ecn_values_equal(&a->ecn[id], &b->ecn[id]))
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
    for (const ecn_value *each = values->ecn; each < values->ecn + ECN_PMAX; each++) {
        const bool has_own_unit =
            isnan(each->number) || (strchr(each->text, ' ') && !strstr(each->text, " bytes"));
        message_append(&text, "%s / ",
                       has_own_unit ? each->text : units_exact(each->number, UNIT_BYTES).text);
    }
    message_append(&text, "%.0f%%", values->ecn[ECN_PMAX].number);
    return text;
}
