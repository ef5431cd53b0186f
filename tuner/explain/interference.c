#include "tuner/explain/interference.h"

#include "tuner/explain/what_if.h"

#include <math.h>
#include <stdlib.h>

static const double LEAST_SHARE = 0.01, ROUND_TRIP_PS = 10e6;

enum { TODAY, NO_PAUSE, FIRST_WITHOUT };

typedef struct {
    int victim, culprit;
    double share; /* of the victim's time */
} harm;

/* How long a link holds traffic back, in the directions that all these tenants use. A queue counts by the
 * round trips that it adds. */
static double held_ps(const observed_run *today, unsigned tenants, int link)
{
    double total_ps = 0;
    for (int p = 2 * link; p <= 2 * link + 1; p++) {
        const sim_port_counters *own = &today->counters[p];
        const sim_port *port = &today->model->net.network.ports[p];
        if ((own->tenants & tenants) == tenants)
            total_ps += own->queue_byte_ps / (port->bytes_per_ps * ROUND_TRIP_PS) + own->paused_ps;
    }
    return total_ps;
}

static named_links worst_links(const observed_run *today, unsigned tenants, arena *memory)
{
    const sim_network *network = &today->model->net.network;
    named_links links = {0};
    double ceiling_ps = INFINITY;
    for (int named = 0; named < NAMED_LINKS; named++) {
        int worst = -1;
        double worst_ps = 0;
        for (int link = 0; link < network->port_count / 2; link++) {
            const double own_ps = held_ps(today, tenants, link);
            if (own_ps > worst_ps && own_ps < ceiling_ps) {
                worst = link;
                worst_ps = own_ps;
            }
        }
        if (worst < 0)
            break;
        const link_ends ends = fabric_link_ends(network, 2 * worst);
        (void)LIST_PUSH(memory, &links, name_link(&ends, memory));
        ceiling_ps = worst_ps;
    }
    return links;
}

/* Two jobs that share no link can still share a buffer, and then the victim's own links show it. */
static interference describe(const observed_run *today, const what_if *cases, harm found, arena *memory)
{
    const together *jobs = together_of(today->work);
    const unsigned victim = 1U << found.victim;
    const double time_us = cases[TODAY].member_times_us[found.victim], lost_us = found.share * time_us;
    const named_links shared = worst_links(today, victim | 1U << found.culprit, memory);
    return (interference){
        jobs->members[found.victim].name,
        jobs->members[found.culprit].name,
        lost_us,
        found.share,
        finite_or_nan(clamped((time_us - cases[NO_PAUSE].member_times_us[found.victim]) / lost_us, 0, 1)),
        shared.count > 0 ? shared : worst_links(today, victim, memory)};
}

static int by_share(const void *a, const void *b)
{
    const harm *own = a, *other = b;
    return own->share != other->share
               ? (own->share < other->share ? 1 : -1)
               : (own->victim - other->victim) * MAX_MEMBERS + own->culprit - other->culprit;
}

status interference_find(const inquiry *asked, const observed_run *today, arena *memory, interferences *found,
                         message *why)
{
    const int count = together_of(today->work)->count;
    what_if cases[FIRST_WITHOUT + MAX_MEMBERS] = {[NO_PAUSE].without = CAUSE_BIT(CAUSE_PAUSE_SPREADING)};
    harm harms[MAX_MEMBERS * MAX_MEMBERS];
    size_t harm_count = 0;
    for (int m = 0; m < count; m++)
        cases[FIRST_WITHOUT + m].absent = 1U << m;
    expect_cases(asked, "finding who slows whom", 0);
    TRY(what_if_run(asked, cases, FIRST_WITHOUT + count, why));
    for (int victim = 0; victim < count; victim++)
        for (int culprit = 0; culprit < count; culprit++) {
            const what_if *without = &cases[FIRST_WITHOUT + culprit];
            const double share = 1 - without->member_times_us[victim] / cases[TODAY].member_times_us[victim];
            if (victim != culprit && !isnan(without->time_us) &&
                share >= greater(LEAST_SHARE, today->outcome.members[victim].measured.of[METRIC_TIME_ERROR]))
                harms[harm_count++] = (harm){victim, culprit, share};
        }
    qsort(harms, harm_count, sizeof *harms, by_share);
    *found = (interferences){0};
    (void)LIST_RESERVE(memory, found);
    for (size_t i = 0; i < harm_count; i++)
        (void)LIST_PUSH(memory, found, describe(today, cases, harms[i], memory));
    return memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

message interference_line(const interference *entry)
{
    message text;
    message_set(&text, "%s loses %.0f%% of its time (%s) to %s", entry->job, 100 * entry->share,
                metric_text(METRIC_ITERATION_TIME, entry->time_us).text, entry->slowed_by);
    for (int i = 0; i < entry->links.count && i < 3; i++)
        message_append(&text, "%s%s - %s", i == 0 ? ", most at " : ", ", entry->links.items[i].a,
                       entry->links.items[i].b);
    if (entry->pause_share >= 0.05)
        message_append(&text, ". %.0f%% of that is pause, spreading from congestion elsewhere",
                       100 * entry->pause_share);
    message_append(&text, ".");
    return text;
}
