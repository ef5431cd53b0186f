#include "tuner/explain/interference.h"

#include "tuner/explain/what_if.h"
#include "tuner/json/json.h"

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

static json_t *worst_links(const observed_run *today, unsigned tenants)
{
    const sim_network *network = &today->model->net.network;
    json_t *links = json_array();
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
        append_item(&links, json_pack("[ss]", ends.a.text, ends.b.text));
        ceiling_ps = worst_ps;
    }
    return links;
}

/* Two jobs that share no link can still share a buffer, and then the victim's own links show it. */
static json_t *encode_harm(const observed_run *today, const what_if *cases, harm found)
{
    const together *jobs = together_of(today->work);
    const unsigned victim = 1U << found.victim;
    const double time_us = cases[TODAY].member_times_us[found.victim], lost_us = found.share * time_us;
    json_t *links = worst_links(today, victim | 1U << found.culprit);
    if (links && json_array_size(links) == 0) {
        json_decref(links);
        links = worst_links(today, victim);
    }
    return json_pack(
        "{so so so so so so}", "job", encode_text(jobs->members[found.victim].name), "slowed_by",
        encode_text(jobs->members[found.culprit].name), "time_us", encode_number(lost_us), "share",
        encode_number(found.share), "pause_spreading",
        encode_number(clamped((time_us - cases[NO_PAUSE].member_times_us[found.victim]) / lost_us, 0, 1)),
        "links", links);
}

static int by_share(const void *a, const void *b)
{
    const harm *own = a, *other = b;
    return own->share != other->share
               ? (own->share < other->share ? 1 : -1)
               : (own->victim - other->victim) * MAX_MEMBERS + own->culprit - other->culprit;
}

status interference_find(const inquiry *asked, const observed_run *today, json_t **found, message *why)
{
    const int count = together_of(today->work)->count;
    what_if cases[FIRST_WITHOUT + MAX_MEMBERS] = {[NO_PAUSE].without = CAUSE_BIT(CAUSE_PAUSE_SPREADING)};
    harm harms[MAX_MEMBERS * MAX_MEMBERS];
    size_t harm_count = 0;
    for (int m = 0; m < count; m++)
        cases[FIRST_WITHOUT + m].absent = 1U << m;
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
    *found = json_array();
    for (size_t i = 0; i < harm_count; i++)
        append_item(found, encode_harm(today, cases, harms[i]));
    return *found ? STATUS_OK : OUT_OF_MEMORY(why);
}

message interference_line(const json_t *entry)
{
    const json_t *link;
    size_t i;
    message text;
    message_set(&text, "%s loses %.0f%% of its time (%s) to %s", text_member(entry, "job"),
                100 * number_member(entry, "share"),
                metric_text(METRIC_ITERATION_TIME, number_member(entry, "time_us")).text,
                text_member(entry, "slowed_by"));
    json_array_foreach (json_object_get(entry, "links"), i, link)
        if (i < 3)
            message_append(&text, "%s%s - %s", i == 0 ? ", most at " : ", ",
                           json_string_value(json_array_get(link, 0)),
                           json_string_value(json_array_get(link, 1)));
    if (number_member(entry, "pause_spreading") >= 0.05)
        message_append(&text, ". %.0f%% of that is pause, spreading from congestion elsewhere",
                       100 * number_member(entry, "pause_spreading"));
    message_append(&text, ".");
    return text;
}
