/* fabric.faults: links that are down, or run under their speed. */
#include "models/scenario/sections.h"

#include <string.h>
#include <strings.h>

#define NUMBERING "nodes are numbered hosts first, then leaves, spines and cores"

/* A node's number, alone or after its tier as results print it: "leaf 8". */
static status read_node(const document_node *node, const sim_network *well, int *id, message *why)
{
    TRY(document_expect(node, NODE_TEXT, why));
    const char *space = strrchr(node->text, ' ');
    double number;
    TRY(document_blame(
        units_parse_within(space ? space + 1 : node->text, UNIT_COUNT, 0, well->node_count - 1, &number, why),
        node, why));
    *id = (int)number;
    const char *tier = sim_tier_name(well->nodes[*id].tier);
    if (space &&
        (strcspn(node->text, " ") != strlen(tier) || strncasecmp(node->text, tier, strlen(tier)) != 0))
        return BAD_NODE(node, why, "found '%.40s', but node %d is a %s; " NUMBERING, node->text, *id, tier);
    return STATUS_OK;
}

/* Of parallel links, each entry takes the next. */
static status read_fault(const document_node *item, const sim_network_plan *plan, const sim_network *well,
                         double *speeds_bps, message *why)
{
    TRY(document_check_keys(item, KEYS("between", "speed"), why));
    TRY(document_require(item, KEYS("between", "speed"), why));
    const document_items ends = document_as_list(document_find(item, "between"));
    if (ends.count != 2)
        return BAD_NODE(document_find(item, "between"), why, "expected two nodes, as in [leaf 8, spine 11]");
    int a, b, link = 0;
    TRY(read_node(&ends.items[0], well, &a, why));
    TRY(read_node(&ends.items[1], well, &b, why));
    for (const sim_link *each = plan->links; link < plan->link_count; link++, each++)
        if (((each->a == a && each->b == b) || (each->a == b && each->b == a)) && speeds_bps[link] == 0)
            break;
    if (link == plan->link_count)
        return BAD_NODE(item, why, "no link that is still well joins node %d to node %d; " NUMBERING, a, b);

    speeds_bps[link] = -1;
    if (strcasecmp(document_find(item, "speed")->text, "down") == 0)
        return STATUS_OK;
    const status code = document_quantity(item, "speed", UNIT_RATE, FABRIC_MIN_BPS,
                                          plan->links[link].speed_bps, &speeds_bps[link], why);
    if (code != STATUS_OK)
        message_append(why, "; a failed link is 'down'");
    return code;
}

/* Tiers are those of the fabric without its faults. */
static status read_faults(const document_node *faults, const sim_network_plan *plan, double *speeds_bps,
                          message *why)
{
    arena scratch = {0};
    sim_network well;
    status code = document_blame(sim_network_build(plan, &scratch, &well, why), faults, why);
    for (int i = 0; code == STATUS_OK && i < faults->children.count; i++)
        code = read_fault(&faults->children.items[i], plan, &well, speeds_bps, why);
    arena_release(&scratch);
    return code;
}

status section_faults(const document_node *faults, arena *memory, sim_network_plan *plan,
                      const double **slowed_bps, message *why)
{
    *slowed_bps = NULL;
    if (!faults)
        return STATUS_OK;
    TRY(document_expect(faults, NODE_LIST, why));
    double *speeds_bps = ARENA_NEW(memory, double, plan->link_count); /* 0 for well, and -1 for down */
    sim_link *kept = ARENA_NEW(memory, sim_link, plan->link_count);
    if (!speeds_bps || !kept)
        return OUT_OF_MEMORY(why);
    TRY(read_faults(faults, plan, speeds_bps, why));

    int count = 0;
    for (int link = 0; link < plan->link_count; link++)
        if (speeds_bps[link] >= 0) {
            speeds_bps[count] = speeds_bps[link];
            kept[count++] = plan->links[link];
        }
    plan->links = kept;
    plan->link_count = count;
    *slowed_bps = speeds_bps;
    return STATUS_OK;
}
