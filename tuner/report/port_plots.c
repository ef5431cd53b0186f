/* Queue and rate over time at the hottest port, from new runs with the current and the advised settings. */
#include "tuner/report/sections.h"

#include "models/settings/knobs.h"
#include "tuner/explain/explanation.h"

typedef struct {
    const char *name, *colour;
    settings values;
    sim_timeline timeline;
} recording;

typedef enum { QUEUE, RATE } quantity;

static double value_of(const timeline_reading *reading, quantity shown)
{
    return shown == QUEUE ? reading->ports[0].queue_bytes : reading->ports[0].offered_bps;
}

/* A reading is a mean since the one before, so it is drawn as a step. */
static void put_readings(chart *plot, const recording *run, quantity shown)
{
    series line = series_open(plot, (pen){PEN_LINE, run->colour, 1}, run->name);
    sim_ps from_ps = 0;
    for (const timeline_reading *each = run->timeline.readings.items;
         each < LIST_END(&run->timeline.readings); from_ps = each++->until_ps) {
        series_add(&line, (double)from_ps / PS_PER_US, value_of(each, shown));
        series_add(&line, (double)each->until_ps / PS_PER_US, value_of(each, shown));
    }
    series_close(&line);
}

/* Side by side, on the same scales. */
static void put_plots(page *self, const recording *runs, int count, quantity shown)
{
    const fabric *net = &self->subject->model.net;
    const int port = runs->timeline.ports[0];
    const sim_port *link = &net->network.ports[port];
    interval times_us = {0, 0}, values = {0, shown == RATE ? link->speed_bps : 1e3};
    for (const recording *run = runs; run < runs + count; run++)
        for (const timeline_reading *each = run->timeline.readings.items;
             each < LIST_END(&run->timeline.readings); each++) {
            times_us = range_with(times_us, (double)each->until_ps / PS_PER_US);
            values = range_with(values, value_of(each, shown));
        }
    values.high *= 1.05;
    markup_add(&self->out, "<div class=\"row\">");
    for (const recording *run = runs; run < runs + count; run++) {
        chart plot = {&self->out, count > 1 ? HALF_WIDTH : FULL_WIDTH, 220,
                      .x = {"time in the iteration", times_us, .unit = UNIT_TIME},
                      .y = {shown == QUEUE ? "queue" : "offered rate", values,
                            .unit = shown == QUEUE ? UNIT_BYTES : UNIT_RATE}};
        const double level =
            shown == RATE ? link->speed_bps
            : net->network.nodes[link->node].is_switch
                ? knobs_marking(&run->values, net, net->classes[net->port_classes[port]]).kmin_bytes
                : INFINITY;
        chart_open(&plot, plot.y.title);
        put_readings(&plot, run, shown);
        if (level < values.high)
            chart_segment(&plot, (pen){PEN_DASHES, COLOUR_LIMIT, 1}, shown == QUEUE ? "kmin" : "link speed",
                          times_us, (interval){level, level});
        chart_close(&plot);
    }
    markup_add(&self->out, "</div>\n");
}

static bool has_queue(const sim_timeline *timeline)
{
    for (const timeline_reading *each = timeline->readings.items; each < LIST_END(&timeline->readings);
         each++)
        if (value_of(each, QUEUE) > 0)
            return true;
    return false;
}

run_options page_run_options(const page *self)
{
    return (run_options){.engine = &sim_fluid_engine,
                         .seed = self->result.confirmation.first_seed,
                         .tolerance = study_tolerance(self->subject),
                         .cancel = self->cancel};
}

static status record(page *self, const job *work, recording *runs, int count, message *why)
{
    const scenario *model = &self->subject->model;
    const run_options options = page_run_options(self);
    for (int i = 0; i < count && (i == 0 || runs->timeline.port_count > 0); i++) {
        runs[i].timeline =
            (sim_timeline){.memory = self->out.memory, .port_count = i, .ports = {runs->timeline.ports[0]}};
        TRY(evaluate_timeline(model, work, &runs[i].values, &options, &runs[i].timeline, why));
    }
    return STATUS_OK;
}

status section_hottest_port(page *self, message *why)
{
    const scenario *model = &self->subject->model;
    const job *work = &model->jobs[explain_default_job(model)];
    const int count = self->result.is_change ? 2 : 1;
    recording runs[2] = {{"current", COLOUR_CURRENT, model->current, {0}},
                         {"advised", COLOUR_CHOSEN, self->advised, {0}}};
    const status code = record(self, work, runs, count, why);
    if (code != STATUS_OK && code != STATUS_STALLED)
        return code;
    markup_add(&self->out, "<h2>The hottest port</h2>\n");
    if (code == STATUS_STALLED || runs->timeline.port_count == 0) {
        markup_element(&self->out, "p",
                       code == STATUS_STALLED ? why->text : "The workload sends nothing into the fabric.");
        return STATUS_OK;
    }
    markup_add(
        &self->out,
        "<p class=\"aside\">With the current settings %s <b>%s</b>. This is one iteration of %s%s, on the "
        "fluid engine and one seed. The offered rate is what the senders whose paths cross the port put on the wire.</p>\n",
        has_queue(&runs->timeline) ? "the longest mean queue is at"
                                   : "no queue forms, and the busiest port is",
        escaped(&self->out, fabric_link_name(&model->net, runs->timeline.ports[0]).text),
        scenario_has_several_workloads(model) ? escaped(&self->out, work->name) : "the job",
        work->sweep.name && model->job_count > 1 ? " at its largest size" : "");
    put_plots(self, runs, count, QUEUE);
    put_plots(self, runs, count, RATE);
    return STATUS_OK;
}
