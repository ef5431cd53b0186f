#include "tuner/explain/remedies.h"

#include "models/fabric/capacity.h"
#include "tuner/explain/what_if.h"
#include "tuner/json/json.h"

#include <math.h>
#include <string.h>

enum { MAX_SIMULATIONS = 20, MAX_ADAPTIVE_CONNECTIONS = 5000 /* each becomes up to 32 flows */ };

typedef struct {
    const inquiry *asked;
    const job *work;
    arena *memory;
    int count, room;
    what_if cases[MAX_SIMULATIONS];
    int case_of[CAUSE_COUNT][MAX_REMEDIES];
    cause *owner; /* that remedies are being offered for */
} remedy_list;

static const char *joined(arena *memory, const what_if *tried)
{
    const char *text = tried->changes[0];
    for (const char *const *change = tried->changes + 1; text && *change; change++)
        text = arena_format(memory, "%s,%s", text, *change);
    return text;
}

/* Causes that share a remedy share its simulation. */
static void offer(remedy_list *list, const char *advice, what_if tried)
{
    cause *owner = list->owner;
    const char *changes = joined(list->memory, &tried);
    int index = 0;
    for (const char *other; index < list->count; index++)
        if ((other = joined(list->memory, &list->cases[index])) && changes && strcmp(other, changes) == 0)
            break;
    if (index == list->room || owner->remedy_count == MAX_REMEDIES)
        return;
    list->count += index == list->count;
    list->cases[index] = tried;
    list->case_of[owner->kind][owner->remedy_count] = index;
    owner->remedies[owner->remedy_count++] = (tried_remedy){advice, tried.without ? NULL : changes, 0};
}

static const char *assignment(const remedy_list *list, setting_id id, double value)
{
    const bool is_own =
        setting_place(id) == PLACE_JOB && settings_find(&list->asked->values, id, list->work->name) >= 0;
    return arena_format(list->memory, "%s%s%s=%s", setting_table[id].name, is_own ? "@" : "",
                        is_own ? list->work->name : "", setting_value_text(id, value).text);
}

static double today(const remedy_list *list, setting_id id)
{
    return settings_for_job(&list->asked->values, id, list->work->name);
}

static void offer_setting(remedy_list *list, const char *advice, setting_id id, double value)
{
    if (job_reads_setting(list->work, id) && value != today(list, id))
        offer(list, advice, (what_if){.changes = {assignment(list, id, value)}});
}

static void offer_adaptive_routing(remedy_list *list)
{
    if (list->work->demands.count <= MAX_ADAPTIVE_CONNECTIONS)
        offer_setting(list, "route adaptively", SETTING_ROUTING, ROUTING_ADAPTIVE);
}

/* NULL if the scenario has no such value. */
static const char *stated(const remedy_list *list, const char *section, const char *key)
{
    const ledger_entry *entry = ledger_find(&list->asked->model->origins, section, key);
    return entry ? entry->value : NULL;
}

static const char *workload_section(const remedy_list *list)
{
    const char *own =
        arena_format(list->memory, "workloads.%d", list->work->sweep.name ? 0 : list->asked->job);
    return own && stated(list, own, "name") ? own : "workload";
}

static void offer_packing(remedy_list *list)
{
    const char *placed = stated(list, workload_section(list), "placement");
    if (placed && strcmp(placed, "scattered") == 0)
        offer(list, "pack the job onto neighbouring servers",
              (what_if){
                  .changes = {arena_format(list->memory, "%s.placement=packed", workload_section(list))}});
}

static const char *with_fault(arena *memory, const char *faults, link_ends ends, const char *speed)
{
    const char *between;
    return faults && write_json(json_pack("[ss]", ends.a.text, ends.b.text), SHOWN_DIGITS, memory, &between,
                                &(message){""}) == STATUS_OK
               ? arena_format(memory, "%s%s{between: %s, speed: %s}", faults, *faults ? ", " : "", between,
                              speed)
               : NULL;
}

/* The fabric's faults again, with its slowest link down too. */
static void offer_draining(remedy_list *list, int worst_port, bool has_others)
{
    const fabric *net = &list->asked->model->net;
    const sim_network *network = &net->network;
    const link_ends worst = fabric_link_ends(network, worst_port);
    const char *faults = with_fault(list->memory, "", worst, "down");
    for (int i = 0; i < net->failed_links.count; i++)
        faults = with_fault(list->memory, faults, net->failed_links.items[i], "down");
    for (int p = 0; p < network->port_count; p += 2)
        if (p / 2 != worst_port / 2 &&
            network->ports[p].speed_bps < capacity_due_bps(net, &(usual_speeds){{0}}, p))
            faults = with_fault(list->memory, faults, fabric_link_ends(network, p),
                                units_exact(network->ports[p].speed_bps, UNIT_RATE).text);
    offer(list,
          arena_format(list->memory, "drain %s - %s%s", worst.a.text, worst.b.text,
                       has_others ? ", and leave the other faults as they are" : ""),
          (what_if){.changes = {faults ? arena_format(list->memory, "fabric.faults=[%s]", faults) : NULL}});
}

static void offer_for_slow_link(remedy_list *list, const evidence *seen)
{
    const fabric *net = &list->asked->model->net;
    offer(list, seen->all_link_count > 1 ? "repair these links" : "repair this link",
          (what_if){{net->failed_links.count > 0 ? "fabric.faults=" : NULL},
                    .without = CAUSE_BIT(CAUSE_SLOW_LINK)});
    if (seen->worst_port >= 0 && !port_joins_switches(&net->network, seen->worst_port))
        return;
    if (seen->worst_port >= 0 && seen->all_link_count <= NAMED_LINKS &&
        net->failed_links.count <= NAMED_LINKS)
        offer_draining(list, seen->worst_port, seen->all_link_count > 1);
    offer_adaptive_routing(list);
}

static const char *multiplied(const remedy_list *list, const char *section, const char *key, double factor)
{
    const char *text = stated(list, section, key);
    double count;
    message ignored;
    return text && units_parse(text, UNIT_COUNT, &count, &ignored) == STATUS_OK && count > 0
               ? arena_format(list->memory, "%s.%s=%.0f", section, key, count * factor)
               : NULL;
}

static void offer_for_oversubscription(remedy_list *list, const evidence *seen)
{
    const double factor = ceil(seen->ratio - 1e-9);
    const what_if wider = {.changes = {multiplied(list, "fabric", "spines", factor),
                                       multiplied(list, "fabric", "cores", factor)}};
    if (wider.changes[0])
        offer(list, wider.changes[1] ? "add spines and cores" : "add spines", wider);
    else
        offer(list, "add uplinks, until they match the links below",
              (what_if){.without = CAUSE_BIT(CAUSE_OVERSUBSCRIPTION)});
    offer_packing(list);
}

static void offer_quick_recovery(remedy_list *list)
{
    settings quick = list->asked->values;
    what_if tried = {0};
    relief_recover_quickly(&list->asked->model->net, &quick);
    int count = 0;
    for (setting_id id = 0; id < SETTING_COUNT && count < MAX_WHAT_IF_CHANGES; id++)
        if (settings_general(&quick, id) != settings_general(&list->asked->values, id))
            tried.changes[count++] = assignment(list, id, settings_general(&quick, id));
    if (tried.changes[0] && !list->asked->model->why_no_dcqcn)
        offer(list, "tune the NICs to recover sooner; 'rocetune tune' finds safe values", tried);
}

static void offer_all(remedy_list *list, cause *owner)
{
    list->owner = owner;
    switch (owner->kind) {
    case CAUSE_STRAGGLER:
        offer(list, "repair or replace the server", (what_if){.without = CAUSE_BIT(CAUSE_STRAGGLER)});
        offer_setting(list, "relay its gradients", SETTING_REMEDY, REMEDY_RELAY);
        break;
    case CAUSE_SLOW_LINK:
        offer_for_slow_link(list, &owner->seen);
        break;
    case CAUSE_OVERSUBSCRIPTION:
        offer_for_oversubscription(list, &owner->seen);
        break;
    case CAUSE_HASH_COLLISIONS:
        offer_setting(list, "use more queue pairs", SETTING_QUEUE_PAIRS,
                      lesser(4 * today(list, SETTING_QUEUE_PAIRS), 128));
        offer_packing(list);
        offer_adaptive_routing(list);
        break;
    case CAUSE_INCAST:
        offer_setting(list, "stagger the workers", SETTING_ORDER, ORDER_STAGGERED);
        offer(list, "spread the load over more receivers, or give these faster links",
              (what_if){.without = CAUSE_BIT(CAUSE_INCAST)});
        break;
    case CAUSE_HOST_OVERHEAD:
        offer_setting(list, "use larger pieces", SETTING_PARTITION, 4 * today(list, SETTING_PARTITION));
        if (!list->work->why_no_buckets)
            offer_setting(list, "use larger buckets", SETTING_BUCKET, 4 * today(list, SETTING_BUCKET));
        if (owner->remedy_count == 0)
            offer(list, "launch collectives more cheaply, or send fewer",
                  (what_if){.without = CAUSE_BIT(CAUSE_HOST_OVERHEAD)});
        break;
    case CAUSE_PAUSE_SPREADING:
        offer(list, "tune ECN to mark before PFC acts; 'rocetune tune' finds safe values",
              (what_if){.changes = {"preset=cumulus"}});
        offer_setting(list, "let a port fill more of the buffer", SETTING_DYNAMIC_TH,
                      greater(today(list, SETTING_DYNAMIC_TH), 3));
        break;
    default:
        offer_quick_recovery(list);
    }
}

/* Drops those that could not be simulated. */
static void rank_remedies(const remedy_list *list, double today_us, cause *owner)
{
    int kept = 0;
    for (int r = 0; r < owner->remedy_count; r++) {
        tried_remedy next = owner->remedies[r];
        next.gain = 1 - list->cases[list->case_of[owner->kind][r]].time_us / today_us;
        if (isnan(next.gain))
            continue;
        int slot = kept++;
        for (; slot > 0 && owner->remedies[slot - 1].gain < next.gain; slot--)
            owner->remedies[slot] = owner->remedies[slot - 1];
        owner->remedies[slot] = next;
    }
    owner->remedy_count = kept;
}

status remedies_try(const inquiry *asked, double today_us, cause *causes, int cause_count,
                    int *simulation_count, arena *memory, message *why)
{
    remedy_list list = {asked, &asked->model->jobs[asked->job], memory,
                        .room = MAX_SIMULATIONS - *simulation_count};
    for (cause *each = causes; each < causes + cause_count; each++)
        offer_all(&list, each);
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);
    expect_cases(asked, "trying remedies", list.count);
    TRY(what_if_run(asked, list.cases, list.count, why));
    *simulation_count += list.count;
    for (cause *each = causes; each < causes + cause_count; each++)
        rank_remedies(&list, today_us, each);
    return STATUS_OK;
}
