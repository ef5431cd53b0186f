/* Why the job is slow, and a picture of the fabric. It has a strip for each kind of link, in the order in
 * which a packet meets them. A cell is a link, or the worst of several neighbours, so it looks alike at any
 * size. */
#include "tuner/report/sections.h"

#include "tuner/explain/explanation.h"

enum { MOST_CELLS = 128, STRIP_HEIGHT = 22, LABEL_WIDTH = 130, MAP_TOP = 24 };

typedef struct {
    const fabric *net;
    const sim_port_counters *counters;
    double span_ps;
    bool shows_pause;
    double full; /* the share of the time that gets the darkest colour */
} fabric_map;

static double share_of(const fabric_map *map, int port)
{
    return (map->shows_pause ? map->counters[port].paused_ps
                             : busy_ps(&map->net->network, map->counters, port)) /
           map->span_ps;
}

/* By their lower end, so that a leaf's links stand together, and near its hosts'. Returns how many. */
static int list_strip(const sim_network *network, int lower_tier, bool goes_up, int *ports)
{
    int count = 0;
    for (const int *exit = network->exits; exit < network->exits + network->port_count; exit++)
        if (fabric_tier_of(network, network->ports[*exit].node) == lower_tier &&
            fabric_tier_of(network, network->ports[*exit].peer) == lower_tier + 1)
            ports[count++] = goes_up ? *exit : sim_reverse(*exit);
    return count;
}

static void put_strip(markup *out, const fabric_map *map, const int *ports, int count, int y)
{
    const sim_network *network = &map->net->network;
    const int cells = count < MOST_CELLS ? count : MOST_CELLS;
    const double width = (double)(FULL_WIDTH - LABEL_WIDTH) / cells;
    markup_add(
        out,
        "<text x=\"0\" y=\"%d\">%s to %s</text><rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#f2f2f2\"/>\n",
        y + 14, sim_tier_name(network->nodes[network->ports[*ports].node].tier),
        sim_tier_name(network->nodes[network->ports[*ports].peer].tier), LABEL_WIDTH, y,
        FULL_WIDTH - LABEL_WIDTH, STRIP_HEIGHT - 3);
    for (int64_t c = 0; c < cells; c++) {
        int worst = ports[c * count / cells];
        for (int64_t i = c * count / cells; i < (c + 1) * count / cells; i++)
            worst = share_of(map, ports[i]) > share_of(map, worst) ? ports[i] : worst;
        if (share_of(map, worst) > 0)
            markup_add(
                out,
                "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\" opacity=\"%.2f\"><title>%s: %.3g%%</title></rect>\n",
                LABEL_WIDTH + (double)c * width, y, width - 1, STRIP_HEIGHT - 3,
                map->shows_pause ? COLOUR_LIMIT : COLOUR_CHOSEN,
                clamped(share_of(map, worst) / map->full, 0.05, 1),
                escaped(out, fabric_link_name(map->net, worst).text), 100 * share_of(map, worst));
    }
}

static void put_map(markup *out, fabric_map map, int *ports)
{
    const sim_network *network = &map.net->network;
    const int tiers = network->top_tier < FABRIC_TOP_TIER ? network->top_tier : FABRIC_TOP_TIER;
    for (int p = 0; p < network->port_count; p++)
        map.full = greater(map.full, share_of(&map, p));
    if (map.full == 0) {
        markup_element(out, "p",
                       map.shows_pause ? "No link is ever paused." : "Nothing is sent into the fabric.");
        return;
    }
    markup_add(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" aria-label=\"%s on each link\" width=\"%d\" viewBox=\"0 0 %d %d\" font-size=\"13\">"
        "<text x=\"0\" y=\"14\" font-weight=\"bold\">%s; the darkest is %s %.3g%% of the time</text>\n",
        map.shows_pause ? "Pause" : "Load", FULL_WIDTH, FULL_WIDTH, MAP_TOP + 2 * tiers * STRIP_HEIGHT + 8,
        map.shows_pause ? "Pause" : "Load", map.shows_pause ? "paused" : "busy", 100 * map.full);
    for (int strip = 0; strip < 2 * tiers; strip++) {
        const int count =
            list_strip(network, strip < tiers ? strip : 2 * tiers - 1 - strip, strip < tiers, ports);
        if (count > 0)
            put_strip(out, &map, ports, count, MAP_TOP + strip * STRIP_HEIGHT);
    }
    markup_add(out, "</svg>\n");
}

static void put_causes(page *self)
{
    const cause_summaries *causes = &self->result.causes;
    if (self->result.has_causes && causes->count == 0)
        markup_element(&self->out, "p", NO_CAUSE_FOUND);
    if (causes->count == 0)
        return;
    markup_add(&self->out, "<ol id=\"causes\">");
    for (const cause_summary *each = causes->items; each < LIST_END(causes); each++)
        markup_element(&self->out, "li", cause_line(each).text);
    markup_add(&self->out,
               "</ol>\n<p class=\"aside\"><code>rocetune explain</code> tries a remedy for each.</p>\n");
}

status section_causes(page *self, message *why)
{
    const scenario *model = &self->subject->model;
    const job *work = &model->jobs[explain_default_job(model)];
    const run_options options = page_run_options(self);
    fabric_map map = {.net = &model->net};
    evaluation outcome;
    int *ports = ARENA_NEW(self->out.memory, int, model->net.network.port_count);
    markup_add(&self->out, "<h2>Where the time goes today</h2>\n");
    put_causes(self);
    const status code = ports ? evaluate_ports(model, work, &model->current, &options, self->out.memory,
                                               &outcome, &map.counters, why)
                              : OUT_OF_MEMORY(why);
    if (code != STATUS_OK)
        return code == STATUS_STALLED ? STATUS_OK : code;
    markup_add(
        &self->out,
        "<p class=\"aside\">Every link, on the fluid engine and one seed, in the order of the hosts and switches at its lower end. "
        "Where there are more than %d of a kind, a cell shows the worst of several. Point at a cell for its name.</p>\n",
        MOST_CELLS);
    map.span_ps = outcome.measured.of[METRIC_ITERATION_TIME] * PS_PER_US * work->iterations;
    put_map(&self->out, map, ports);
    map.shows_pause = true;
    put_map(&self->out, map, ports);
    return STATUS_OK;
}
