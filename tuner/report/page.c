#include "tuner/report/page.h"

#include "tuner/report/sections.h"
#include "tuner/study/history.h"
#include "tuner/study/stored_result.h"

static const char STYLE[] =
    "body{font:15px/1.5 system-ui,sans-serif;color:#222;background:#fff;max-width:920px;margin:2em auto;padding:0 1em}\n"
    "h1{font-size:1.7em;margin:.2em 0}h2{font-size:1.2em;margin:1.8em 0 .3em;break-after:avoid}\n"
    "p,li,td{overflow-wrap:anywhere}.aside{color:#555}p+pre{margin-top:-.7em}.lead{font-size:1.15em}\n"
    "table{border-collapse:collapse;margin:1em 0}th,td{padding:.2em 0 .2em 1.6em;text-align:right;border-bottom:1px solid #ddd}\n"
    "th:first-child,td:first-child,.words td{text-align:left}th:first-child,td:first-child{padding-left:0;overflow-wrap:normal}\n"
    ".row{display:flex;flex-wrap:wrap;gap:0 20px;justify-content:space-between;align-items:start}\n"
    "svg{max-width:100%;height:auto}pre{font-size:13px;background:#f5f5f5;padding:.8em;white-space:pre-wrap;overflow-wrap:anywhere}\n";

/* Plots show at least this share of the trials, and always the current settings. */
static const double SHOWN_SHARE = 0.75;

static status add_trial(page *self, const stored_trials *past, int index, message *why)
{
    trial_row row;
    TRY(history_row(past, index, &row, why));
    if (isnan(row.gain))
        return STATUS_OK;
    trials_place(&self->space, index, &row.values);
    const plotted_trial trial = {row.number,
                                 row.measured.of[METRIC_ITERATION_TIME],
                                 row.measured.of[METRIC_PAUSE_TIME],
                                 -row.gain,
                                 row.is_within_limits,
                                 trials_point(&self->space, index)};
    self->current = row.number == 0 ? row.measured : self->current;
    return LIST_PUSH(self->out.memory, &self->trials, trial) ? STATUS_OK : OUT_OF_MEMORY(why);
}

static status read_trials(page *self, message *why)
{
    stored_trials past;
    TRY(history_read(self->subject, 0, self->subject->record.trial_count, &past, why));
    TRY(trials_open(past.model, past.records.count, self->out.memory, &self->space, why));
    for (int i = 0; i < past.records.count; i++)
        TRY(add_trial(self, &past, i, why));

    double *changes = ARENA_NEW(self->out.memory, double, self->trials.count + 1);
    if (!changes)
        return OUT_OF_MEMORY(why);
    for (const plotted_trial *each = self->trials.items; each < LIST_END(&self->trials); each++) {
        changes[each - self->trials.items] = each->change;
        const plotted_trial *best = self->best;
        if (!best || (each->is_within_limits == best->is_within_limits ? each->change < best->change
                                                                       : each->is_within_limits))
            self->best = each;
    }
    sort_numbers(changes, self->trials.count);
    self->changes = range_padded(
        (interval){changes[0], greater(changes[(int)(SHOWN_SHARE * self->trials.count)], -changes[0] / 4)});
    return STATUS_OK;
}

static status compose(page *self, message *why)
{
    TRY(read_trials(self, why));
    markup_add(
        &self->out,
        PAGE_MARK
        "<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        "<meta name=\"viewport\" content=\"width=device-width\">\n<title>rocetune: %s</title>\n<style>\n%s</style>\n",
        escaped(&self->out, self->result.heading.scenario), STYLE);
    if (self->result.heading.is_finished)
        TRY(setting_list_apply(&self->result.recommended.values, &self->advised, why));
    TRY(section_verdict(self, why));
    section_experiments(self);
    section_guard_table(self);
    section_cluster(self);
    if (self->result.heading.is_finished) {
        TRY(section_causes(self, why));
        section_baselines(self);
    }
    if (self->best) {
        section_trade_offs(self);
        section_progress(self);
        TRY(section_importance(self, why));
    }
    if (self->result.heading.is_finished) {
        TRY(section_hottest_port(self, why));
        section_engines(self);
    }
    section_repeat(self);
    markup_add(&self->out, "</html>\n");
    return STATUS_OK;
}

status page_of_study(study *subject, const char *db_path, const atomic_bool *cancel, const char **html,
                     message *why)
{
    page self = {.subject = subject,
                 .db_path = db_path,
                 .cancel = cancel,
                 .advised = subject->model.current,
                 .out.memory = &subject->memory};
    TRY(study_read_result(subject, &self.result, why));
    TRY(study_read_experiments(subject, &self.experiments, why));
    TRY(compose(&self, why));
    *html = markup_finish(&self.out);
    return *html ? STATUS_OK : OUT_OF_MEMORY(why);
}
