#include "models/readers/device_settings/roce_queue.h"

#include <ctype.h>
#include <stdlib.h>

#define REMAPPED \
    "its maps send DSCP %d to queue %d, which is taken for RoCE's; if your NICs use another DSCP, name its queue"

void number_range_read(const char **at, long *first, long *last)
{
    char *end;
    *first = *last = strtol(*at, &end, 10);
    if (*end == '-' && isdigit((unsigned char)end[1]))
        *last = strtol(end + 1, &end, 10);
    *at = end;
}

bool number_list_has(const char *list, long wanted)
{
    for (long first, last; isdigit((unsigned char)*list); list += *list == ',') {
        number_range_read(&list, &first, &last);
        if (first <= wanted && wanted <= last)
            return true;
    }
    return false;
}

status roce_class_parse(const char *text, int *number, message *why)
{
    double value;
    TRY(units_parse_within(text, UNIT_COUNT, 0, SWITCH_CLASSES - 1, &value, why));
    *number = (int)value;
    return STATUS_OK;
}

static bool is_remapped(const port_survey *all)
{
    return !all->found->hints.has_queue && all->queue != DEFAULT_ROCE_QUEUE;
}

void survey_follow_maps(port_survey *all, const roce_maps *maps, const char *path)
{
    const int mapped = maps->queues[maps->priority];
    all->queue = all->found->hints.has_queue ? all->queue : mapped;
    if (is_remapped(all))
        warnings_note(&all->found->noticed, "%s: " REMAPPED, path, ROCE_DSCP, mapped);
    else if (all->queue != mapped && mapped != DEFAULT_ROCE_QUEUE)
        warnings_note(&all->found->noticed, "%s: queue %d is read, but its maps send DSCP %d to queue %d",
                      path, all->queue, ROCE_DSCP, mapped);
}

void unmarked_add(unmarked_ports *unmarked, const char *port)
{
    message_append(&unmarked->names, "%s%s", unmarked->count++ > 0 ? ", " : "", port);
}

status survey_close_queue(const port_survey *all, const unmarked_ports *unmarked, const char *path,
                          message *why)
{
    TRY(survey_close(all, path, why));
    if (all->count > 0 && unmarked->count > 0)
        warnings_note(&all->found->noticed,
                      "%s: %d ports have no ECN on queue %d, and are simulated like those that have: %.300s",
                      path, unmarked->count, all->queue, unmarked->names.text);
    if (all->count == 0 && is_remapped(all))
        message_append(&all->found->obstacle, "; " REMAPPED, ROCE_DSCP, all->queue);
    return STATUS_OK;
}
