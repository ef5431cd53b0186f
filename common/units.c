#include "common/units.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A value is number * multiplier / divisor. Dividing, where a unit is small, keeps 20% equal to 0.2. */
typedef struct {
    const char *name;
    double multiplier, divisor;
} unit;

typedef struct {
    const unit *units; /* the first `printed` are for output, smallest first; the rest are only read */
    int count, printed;
    const char *expected;
} unit_family;

static const unit plain_units[] = {{"", 1, 1}};
static const unit fraction_units[] = {{"%", 1, 100}, {"", 1, 1}};
static const unit byte_units[] = {{"B", 1, 1},        {"KB", 1e3, 1},     {"MB", 1e6, 1},
                                  {"GB", 1e9, 1},     {"TB", 1e12, 1},    {"PB", 1e15, 1},
                                  {"KiB", 0x1p10, 1}, {"MiB", 0x1p20, 1}, {"GiB", 0x1p30, 1},
                                  {"TiB", 0x1p40, 1}, {"bytes", 1, 1},    {"", 1, 1}};
static const unit rate_units[] = {
    {"bps", 1, 1},      {"Kbps", 1e3, 1},   {"Mbps", 1e6, 1}, {"Gbps", 1e9, 1},   {"Tbps", 1e12, 1},
    {"b/s", 1, 1},      {"Kb/s", 1e3, 1},   {"Mb/s", 1e6, 1}, {"Gb/s", 1e9, 1},   {"Tb/s", 1e12, 1},
    {"Mbit/s", 1e6, 1}, {"Gbit/s", 1e9, 1}, {"G", 1e9, 1},    {"Tbit/s", 1e12, 1}};
static const unit time_units[] = {{"ns", 1, 1e9}, {"us", 1, 1e6}, {"ms", 1, 1e3},
                                  {"s", 1, 1},    {"µs", 1, 1e6}, {"μs", 1, 1e6}};

static const unit_family families[] = {
    [UNIT_NUMBER] = {plain_units, 1, 1, "a number"},
    [UNIT_COUNT] = {plain_units, 1, 1, "a whole number"},
    [UNIT_BYTES] = {byte_units, COUNT_OF(byte_units), 6, "a size such as 400KB or 16MiB"},
    [UNIT_RATE] = {rate_units, COUNT_OF(rate_units), 5, "a rate with its unit, such as 400Gbps"},
    [UNIT_TIME] = {time_units, COUNT_OF(time_units), 4,
                   "a time with its unit (ns, us, ms or s), such as 1us"},
    [UNIT_FRACTION] = {fraction_units, COUNT_OF(fraction_units), 1, "a share such as 20% or 0.2"},
};

/* Letter case is free, but for the one letter that tells bits from bytes: 50GB/s and 4Mb are refused. */
static bool confuses_bits_and_bytes(const char *name, size_t length, unit_kind kind)
{
    bool has_lower = false, has_upper = false;
    for (size_t i = 0; i < length; i++) {
        has_lower |= islower((unsigned char)name[i]) != 0;
        has_upper |= isupper((unsigned char)name[i]) != 0;
    }
    if (kind == UNIT_RATE && memchr(name, 'B', length))
        return has_lower || memchr(name, '/', length);
    return kind == UNIT_BYTES && has_upper && name[length - 1] == 'b';
}

static const unit *find_unit(const char *name, unit_kind kind)
{
    size_t length = strlen(name);
    while (length > 0 && isspace((unsigned char)name[length - 1]))
        length--;
    if (confuses_bits_and_bytes(name, length, kind))
        return NULL;
    const unit_family *family = &families[kind];
    for (int i = 0; i < family->count; i++)
        if (strlen(family->units[i].name) == length && strncasecmp(family->units[i].name, name, length) == 0)
            return &family->units[i];
    return NULL;
}

status units_parse(const char *text, unit_kind kind, double *value, message *why)
{
    const char *start = text + strspn(text, " \t");
    char *end;
    const double number = strtod(start, &end);
    const size_t digits = (size_t)(end - start);
    const bool is_decimal = digits > 0 && strspn(start, "+-.0123456789eE") >= digits;
    const unit *found = is_decimal ? find_unit(end + strspn(end, " \t"), kind) : NULL;
    if (!found)
        return BAD_INPUT(why, "expected %s, found '%.80s'", families[kind].expected, text);

    double scaled = number * found->multiplier / found->divisor;
    if (!isfinite(scaled))
        return BAD_INPUT(why, "'%.80s' is too large", text);
    if (kind == UNIT_BYTES && found->multiplier > 1)
        scaled = round(scaled);
    if ((kind == UNIT_COUNT || kind == UNIT_BYTES) && scaled != round(scaled))
        return BAD_INPUT(why, "expected a whole number%s, found '%.80s'",
                         kind == UNIT_BYTES ? " of bytes" : "", text);
    *value = scaled + 0.0; /* no negative zero */
    return STATUS_OK;
}

status units_parse_within(const char *text, unit_kind kind, double low, double high, double *value,
                          message *why)
{
    TRY(units_parse(text, kind, value, why));
    if (*value < low || *value > high)
        return BAD_INPUT(why, "expected %s to %s, found '%.80s'", units_exact(low, kind).text,
                         units_exact(high, kind).text, text);
    return STATUS_OK;
}

static double in_unit(double value, const unit *of)
{
    return value * of->divisor / of->multiplier;
}

/* The largest printed unit in which the value is at least `least`. Zero gets the base unit. */
static const unit *largest_unit(double value, unit_kind kind, double least)
{
    const unit_family *family = &families[kind];
    if (value == 0 && kind == UNIT_TIME)
        return &family->units[1];
    int index = family->printed - 1;
    while (index > 0 && fabs(in_unit(value, &family->units[index])) < least)
        index--;
    return &family->units[index];
}

unit_text units_rounded(double value, unit_kind kind)
{
    const unit *chosen = largest_unit(value, kind, 0.99995);
    const double number = in_unit(value, chosen);
    const char *space = isalpha((unsigned char)chosen->name[0]) ? " " : "";
    unit_text out;
    if (fabs(number) >= 9999.5)
        text_format(out.text, sizeof out.text, "%.0f%s%s", number, space, chosen->name);
    else
        text_format(out.text, sizeof out.text, "%.4g%s%s", number, space, chosen->name);
    return out;
}

unit_text units_exact(double value, unit_kind kind)
{
    const unit *chosen = largest_unit(value, kind, 1);
    if (kind == UNIT_BYTES && value != 0 && fmod(value, 1000) != 0)
        chosen = find_unit(fmod(value, 0x1p20) == 0 ? "MiB" : fmod(value, 0x1p10) == 0 ? "KiB" : "B", kind);
    unit_text out;
    text_format(out.text, sizeof out.text, "%.15g%s", in_unit(value, chosen), chosen->name);
    return out;
}

static int compare_numbers(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

void sort_numbers(double *values, int count)
{
    if (count > 1)
        qsort(values, (size_t)count, sizeof *values, compare_numbers);
}
