#include "tuner/tuning/toll.h"

static void keep_larger(barred_gain *kept, double gain, unsigned broken_guards)
{
    if (broken_guards && gain > kept->gain)
        *kept = (barred_gain){gain, broken_guards};
}

void toll_note(guard_toll *toll, const scenario *model, const comparison *tried)
{
    if (!keeps_limits(tried))
        return;
    unsigned open_facts = 0, bit = 1;
    for (int g = 0; g < model->tuning.guard_count; g++, bit *= 2)
        open_facts |= model->tuning.guards[g].kind == GUARD_OPEN_FACT ? bit : 0;
    if (is_safe(tried))
        toll->safe_gain = greater(tried->gain.mean, toll->safe_gain);
    keep_larger(&toll->by_any, tried->gain.mean, tried->broken_guards);
    if (!(tried->broken_guards & ~open_facts))
        keep_larger(&toll->by_open_facts, tried->gain.mean, tried->broken_guards);
}

guard_toll toll_excess(guard_toll of_trials, guard_toll of_final, double advised_gain)
{
    of_final.safe_gain = advised_gain;
    of_trials.safe_gain =
        greater(of_trials.safe_gain, advised_gain); /* no trial need be as simple as the advice */
    guard_toll excess = {0};
    const guard_toll both[] = {of_trials, of_final};
    for (const guard_toll *each = both; each < both + 2; each++) {
        keep_larger(&excess.by_any, each->by_any.gain - each->safe_gain, each->by_any.broken_guards);
        keep_larger(&excess.by_open_facts, each->by_open_facts.gain - each->safe_gain,
                    each->by_open_facts.broken_guards);
    }
    return excess;
}
