/* The parts of the page that are words and tables: the verdict, and how to repeat the run. */
#include "tuner/report/sections.h"

#include "tuner/result/remarks.h"
#include "tuner/result/stragglers.h"
#include "tuner/result/tables.h"
#include "tuner/samples/codec.h"
#include "tuner/study/choice.h"

#include <string.h>
#include <zlib.h>

enum { LONGEST_SHOWN_SCENARIO_BYTES = 20000 };

static void put_limit(page *self, const char *label, metric_id id, const json_t *limits)
{
    const double most = number_member(limits, metric_table[id].name);
    if (!isnan(most))
        MARKUP_ROW(&self->out, "td", label, metric_text(id, most).text,
                   self->is_change ? metric_text(id, most).text : NULL);
}

/* `limits` may be NULL. */
static void put_metrics(page *self, const char *title, const json_t *current, const json_t *advised,
                        const json_t *limits)
{
    static const metric_id shown[] = {METRIC_ITERATION_TIME, METRIC_EXPOSED_FABRIC_TIME,
                                      METRIC_PAUSE_TIME,     METRIC_PEAK_QUEUE,
                                      METRIC_MEAN_QUEUE,     METRIC_SHORT_FLOW_TAIL};
    const metrics before = decode_metrics(json_object_get(current, "metrics")),
                  after = decode_metrics(json_object_get(advised, "metrics"));
    markup_add(&self->out, "<table>");
    MARKUP_ROW(&self->out, "th", title, "Current", self->is_change ? "Advised" : NULL);
    for (const metric_id *id = shown; id < shown + COUNT_OF(shown); id++)
        if (!isnan(before.of[*id]))
            MARKUP_ROW(&self->out, "td", metric_table[*id].label, metric_text(*id, before.of[*id]).text,
                       self->is_change ? metric_text(*id, after.of[*id]).text : NULL);
    put_limit(self, "PFC pause limit", METRIC_PAUSE_TIME, limits);
    put_limit(self, "queueing delay limit", METRIC_PEAK_QUEUE_DELAY, limits);
    put_limit(self, "limit on short flows' slowdown", METRIC_SHORT_FLOW_TAIL, limits);
    markup_add(&self->out, "</table>\n");
}

/* Of jobs together. */
static void put_members_of(page *self, size_t workload)
{
    const json_t *current = json_object_get(
                     json_array_get(result_part(self, "current", "workloads"), workload), "jobs"),
                 *member;
    const json_t *advised =
        json_object_get(json_array_get(result_part(self, "recommended", "workloads"), workload), "jobs");
    size_t m;
    json_array_foreach (current, m, member)
        if (json_array_size(current) > 1)
            put_metrics(self, text_member(member, "name"), member, json_array_get(advised, m), NULL);
}

static void put_workloads(page *self)
{
    const scenario *model = &self->subject->model;
    const json_t *limits = json_object_get(self->result, "limits");
    if (!scenario_has_several_workloads(model)) {
        put_metrics(self, model->job_count > 1 ? "Mean over the sizes" : "Per iteration",
                    json_object_get(self->result, "current"), json_object_get(self->result, "recommended"),
                    model->job_count > 1 ? NULL : json_array_get(limits, 0));
        put_members_of(self, 0);
        return;
    }
    for (size_t j = 0; j < (size_t)model->job_count; j++) {
        put_metrics(self, model->jobs[j].name, json_array_get(result_part(self, "current", "workloads"), j),
                    json_array_get(result_part(self, "recommended", "workloads"), j),
                    json_array_get(limits, j));
        put_members_of(self, j);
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
        json_t *judged;
        TRY(choice_find(self->subject, NULL, each->number, &judged, why));
        if (!judged)
            continue;
        markup_add(&self->out, "<li>Judged on request, apart from the advice: %s",
                   escaped(&self->out, text_member(judged, "reason")));
        markup_add(&self->out, " %s %s", escaped(&self->out, remedies_remark(judged, "").text),
                   escaped(&self->out, training_remark(judged)));
        size_t i;
        const json_t *name;
        setting_change change;
        json_array_foreach (json_object_get(judged, "changed"), i, name)
            if (decode_change(name, json_object_get(judged, "current"), judged, &change))
                markup_add(&self->out, "%s %s=%s", i == 0 ? " It sets" : ",",
                           escaped(&self->out, change.name), escaped(&self->out, change.after.text));
        markup_add(&self->out, "</li>\n");
        json_decref(judged);
    }
    return STATUS_OK;
}

status section_verdict(page *self, message *why)
{
    markup *out = &self->out;
    markup_add(out, "<p class=\"aside\">rocetune study %.0f of %s</p>\n",
               number_member(self->result, "study"), escaped(out, text_member(self->result, "scenario")));
    markup_element(out, "h1",
                   !self->is_finished ? "No verdict yet"
                   : self->is_change  ? "Verdict: change the settings"
                                      : "Verdict: keep the current settings");
    markup_add(out, "\n<p class=\"lead\">%s</p>\n", escaped(out, text_member(self->result, "reason")));
    section_step_table(self);
    if (self->is_change)
        TRY(section_steps(self, why));
    markup_add(out, "%s<div class=\"row\">", self->is_change ? "<h2>With all steps</h2>\n" : "");
    if (self->is_finished)
        put_workloads(self);
    markup_add(out, "</div>\n<ul>\n<li>Every figure here is simulated.%s</li>\n",
               self->is_change ? " Try the change on part of the cluster first." : "");
    put_remark(out, unstaged_remark(self->result));
    put_remark(out, stragglers_remark(json_object_get(self->result, "current")).text);
    put_remark(out, remedies_remark(json_object_get(self->result, "recommended"), " in the advice").text);
    put_remark(out, weighting_remark(json_object_get(self->result, "current")));
    if (self->is_finished)
        markup_element(out, "li", confirmation_remark(self->result).text);
    markup_element(out, "li", calibration_remark(self->result));
    size_t i;
    const json_t *note;
    json_array_foreach (json_object_get(self->result, "notes"), i, note)
        markup_element(out, "li", text_member(note, "text"));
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
        "<h2>To repeat this run</h2>\n<p>It was begun at %s by rocetune %s, and its figures are from version %.0f of the "
        "model. With that release and these files, which the database also holds, this command gives the same trials on any "
        "number of cores%s:</p>\n<pre id=\"command\">rocetune tune ",
        escaped(out, record->created), escaped(out, record->program_version),
        number_member(self->result, "model_version"),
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
