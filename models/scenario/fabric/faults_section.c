#include "models/scenario/fabric/faults_section.h"

#include "models/readers/topology/cabling_names.h"

#include <string.h>
#include <strings.h>

#define NAMING "spine2 is the second spine, and 'spine 17' is node 17, with hosts numbered first"

enum { IS_WELL = 0, IS_DOWN = -1 };

typedef struct {
    const sim_network_plan *plan;
    sim_network well;   /* the fabric without its faults, whose tiers the names go by */
    double *speeds_bps; /* [link_count] or one of the above */
    const loader *load;
} fault_reader;

/* Counted from 1; or -1. */
static int nth_of_tier(const sim_network *well, const char *tier, double nth)
{
    for (int n = 0; n < well->node_count; n++)
        if (strcasecmp(sim_tier_name(well->nodes[n].tier), tier) == 0 && --nth == 0)
            return n;
    return -1;
}

/* What a fault names. */
typedef struct {
    int node;
    const char *port; /* "" for any */
} place;

/* What follows the name in "leaf1" or "leaf1:swp7"; NULL if that is another's. Loosely, either may lack the
 * domain, and the written one may have a serial number in brackets, as Cisco's switches advertise it. */
static const char *pass_name(const char *written, const char *name, bool is_loose)
{
    const size_t length = is_loose ? cabling_host_name_length(name) : strlen(name);
    if (strncasecmp(written, name, length) != 0)
        return NULL;
    const char *rest = written + length;
    rest += is_loose && !name[length] && strchr(".(", *rest) ? strcspn(rest, ":") : 0;
    return strchr(":", *rest) ? rest + (*rest == ':') : NULL;
}

static status find_named_node(const sim_network *well, const document_node *node, place *found, message *why)
{
    const char *const *names = well->node_names;
    *found = (place){-1, ""};
    for (int is_loose = 0; is_loose <= 1 && found->node < 0; is_loose++)
        for (int n = 0; n < well->node_count; n++) {
            const char *port = pass_name(node->text, names[n], is_loose);
            if (port && found->node < 0)
                *found = (place){n, port};
            else if (port && is_loose && names[n] != names[found->node])
                return BAD_NODE(node, why, "'%.80s' could be %s or %s", node->text, names[found->node],
                                names[n]);
        }
    return found->node >= 0
               ? STATUS_OK
               : BAD_NODE(node, why, "the cabling has no '%.80s'; expected a name from it, as in %s or %s",
                          node->text, sim_node_name(well, well->ports[1].node).text,
                          sim_port_name(well, 1).text);
}

/* "leaf2" counts within the tier. "leaf 8" is node 8, as results print it, unless that is no leaf. */
static status read_node(const fault_reader *reader, const document_node *node, place *found, message *why)
{
    const sim_network *well = &reader->well;
    char tier[16];
    double number;
    TRY(document_expect(node, NODE_TEXT, why));
    if (well->node_names)
        return find_named_node(well, node, found, why);
    const size_t letters = strcspn(node->text, " -_0123456789");
    const char *digits = node->text + letters + (letters > 0 ? strspn(node->text + letters, " -_") : 0);
    text_format(tier, sizeof tier, "%.*s", (int)lesser((double)letters, sizeof tier), node->text);
    TRY(document_blame(
        units_parse_within(digits, UNIT_COUNT, 0, well->node_count - (letters == 0), &number, why), node,
        why));
    const int counted = nth_of_tier(well, tier, number);
    const bool is_node_number =
        letters == 0 || (node->text[letters] == ' ' && number < well->node_count &&
                         strcasecmp(sim_tier_name(well->nodes[(int)number].tier), tier) == 0);
    const int id = is_node_number ? (int)number : counted;
    *found = (place){id, ""};
    if (id < 0)
        return BAD_NODE(node, why, "there is no '%.40s'; " NAMING, node->text);
    if (is_node_number && counted >= 0 && well->nodes[id].is_switch)
        warnings_note(reader->load->noticed, "%s:%d: '%s' is taken for node %d; write %s%d for %s number %d",
                      node->path, node->line, node->text, id, tier, id, tier, id);
    return STATUS_OK;
}

static status read_speed(fault_reader *reader, const document_node *item, int link, message *why)
{
    reader->speeds_bps[link] = IS_DOWN;
    if (strcasecmp(document_find(item, "speed")->text, "down") == 0)
        return STATUS_OK;
    const status code =
        document_quantity(item, "speed", UNIT_RATE, FABRIC_MIN_BPS, reader->plan->links[link].speed_bps,
                          &reader->speeds_bps[link], why);
    if (code != STATUS_OK)
        message_append(why, "; a failed link is 'down'");
    return code;
}

/* A server's name stands for all its NICs. */
static bool is_of_device(const sim_network *well, int port, int node)
{
    const int own = well->ports[port].node;
    return well->node_names ? well->node_names[own] == well->node_names[node] : own == node;
}

/* The device's port of that name, or else with that alias; or -1. */
static int find_port(const fault_reader *reader, place at)
{
    const char *const *const lists[] = {reader->well.port_names, reader->load->net->port_aliases};
    char wanted[MAX_DEVICE_NAME], own[MAX_DEVICE_NAME];
    cabling_spell_out_port(at.port, wanted, sizeof wanted);
    for (int i = 0; i < COUNT_OF(lists); i++)
        for (int p = 0; lists[i] && p < reader->well.port_count; p++) {
            if (!lists[i][p] || !is_of_device(&reader->well, p, at.node))
                continue;
            cabling_spell_out_port(lists[i][p], own, sizeof own);
            if (strcasecmp(own, wanted) == 0)
                return p;
        }
    return -1;
}

/* Of parallel links, each entry takes the next. */
static status read_link_fault(fault_reader *reader, const document_node *item, message *why)
{
    const sim_network *well = &reader->well;
    const document_items ends = document_as_list(document_find(item, "between"));
    if (ends.count != 2)
        return BAD_NODE(document_find(item, "between"), why, "expected two nodes, as in [leaf1, spine3]");
    place at[2];
    int ports[2];
    for (int side = 0; side < 2; side++) {
        TRY(read_node(reader, &ends.items[side], &at[side], why));
        ports[side] = *at[side].port ? find_port(reader, at[side]) : -1;
        if (*at[side].port && ports[side] < 0)
            return BAD_NODE(&ends.items[side], why, "the cabling has no link at '%.80s'",
                            ends.items[side].text);
    }
    for (int p = 0; p < well->port_count; p++)
        if (reader->speeds_bps[p / 2] == IS_WELL && is_of_device(well, p, at[0].node) &&
            is_of_device(well, sim_reverse(p), at[1].node) && (ports[0] < 0 || ports[0] == p) &&
            (ports[1] < 0 || ports[1] == sim_reverse(p)))
            return read_speed(reader, item, p / 2, why);
    return BAD_NODE(item, why, "no link that is still well joins %.80s to %.80s%s", ends.items[0].text,
                    ends.items[1].text, well->node_names ? "" : "; " NAMING);
}

/* A link with a fault of its own keeps that, unless the switch is down. */
static status read_switch_fault(fault_reader *reader, const document_node *item, message *why)
{
    place at;
    TRY(read_node(reader, document_find(item, "switch"), &at, why));
    const sim_node *node = &reader->well.nodes[at.node];
    const bool is_down = strcasecmp(document_find(item, "speed")->text, "down") == 0;
    if (!node->is_switch)
        return BAD_NODE(document_find(item, "switch"), why, "%s is no switch%s",
                        sim_node_name(&reader->well, at.node).text,
                        reader->well.node_names ? "" : "; " NAMING);
    for (const int *port = reader->well.exits + node->first_exit;
         port < reader->well.exits + node->first_exit + node->exit_count; port++)
        if (is_down || reader->speeds_bps[*port / 2] == IS_WELL)
            TRY(read_speed(reader, item, *port / 2, why));
    return STATUS_OK;
}

/* Links first, so that the order of the list does not matter. */
static status read_faults(fault_reader *reader, const document_node *faults, message *why)
{
    for (int is_switch = 0; is_switch <= 1; is_switch++)
        for (const document_node *item = faults->children.items; item < LIST_END(&faults->children); item++) {
            TRY(document_check_keys(item, KEYS("between", "switch", "speed"), why));
            TRY(document_require(
                item, document_find(item, "switch") ? KEYS("speed") : KEYS("between", "speed"), why));
            if (document_find(item, "switch"))
                TRY(document_forbid(item, KEYS("between"), "a fault is either a switch's or a link's", why));
            if ((document_find(item, "switch") != NULL) == is_switch)
                TRY((is_switch ? read_switch_fault : read_link_fault)(reader, item, why));
        }
    return STATUS_OK;
}

static status remove_failed_links(const fault_reader *reader, sim_network_plan *plan, message *why)
{
    fabric *net = reader->load->net;
    arena *memory = reader->load->memory;
    sim_link *kept = ARENA_NEW(memory, sim_link, plan->link_count);
    int *numbers = ARENA_NEW(memory, int, plan->link_count), count = 0;
    for (int link = 0; link < plan->link_count && !memory->exhausted; link++) {
        if (reader->speeds_bps[link] == IS_DOWN) {
            (void)LIST_PUSH(memory, &net->failed_links, fabric_link_ends(&reader->well, 2 * link));
            continue;
        }
        reader->speeds_bps[count] = reader->speeds_bps[link];
        numbers[count] = link;
        kept[count++] = plan->links[link];
    }
    plan->links = kept;
    plan->link_count = count;
    net->link_numbers = net->failed_links.count > 0 ? numbers : NULL;
    return memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

status section_faults(const document_node *faults, const loader *load, sim_network_plan *plan,
                      const double **slowed_bps, message *why)
{
    *slowed_bps = NULL;
    if (!faults)
        return STATUS_OK;
    TRY(document_expect(faults, NODE_LIST, why));
    fault_reader reader = {plan, .speeds_bps = ARENA_NEW(load->memory, double, plan->link_count),
                           .load = load};
    if (!reader.speeds_bps)
        return OUT_OF_MEMORY(why);
    *slowed_bps = reader.speeds_bps;
    arena scratch = {0};
    status code = document_blame(sim_network_build(plan, &scratch, &reader.well, why), faults, why);
    if (code == STATUS_OK)
        code = read_faults(&reader, faults, why);
    if (code == STATUS_OK)
        code = remove_failed_links(&reader, plan, why);
    arena_release(&scratch);
    return code;
}
