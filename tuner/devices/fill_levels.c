#include "tuner/devices/fill_levels.h"

#include "common/units.h"

#include <math.h>
#include <stdlib.h>

ecn_value fill_level_of(double percent, double buffer_bytes)
{
    ecn_value level = {.number = buffer_bytes > 0 ? round(percent * buffer_bytes / 100) : NAN};
    text_format(level.text, sizeof level.text, "%.0f%%", percent);
    return level;
}

int fill_level_percent(const ecn_value *level)
{
    return (int)strtol(level->text, NULL, 10);
}

static status fit(const char *name, double bytes, double buffer_bytes, double most_rounding, ecn_value *level,
                  message *why)
{
    *level = fill_level_of(lesser(round(100 * bytes / buffer_bytes), 100), buffer_bytes);
    const double moved_bytes = fabs(level->number - bytes);
    if (moved_bytes <= most_rounding * bytes)
        return STATUS_OK;
    return BAD_INPUT(
        why,
        "%s is %s, but the nearest fill level is %s of the queue_buffer, or %s; that is %.1f%% off, "
        "and max_rounding allows %.3g%%",
        name, units_exact(bytes, UNIT_BYTES).text, level->text, units_exact(level->number, UNIT_BYTES).text,
        100 * moved_bytes / bytes, 100 * most_rounding);
}

status fill_levels_fit(profile *values, double buffer_bytes, double most_rounding, message *why)
{
    ecn_value low, high;
    TRY(fit("kmin", values->ecn[ECN_KMIN].number, buffer_bytes, most_rounding, &low, why));
    TRY(fit("kmax", values->ecn[ECN_KMAX].number, buffer_bytes, most_rounding, &high, why));
    if (ecn_values_equal(&low, &high))
        return BAD_INPUT(
            why,
            "kmin and kmax both come to %s of the queue_buffer, but a drop profile needs two fill levels",
            low.text);
    values->ecn[ECN_KMIN] = low;
    values->ecn[ECN_KMAX] = high;
    return STATUS_OK;
}
