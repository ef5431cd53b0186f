/* The parts of the page that are words and tables: the verdict, and how to repeat the run. */
#include "tuner/report/sections.h"

#include "tuner/result/remarks.h"
#include "tuner/study/choice.h"

#include <string.h>
#include <zlib.h>

enum { LONGEST_SHOWN_SCENARIO_BYTES = 20000 };

static void put_limit(page *self, const char *label, metric_id id, const workload_limits *limits)
{
    const double most = limit_for(limits, id);
    if (!isnan(most))
        MARKUP_ROW(&self->out, "td", label, metric_text(id, most).text,
                   self->result.is_change ? metric_text(id, most).text : NULL);
}

/* `limits` may be NULL. */
static void put_metrics(page *self, const char *title, const metrics *before, const metrics *after,
                        const workload_limits *limits)
{
    static const metric_id shown[] = {METRIC_ITERATION_TIME, METRIC_EXPOSED_FABRIC_TIME,
                                      METRIC_PAUSE_TIME,     METRIC_PEAK_QUEUE,
                                      METRIC_MEAN_QUEUE,     METRIC_SHORT_FLOW_TAIL};
    markup_add(&self->out, "<table>");
    MARKUP_ROW(&self->out, "th", title, "Current", self->result.is_change ? "Advised" : NULL);
    for (const metric_id *id = shown; id < shown + COUNT_OF(shown); id++)
        if (!isnan(before->of[*id]))
            MARKUP_ROW(&self->out, "td", metric_table[*id].label, metric_text(*id, before->of[*id]).text,
                       self->result.is_change ? metric_text(*id, after->of[*id]).text : NULL);
    put_limit(self, "PFC pause limit", METRIC_PAUSE_TIME, limits);
    put_limit(self, "queueing delay limit", METRIC_PEAK_QUEUE_DELAY, limits);
    put_limit(self, "limit on short flows' slowdown", METRIC_SHORT_FLOW_TAIL, limits);
    markup_add(&self->out, "</table>\n");
}

/* Of jobs together. */
static void put_members_of(page *self, const member_summaries *current, const member_summaries *advised)
{
    for (int m = 0; current->count > 1 && m < current->count && m < advised->count; m++)
        put_metrics(self, current->items[m].name, &current->items[m].measured, &advised->items[m].measured,
                    NULL);
}

static void put_workloads(page *self)
{
    const scenario *model = &self->subject->model;
    const study_result *result = &self->result;
    const workload_summaries *current = &result->current.workloads, *advised = &result->recommended.workloads;
    const bool is_named = scenario_has_several_workloads(model);
    if (!is_named)
        put_metrics(self, model->job_count > 1 ? "Mean over the sizes" : "Per iteration",
                    &result->current.measured, &result->recommended.measured,
                    model->job_count > 1 ? NULL : ITEM_AT(&result->limits, 0));
    for (int j = 0; j < current->count && j < advised->count; j++) {
        if (is_named)
            put_metrics(self, current->items[j].name, &current->items[j].measured,
                        &advised->items[j].measured, ITEM_AT(&result->limits, j));
        put_members_of(self, &current->items[j].members, &advised->items[j].members);
    }
}

static void put_remark(markup *out, const char *text)
{
    if (*text)
        markup_element(out, "li", text);
}

static status put_choices(page *self, message *why)
{
    for (const plotted_trial *each = self->trials.items; each < LIST_END(&self->trials); each++) {
        const choice_result *judged;
        TRY(choice_find(self->subject, NULL, each->number, &judged, why));
        if (!judged)
            continue;
        markup_add(&self->out, "<li>Judged on request, apart from the advice: %s",
                   escaped(&self->out, judged->reason));
        markup_add(&self->out, " %s %s", escaped(&self->out, remedies_remark(&judged->chosen, "").text),
                   escaped(&self->out, training_remark(&judged->chosen)));
        setting_change change;
        for (int i = 0; i < judged->changed.count; i++)
            if (setting_list_change(judged->changed.items[i], &judged->current.values, &judged->chosen.values,
                                    &change))
                markup_add(&self->out, "%s %s=%s", i == 0 ? " It sets" : ",",
                           escaped(&self->out, judged->changed.items[i]),
                           escaped(&self->out, change.after.text));
        markup_add(&self->out, "</li>\n");
    }
    return STATUS_OK;
}

status section_verdict(page *self, message *why)
{
    markup *out = &self->out;
    markup_add(out, "<p class=\"aside\">rocetune study %lld of %s</p>\n",
               (long long)self->result.heading.study, escaped(out, self->result.heading.scenario));
    markup_element(out, "h1",
                   !self->result.heading.is_finished ? "No verdict yet"
                   : self->result.is_change          ? "Verdict: change the settings"
                                                     : "Verdict: keep the current settings");
    markup_add(out, "\n<p class=\"lead\">%s</p>\n", escaped(out, self->result.reason));
    section_step_table(self);
    if (self->result.is_change)
        TRY(section_steps(self, why));
    markup_add(out, "%s<div class=\"row\">", self->result.is_change ? "<h2>With all steps</h2>\n" : "");
    if (self->result.heading.is_finished)
        put_workloads(self);
    markup_add(out, "</div>\n<ul>\n<li>Every figure here is simulated.%s</li>\n",
               self->result.is_change ? " Try the change on part of the cluster first." : "");
    put_remark(out, unstaged_remark(&self->result));
    put_remark(out, stragglers_remark(&self->result.current).text);
    put_remark(out, remedies_remark(&self->result.recommended, " in the advice").text);
    put_remark(out, weighting_remark(&self->result.current));
    if (self->result.heading.is_finished)
        markup_element(out, "li", confirmation_remark(&self->result.confirmation).text);
    markup_element(out, "li", calibration_remark(&self->result));
    for (const note *each = self->result.notes.items; each < LIST_END(&self->result.notes); each++)
        markup_element(out, "li", each->text);
    TRY(put_choices(self, why));
    markup_add(out, "</ul>\n");
    return STATUS_OK;
}

/* ---- Repeating the run ---- */

static void put_files(page *self)
{
    const file_set *files = &self->subject->files;
    markup_add(&self->out, "<table>");
    MARKUP_ROW(&self->out, "th", "File", "Size as text", "CRC-32");
    for (const source_file *file = files->files.items; file < LIST_END(&files->files); file++) {
        const char *text = file->text ? file->text : "";
        char checksum[16];
        text_format(checksum, sizeof checksum, "%08lx", crc32_z(0, (const Bytef *)text, strlen(text)));
        MARKUP_ROW(&self->out, "td", file->path, units_rounded((double)strlen(text), UNIT_BYTES).text,
                   checksum);
    }
    markup_add(&self->out, "</table>\n");
    for (const source_file *file = files->files.items; file < LIST_END(&files->files); file++)
        if (file->text && strcmp(file->path, self->subject->model.path) == 0 &&
            strlen(file->text) <= LONGEST_SHOWN_SCENARIO_BYTES)
            markup_element(&self->out, "pre", file->text);
}

void section_repeat(page *self)
{
    markup *out = &self->out;
    const study_record *record = &self->subject->record;
    markup_add(
        out,
        "<h2>To repeat this run</h2>\n<p>It was begun at %s by rocetune %s, and its figures are from version %d of the "
        "model. With that release and these files, which the database also holds, this command gives the same trials on any "
        "number of cores%s:</p>\n<pre id=\"command\">rocetune tune ",
        escaped(out, record->created), escaped(out, record->program_version),
        self->result.heading.model_version,
        strcmp(record->program_version, ROCETUNE_VERSION) == 0
            ? ""
            : ", unless another release has resumed the study");
    markup_shell_word(out, record->scenario_path);
    markup_add(out, " --search ");
    markup_shell_word(out, record->search);
    markup_add(out, " --seed %llu --trials %d --batch %d", (unsigned long long)record->seed,
               record->trial_count, record->batch);
    if (study_tolerance(self->subject) != self->subject->model.tuning.tolerance)
        markup_add(out, " --tolerance %.15g", record->tolerance);
    markup_add(out, "%s</pre>\n", record->is_without_guards ? " --no-guards" : "");
    put_files(self);
}
