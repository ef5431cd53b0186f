#include "models/readers/counters/snapshot.h"

#include <stdlib.h>
#include <string.h>

static int compare_names(const char *a, const char *b)
{
    return a == b ? 0 : strverscmp(a, b);
}

static int compare_counters(const counter_reading *a, const counter_reading *b)
{
    int order = compare_names(a->device, b->device);
    order = order != 0 ? order : compare_names(a->port, b->port);
    return order != 0 ? order : a->id - b->id;
}

int counters_compare(const counter_reading *a, const counter_reading *b)
{
    const int order = compare_counters(a, b);
    return order != 0 ? order : b->queue - a->queue;
}

static int by_counter_and_source(const void *first, const void *second)
{
    const counter_reading *a = first, *b = second;
    const int order = counters_compare(a, b);
    return order != 0 ? order : a->source != b->source ? a->source - b->source : a->order - b->order;
}

static status refuse_twins(const counter_reading *first, const counter_reading *second, message *why)
{
    return BAD_LINE(
        second->path, second->line, why,
        "%s of %s%s%s has another value at %s:%d; a snapshot holds each counter once, so name each "
        "device and port by a prompt, a line such as '### gpu1 eth0' or the file's name",
        counter_table[first->id].name, *first->device ? first->device : "an unnamed device",
        *first->port ? ":" : "", first->port, first->path, first->line);
}

status counters_settle(snapshot *taken, message *why)
{
    counter_reading *readings = taken->readings.items;
    int kept = 0;
    if (taken->readings.count > 0)
        qsort(readings, (size_t)taken->readings.count, sizeof *readings, by_counter_and_source);
    for (const counter_reading *each = readings; each < LIST_END(&taken->readings); each++) {
        counter_reading *last = kept > 0 ? &readings[kept - 1] : NULL;
        if (!last || compare_counters(last, each) != 0 ||
            (last->queue != each->queue && each->id == COUNTER_SENT_BYTES))
            readings[kept++] = *each;
        else if (each->id >= COUNTER_COUNT) /* the first look at the clock, and the latest clearing */
            last->value =
                (each->value < last->value) == (each->id == COUNTER_CLOCK_MS) ? each->value : last->value;
        else if (last->queue == each->queue && last->source == each->source && last->value != each->value)
            return refuse_twins(last, each, why);
    }
    taken->readings.count = kept;
    return STATUS_OK;
}
