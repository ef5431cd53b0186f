/* The parts of the page that a reviewer signs: each step, the guards, and what the study took for granted. */
#include "tuner/report/sections.h"

#include "models/settings/knobs.h"
#include "tuner/result/account.h"
#include "tuner/result/tables.h"
#include "tuner/study/recommendation.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    markup *out;
    const char *id;
    int row_count;
} table_writer;

static void put_row(void *context, const char *const *cells)
{
    table_writer *table = context;
    if (table->row_count++ == 0)
        markup_add(table->out, "<table id=\"%s\">", table->id);
    markup_row(table->out, table->row_count == 1 ? "th" : "td", cells);
}

/* Whether it had any rows. */
static bool end_table(const table_writer *table)
{
    markup_add(table->out, "%s", table->row_count > 0 ? "</table>\n" : "");
    return table->row_count > 0;
}

static bool put_table(page *self, const char *id, result_table fill)
{
    table_writer table = {&self->out, id, 0};
    fill(&self->result, (row_sink){put_row, &table});
    return end_table(&table);
}

void section_step_table(page *self)
{
    if (put_table(self, "steps", table_of_steps))
        markup_add(
            &self->out,
            "<p class=\"aside\">A step's change is over the step before. <i>Halfway</i> is the change from today "
            "while about half of the switches or NICs have that step, on other seeds.</p>\n");
}

/* ---- Each step ---- */

static void put_changes(page *self, const sample_summary *before, const step_summary *step)
{
    setting_change change;
    markup_add(&self->out, "<ul class=\"changes\">");
    for (int i = 0; i < step->changed.count; i++) {
        const char *name = step->changed.items[i];
        if (!setting_list_change(name, &before->values, &step->after.values, &change))
            continue;
        const setting_info *info = &setting_table[change.id];
        const char *effect = change.is_raised ? info->if_raised : info->if_lowered;
        markup_add(&self->out, "<li><b>%s</b> (%s) goes from %s to <b>%s</b>%s%s.</li>\n",
                   escaped(&self->out, name), escaped(&self->out, info->help),
                   escaped(&self->out, change.before.text), escaped(&self->out, change.after.text),
                   effect ? ", so " : "", effect ? escaped(&self->out, effect) : "");
    }
    markup_add(&self->out, "</ul>\n");
}

static cell marking_text(const settings *values, const fabric *net, port_class ports)
{
    const dcqcn_marking marking = knobs_marking(values, net, ports);
    return cell_of("%s / %s / %s", setting_value_text(SETTING_KMIN, marking.kmin_bytes).text,
                   setting_value_text(SETTING_KMAX, marking.kmax_bytes).text,
                   setting_value_text(SETTING_PMAX, marking.pmax).text);
}

/* Thresholds scale with a port's speed, so the settings alone do not show all that a reviewer approves. */
static void put_ports(page *self, const recommendation *change)
{
    const fabric *net = &self->subject->model.net;
    if (!knobs_marking_changes_by_port(&change->before, &change->values, net))
        return;
    markup_add(&self->out, "<table class=\"ports\">");
    MARKUP_ROW(&self->out, "th", "kmin / kmax / pmax", "From", "To");
    for (const port_class *ports = net->classes; ports < net->classes + net->class_count; ports++)
        MARKUP_ROW(&self->out, "td", port_class_text(*ports).text,
                   marking_text(&change->before, net, *ports).text,
                   marking_text(&change->values, net, *ports).text);
    markup_add(&self->out, "</table>\n");
}

/* "rocetune export --db trials.db --study 3 --step 2". */
static void put_command(page *self, const char *name, const recommendation *change)
{
    markup_add(&self->out, "rocetune %s --db ", name);
    markup_shell_word(&self->out, self->db_path);
    markup_add(&self->out, " --study %lld", (long long)change->study_id);
    if (change->step > 0)
        markup_add(&self->out, " --step %d", change->step);
}

static void put_job_commands(page *self, const recommendation *change, const char *order, const char *file)
{
    const scenario *model = change->model;
    const bool is_named = scenario_has_several_tenants(model);
    for (int j = 0; j < (is_named ? model->tenants.count : 1); j++) {
        const cell whose = is_named ? cell_of("-%s", model->tenants.items[j]->name) : (cell){""};
        put_command(self, "export", change);
        markup_add(&self->out, "%s --format job%s%s &gt; %s%s.sh\n", order, is_named ? " --workload=" : "",
                   is_named ? escaped(&self->out, model->tenants.items[j]->name) : "", file,
                   escaped(&self->out, whose.text));
    }
    markup_add(&self->out, "# source that in the job's launch script, and restart the job\n");
}

static void put_push(page *self, const char *order, const recommendation *change, bool is_back)
{
    put_command(self, "push", change);
    markup_add(&self->out, "%s%s --inventory inventory.yaml%s --apply\n", order,
               change->is_confirmed || is_back ? "" : " --unconfirmed", is_back ? "" : " --soak 300s");
}

static void put_commands(page *self, place_id where, const recommendation *change, bool is_back)
{
    const cell order = is_back            ? (cell){" --undo"}
                       : change->step > 1 ? cell_of(" --done %d", change->step - 1)
                                          : (cell){""};
    const cell file =
        cell_of("%s-%s", place_names[where], change->step > 0 ? cell_of("%d", change->step).text : "all");
    markup_add(&self->out, "<p class=\"aside\">To roll it %s:</p><pre>",
               is_back ? "back, after any later step" : "out");
    if (where == PLACE_JOB) {
        put_job_commands(self, change, order.text, cell_of("%s%s", file.text, is_back ? "-back" : "").text);
    } else if (where == PLACE_SWITCHES) {
        const message by_hand = recommendation_by_hand(change, 0);
        put_push(self, order.text, change, is_back);
        if (*by_hand.text)
            markup_add(&self->out, "# and by hand, %s %s\n", is_back ? "take back" : "set",
                       escaped(&self->out, by_hand.text));
    } else {
        if (!is_back) {
            put_command(self, "export", change);
            markup_add(&self->out, "%s --format sysfs &gt; %s.sh\n", order.text, file.text);
        }
        markup_add(&self->out, "sudo sh %s.sh%s INTERFACE...    # on every host\n", file.text,
                   is_back ? " --restore" : "");
        markup_add(&self->out, "# or, with hosts in the inventory:\n");
        put_push(self, order.text, change, is_back);
    }
    markup_add(&self->out, "</pre>\n");
}

status section_steps(page *self, message *why)
{
    recommendation advised;
    TRY(recommendation_read(self->subject, THE_ADVICE, &advised, why));
    for (int k = 0; k < self->result.steps.count; k++) {
        const step_summary *each = &self->result.steps.items[k];
        const place_id where = each->where;
        recommendation change = advised;
        TRY(recommendation_narrow(&change, (step_choice){where, .step = advised.step_count > 0 ? k + 1 : 0},
                                  why));
        markup_element(&self->out, "h2", step_title(&self->result, k).text);
        put_changes(self, before_step(&self->result, k), each);
        if (where == PLACE_SWITCHES)
            put_ports(self, &change);
        put_commands(self, where, &change, false);
        put_commands(self, where, &change, true);
    }
    return STATUS_OK;
}

/* ---- Guards ---- */

static void put_experiment_table(page *self, int index, const char *name, experiment_table fill)
{
    const cell id = cell_of("%s-%d", name, index + 1);
    table_writer table = {&self->out, id.text, 0};
    fill(&self->experiments.items[index], (row_sink){put_row, &table});
    (void)end_table(&table);
}

void section_experiments(page *self)
{
    for (int i = 0; i < self->experiments.count; i++) {
        markup_add(&self->out, "<h2>On the cluster, experiment %d</h2>\n", i + 1);
        markup_element(&self->out, "p", experiment_sentences(&self->experiments.items[i]).text);
        put_experiment_table(self, i, "differences", table_of_differences);
        put_experiment_table(self, i, "arms", table_of_arms);
        put_experiment_table(self, i, "measurements", table_of_measurements);
    }
}

void section_guard_table(page *self)
{
    if (!self->result.has_guards)
        return;
    markup_add(&self->out, "<h2>Guards</h2>\n");
    if (self->result.guards.count == 0) {
        markup_element(&self->out, "p",
                       "This study had no guards, so it says nothing of other traffic on the fabric.");
        return;
    }
    markup_add(
        &self->out,
        "<p class=\"aside\">Traffic that the study was not tuned for, and the job under other values of what the "
        "scenario does not state. No step may slow one by more than %g%%, or take its pause over the limit. They "
        "cost %.2f%% in gain, as far as the search saw.</p>\n",
        100 * GUARD_TIME_SHARE, 100 * self->result.toll.gain);
    (void)put_table(self, "guards", table_of_guards);
}

/* ---- The cluster ---- */

static void put_fabric(page *self)
{
    const fabric *net = &self->subject->model.net;
    int counts[4] = {0};
    for (const sim_node *node = net->network.nodes; node < net->network.nodes + net->network.node_count;
         node++)
        counts[node->tier < 3 ? node->tier : 3]++;
    markup_add(&self->out, "<li>%d servers, each with %d GPU%s and %d NIC%s at %s.</li>\n<li>Switches:",
               fabric_server_count(net), net->gpus_per_server, net->gpus_per_server == 1 ? "" : "s",
               net->nics_per_server, net->nics_per_server == 1 ? "" : "s",
               units_exact(net->network.host_speed_bps, UNIT_RATE).text);
    for (int tier = 1; tier < COUNT_OF(counts); tier++)
        if (counts[tier] > 0)
            markup_add(&self->out, " %d %s,", counts[tier], sim_tier_name(tier));
    markup_add(
        &self->out, " each with a buffer of %s. Routing is %s.</li>\n",
        units_rounded(net->buffer.size_bytes, UNIT_BYTES).text,
        setting_value_text(SETTING_ROUTING, settings_general(&self->subject->model.current, SETTING_ROUTING))
            .text);
}

static void put_jobs(page *self)
{
    static const char *const kinds[] = {[FRAMEWORK_NONE] = "a flow list",
                                        [FRAMEWORK_BYTESCHEDULER] = "training under ByteScheduler",
                                        [FRAMEWORK_DDP] = "training under DDP",
                                        [FRAMEWORK_MEGATRON] = "a large model",
                                        [FRAMEWORK_COLLECTIVE] = "a bare collective",
                                        [FRAMEWORK_SCRIPT] = "a recorded job",
                                        [FRAMEWORK_BACKGROUND] = "background traffic",
                                        [FRAMEWORK_CHECKPOINT] = "a checkpoint"};
    const scenario *model = &self->subject->model;
    for (int j = model->jobs[0].sweep.name ? model->job_count - 1 : 0; j < model->tenants.count; j++) {
        const job *work = model->tenants.items[j];
        markup_add(&self->out, "<li>%s%s is %s, which sends %s%s into the fabric in an iteration%s.</li>\n",
                   scenario_has_several_tenants(model) ? "The workload " : "The workload",
                   scenario_has_several_tenants(model) ? escaped(&self->out, work->name) : "",
                   kinds[work->uses], work->sweep.name && model->job_count > 1 ? "up to " : "",
                   units_rounded(work->run_bytes / (work->warm_up + work->iterations), UNIT_BYTES).text,
                   work->is_member && model->tenants.count > 1 ? ", beside the others" : "");
    }
}

/* By default, or on a line that `init` marked so. */
static bool is_assumed(const study *subject, const ledger_entry *entry)
{
    const source_file *own = subject->files.files.items;
    const size_t length = strlen(own->path);
    if (strncmp(entry->origin, own->path, length) != 0 || entry->origin[length] != ':' || !own->text)
        return strcmp(entry->origin, "default") == 0;
    const long number = strtol(entry->origin + length + 1, NULL, 10);
    line_cursor line = lines_of(&(text_file){.path = own->path, own->text});
    while (line.number < number && lines_next(&line))
        continue;
    return line.start && memmem(line.start, line.length, "# ASSUMED", strlen("# ASSUMED"));
}

static void put_assumed(page *self, const char *title, const char *prefix)
{
    const ledger *origins = &self->subject->model.origins;
    int count = 0;
    for (const ledger_entry *each = origins->entries.items; each < LIST_END(&origins->entries); each++) {
        if (strncmp(each->key, prefix, strlen(prefix)) != 0 || !is_assumed(self->subject, each))
            continue;
        if (count++ == 0)
            markup_add(&self->out, "<tr><td>%s</td><td>", title);
        markup_add(&self->out, "%s%s: %s", count > 1 ? "; " : "",
                   escaped(&self->out, strchr(each->key, '.') + 1), escaped(&self->out, each->value));
    }
    markup_add(&self->out, "%s", count > 0 ? "</td></tr>\n" : "");
}

void section_cluster(page *self)
{
    markup_add(&self->out, "<h2>The cluster</h2>\n<ul id=\"cluster\">");
    put_fabric(self);
    put_jobs(self);
    markup_add(&self->out, "</ul>\n<p class=\"aside\">These inputs were assumed:</p>\n"
                           "<table id=\"assumed\" class=\"words\">");
    put_assumed(self, "Today's settings", "settings.");
    put_assumed(self, "Fabric", "fabric.");
    put_assumed(self, "Workload", "workload");
    put_assumed(self, "Hosts", "calibration.");
    markup_add(&self->out, "</table>\n");
}
