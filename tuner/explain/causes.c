#include "tuner/explain/causes.h"

#include <math.h>

/* "leaf 8 - spine 11 and 3 more". */
static message links_text(const evidence *seen)
{
    message text = {"none"};
    if (seen->link_count > 0)
        message_set(&text, "%s - %s", seen->links[0].a.text, seen->links[0].b.text);
    if (seen->all_link_count > 1)
        message_append(&text, " and %d more", seen->all_link_count - 1);
    return text;
}

static message slow_link_text(const fabric *net, const evidence *seen)
{
    message text;
    message_set(&text, "The link %s - %s ", seen->links[0].a.text, seen->links[0].b.text);
    if (seen->worst_port < 0) {
        message_append(&text, "is down.");
    } else {
        const double speed_bps = net->network.ports[seen->worst_port].speed_bps;
        message_append(&text, "runs at %s in place of %s.", units_exact(speed_bps, UNIT_RATE).text,
                       units_exact(round(speed_bps * seen->ratio), UNIT_RATE).text);
    }
    if (seen->all_link_count > 1)
        message_append(&text, " %d more %s slow or down.", seen->all_link_count - 1,
                       seen->all_link_count > 2 ? "are" : "is");
    return text;
}

static message straggler_text(const training *slowed)
{
    const slowdown *first = slowed->plan.slowdowns.items;
    message text;
    message_set(&text, "The others wait for worker %d on server %d, which is slow to %s.", first->worker,
                slowed->sync.workers[first->worker], first->compute_factor > 1 ? "compute" : "communicate");
    for (const slowdown *each = first + 1;
         each < LIST_END(&slowed->plan.slowdowns) && each < first + NAMED_LINKS; each++)
        message_append(&text, " Worker %d on server %d is slow too.", each->worker,
                       slowed->sync.workers[each->worker]);
    return text;
}

static message cause_text(const observed_run *run, const cause *each)
{
    const evidence *seen = &each->seen;
    const message links = links_text(seen);
    message text;
    switch (each->kind) {
    case CAUSE_STRAGGLER:
        return straggler_text(training_of(run->work));
    case CAUSE_SLOW_LINK:
        return slow_link_text(&run->model->net, seen);
    case CAUSE_OVERSUBSCRIPTION:
        message_set(&text, "The uplinks are oversubscribed %.3g:1, and the job fills them: %s.", seen->ratio,
                    links.text);
        break;
    case CAUSE_HASH_COLLISIONS:
        message_set(&text, "Hashing crowds flows onto some links while others have room: %s.", links.text);
        break;
    case CAUSE_INCAST:
        message_set(&text, "Several senders meet at one receiver (incast): %s.", links.text);
        break;
    case CAUSE_HOST_OVERHEAD:
        message_set(&text, "The hosts spend %s on each piece, bucket or collective, one after another.",
                    units_exact(run->work->piece_overhead_s, UNIT_TIME).text);
        break;
    case CAUSE_PAUSE_SPREADING:
        message_set(&text, "Pause spreads, and holds up traffic that has no part in the congestion: %s.",
                    links.text);
        break;
    default:
        message_set(&text, "Senders regain their rate slowly after congestion, and links idle meanwhile: %s.",
                    links.text);
    }
    message_append(&text, "%s", is_amplifier(each->kind) ? " This can overlap other causes." : "");
    return text;
}

/* A straggler's NICs, or the hosts at the ends of the named links. */
static text_list list_hosts(const observed_run *run, const cause *each, arena *memory)
{
    const fabric *net = &run->model->net;
    const training *slowed = each->kind == CAUSE_STRAGGLER ? training_of(run->work) : NULL;
    text_list hosts = {0};
    for (int i = 0; slowed && i < slowed->plan.slowdowns.count && i < NAMED_LINKS; i++) {
        const int nic = fabric_nic(net, slowed->sync.workers[slowed->plan.slowdowns.items[i].worker], 0);
        (void)LIST_PUSH(memory, &hosts, kept_text(memory, sim_node_name(&net->network, nic).text));
    }
    for (const link_ends *ends = each->seen.links; ends < each->seen.links + each->seen.link_count; ends++)
        if (ends->starts_at_host)
            (void)LIST_PUSH(memory, &hosts, kept_text(memory, ends->a.text));
    return hosts;
}

static cause_summary summarise_cause(const explanation *found, const cause *each, arena *memory)
{
    cause_summary shown = {.kind = each->kind,
                           .time_us = each->time_us,
                           .share = each->time_us / found->time_us,
                           .text = kept_text(memory, cause_text(&found->today, each).text),
                           .hosts = list_hosts(&found->today, each, memory),
                           .ratio = each->kind == CAUSE_OVERSUBSCRIPTION ? each->seen.ratio : NAN};
    for (int i = 0; i < each->seen.link_count; i++)
        (void)LIST_PUSH(memory, &shown.links, name_link(&each->seen.links[i], memory));
    for (int r = 0; r < each->remedy_count; r++)
        (void)LIST_PUSH(memory, &shown.remedies, each->remedies[r]);
    return shown;
}

cause_summaries summarise_causes(const explanation *found, arena *memory)
{
    cause_summaries list = {0};
    for (const cause *each = found->causes; each < found->causes + found->cause_count; each++)
        (void)LIST_PUSH(memory, &list, summarise_cause(found, each, memory));
    return list;
}
