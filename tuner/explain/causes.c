#include "tuner/explain/causes.h"

#include <math.h>

const char *const cause_names[CAUSE_COUNT] = {[CAUSE_STRAGGLER] = "straggler",
                                              [CAUSE_SLOW_LINK] = "slow-link",
                                              [CAUSE_OVERSUBSCRIPTION] = "oversubscription",
                                              [CAUSE_HASH_COLLISIONS] = "hash-collisions",
                                              [CAUSE_INCAST] = "incast",
                                              [CAUSE_HOST_OVERHEAD] = "host-overhead",
                                              [CAUSE_PAUSE_SPREADING] = "pause-spreading",
                                              [CAUSE_SLOW_RECOVERY] = "slow-recovery"};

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
static json_t *encode_hosts(const observed_run *run, const cause *each)
{
    const fabric *net = &run->model->net;
    const training *slowed = each->kind == CAUSE_STRAGGLER ? training_of(run->work) : NULL;
    json_t *hosts = json_array();
    for (int i = 0; slowed && i < slowed->plan.slowdowns.count && i < NAMED_LINKS; i++)
        append_item(
            &hosts,
            json_string(sim_node_name(
                            &net->network,
                            fabric_nic(net, slowed->sync.workers[slowed->plan.slowdowns.items[i].worker], 0))
                            .text));
    for (const link_ends *ends = each->seen.links; ends < each->seen.links + each->seen.link_count; ends++)
        if (ends->starts_at_host)
            append_item(&hosts, json_string(ends->a.text));
    return hosts;
}

static json_t *encode_cause(const explanation *found, const cause *each)
{
    json_t *links = json_array(), *remedies = json_array();
    for (const link_ends *ends = each->seen.links; ends < each->seen.links + each->seen.link_count; ends++)
        append_item(&links, json_pack("[ss]", ends->a.text, ends->b.text));
    for (const tried_remedy *one = each->remedies; one < each->remedies + each->remedy_count; one++)
        append_item(&remedies, json_pack("{ss ss? so}", "text", one->advice, "changes", one->changes, "gain",
                                         encode_number(one->gain)));
    json_t *object =
        json_pack("{ss so so so so so so}", "kind", cause_names[each->kind], "time_us",
                  encode_number(each->time_us), "share", encode_number(each->time_us / found->time_us),
                  "text", encode_text(cause_text(&found->today, each).text), "links", links, "hosts",
                  encode_hosts(&found->today, each), "remedies", remedies);
    if (each->kind == CAUSE_OVERSUBSCRIPTION)
        put_member(&object, "ratio", encode_number(each->seen.ratio));
    return object;
}

json_t *encode_causes(const explanation *found)
{
    json_t *list = json_array();
    for (const cause *each = found->causes; each < found->causes + found->cause_count; each++)
        append_item(&list, encode_cause(found, each));
    return list;
}

message cause_line(const json_t *encoded)
{
    message line;
    message_set(&line, "%.0f%% of the iteration: %s", 100 * number_member(encoded, "share"),
                text_member(encoded, "text"));
    return line;
}
