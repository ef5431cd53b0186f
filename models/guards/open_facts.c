#include "models/guards/open_facts.h"

#include <math.h>

/* As on a Tomahawk 3, whose alpha is 1/4 of half the pool. */
static void assume_low_alpha(fabric *net, settings *values, arena *memory)
{
    (void)net, (void)memory;
    values->entries[SETTING_DYNAMIC_TH].value = -3;
}

/* A Spectrum-2's lossless pool, the smallest of the chips that we know. */
static void assume_small_pool(fabric *net, settings *values, arena *memory)
{
    (void)values;
    message ignored;
    (void)fabric_bound_pools(&net->network, (interval){-INFINITY, 11.6e6}, memory, &ignored);
}

/* What one public report needed to match a Trident 3. */
static void assume_late_cnps(fabric *net, settings *values, arena *memory)
{
    (void)values, (void)memory;
    net->feedback.delay_ps = sim_from_seconds(55e-6);
}

static void assume_queued_cnps(fabric *net, settings *values, arena *memory)
{
    (void)values, (void)memory;
    net->feedback.waits_in_queues = true;
}

const open_fact open_facts[OPEN_FACT_COUNT] = {
    [FACT_PFC_ALPHA] = {"pfc_alpha", "pfc_alpha 1/8", assume_low_alpha},
    [FACT_SWITCH_BUFFER] = {"switch_buffer", "an 11.6MB buffer", assume_small_pool},
    [FACT_FEEDBACK_DELAY] = {"feedback_delay", "CNPs 55us late", assume_late_cnps},
    [FACT_CNP_QUEUE] = {"cnp_queue", "CNPs behind data", assume_queued_cnps},
};
