#include "tuner/cli/commands.h"

#include "tuner/cli/terminal.h"
#include "tuner/cli/trying.h"
#include "tuner/explain/answer.h"
#include "tuner/text/layout.h"

#include <stdio.h>

/* A smaller change in time, either way, counts as none. */
static const double LEAST_EFFECT = 0.001;

static void print_cause(const cause_summary *each, int index)
{
    message text;
    message_set(&text, "%s, %s", metric_text(METRIC_ITERATION_TIME, each->time_us).text,
                cause_line(each).text);
    putchar('\n');
    print_paragraph(stdout, cell_of("%d. ", index + 1).text, text.text);
    for (const tried_remedy *tried = each->remedies.items; tried < LIST_END(&each->remedies); tried++) {
        message_set(&text, "%s%s",
                    tried->gain <= -LEAST_EFFECT ? "makes it worse: "
                    : tried->gain < LEAST_EFFECT ? "does not help: "
                                                 : "",
                    tried->advice);
        if (tried->changes)
            message_append(&text, " (%s)", tried->changes);
        print_paragraph(stdout, cell_of("   %8s  ", cell_percent(-tried->gain).text).text, text.text);
    }
}

static void print_pause(const pause_trace *trace)
{
    message text;
    if (!(trace->total_us > 0))
        return;
    message_set(&text, "Links are paused for %s in all.",
                metric_text(METRIC_PAUSE_TIME, trace->total_us).text);
    for (const tier_pause *each = trace->tiers.items; each < LIST_END(&trace->tiers); each++)
        message_append(&text, " %.0f%% of that starts at %d port%s from a %s to a %s.", 100 * each->share,
                       each->port_count, each->port_count == 1 ? "" : "s", each->from, each->to);
    for (const port_pause *each = trace->ports.items; each < LIST_END(&trace->ports); each++)
        message_append(&text, "%s%s (%.0f%%)", each == trace->ports.items ? " The worst: " : ", ", each->link,
                       100 * each->share);
    if (trace->ports.count > 0)
        message_append(&text, ". These explain %.0f%% of it.", 100 * trace->explained);
    putchar('\n');
    print_paragraph(stdout, "", text.text);
}

static void print_interference(const interferences *harms)
{
    if (harms->items)
        puts(harms->count > 0 ? "\nWho slows whom" : "\nNo job slows another by 1% or more.");
    for (int i = 0; harms->items && i < harms->count; i++)
        print_paragraph(stdout, "- ", interference_line(&harms->items[i]).text);
}

static void print_answer(const explain_answer *answer, const sim_engine *engine)
{
    message text;
    message_set(
        &text,
        "An iteration of %s takes %s. That and what follows is from %d simulations on the %s engine. %s",
        answer->subject, metric_text(METRIC_ITERATION_TIME, answer->iteration_time_us).text,
        answer->simulation_count, sim_engine_name(engine),
        answer->causes.count == 0
            ? NO_CAUSE_FOUND
            : "Each remedy is shown with the change in time that it alone would bring.");
    print_paragraph(stdout, "", text.text);
    for (int i = 0; i < answer->causes.count; i++)
        print_cause(&answer->causes.items[i], i);
    print_pause(&answer->pause);
    print_interference(&answer->harms);
}

static status explain_scenario(const scenario *model, const arguments *given, arena *memory, message *why)
{
    const assay how = trying_assay(model, given, 1);
    progress_meter meter = {terminal_show_time_left, options_threads(given).size,
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    inquiry asked = {model,
                     .options = how.options,
                     .seed_count = how.seed_count,
                     .thread_count = meter.thread_count,
                     .wants_remedies = true,
                     .meter = &meter};
    asked.options.cancel = terminal_interrupted();
    TRY(trying_choose_job(model, given, &asked.job, why));
    TRY(trying_settings(model, given, &asked.values, why));
    terminal_warn(&model->noticed);
    trying_warn_of_doubt(model, &asked.values);
    explain_answer answer;
    TRY(answer_inquiry(&asked, memory, &answer, why));
    terminal_clear_progress();
    if (!is_given(given, OPTION_JSON)) {
        print_answer(&answer, how.options.engine);
        return STATUS_OK;
    }
    json_t *reply = form_encode(&explain_answer_form, &answer);
    put_members(&reply, trying_encode(&how));
    return print_json(stdout, reply, why);
}

static status run(const arguments *given, message *why)
{
    return with_scenario(given, explain_scenario, why);
}

const command explain_command = {
    .name = "explain",
    .operand = "SCENARIO",
    .summary = "say why a job is slow, and what would help",
    .description =
        "Splits the iteration's delay into causes, by simulating without each, and tries their remedies. It takes at\n"
        "most 20 simulations of each seed, and one seed unless --seeds says otherwise. Of jobs together it also says who\n"
        "slows whom.",
    .options = TRYING_OPTIONS | TAKES(WORKLOAD),
    .run = run,
};
