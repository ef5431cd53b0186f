#include "tuner/cli/commands.h"

#include "tuner/cli/terminal.h"
#include "tuner/cli/trying.h"
#include "tuner/explain/causes.h"
#include "tuner/explain/interference.h"
#include "tuner/explain/pauses.h"
#include "tuner/text/layout.h"

#include <string.h>

static void print_cause(const json_t *each, size_t index)
{
    message text;
    message_set(&text, "%s, %s", metric_text(METRIC_ITERATION_TIME, number_member(each, "time_us")).text,
                cause_line(each).text);
    putchar('\n');
    print_paragraph(cell_of("%zu. ", index + 1).text, text.text);
    size_t r;
    const json_t *tried;
    json_array_foreach (json_object_get(each, "remedies"), r, tried) {
        const char *changes = text_member(tried, "changes");
        message_set(&text, "%s%s%s%s", text_member(tried, "text"), *changes ? " (" : "", changes,
                    *changes ? ")" : "");
        print_paragraph(cell_of("   %8s  ", cell_percent(-number_member(tried, "gain")).text).text,
                        text.text);
    }
}

static void print_pause(const json_t *trace)
{
    const json_t *ports = json_object_get(trace, "ports"), *each;
    message text;
    size_t i;
    if (!(number_member(trace, "total_us") > 0))
        return;
    message_set(&text, "Links are paused for %s in all.",
                metric_text(METRIC_PAUSE_TIME, number_member(trace, "total_us")).text);
    json_array_foreach (json_object_get(trace, "tiers"), i, each)
        message_append(&text, " %.0f%% of that starts at %.0f port%s from a %s to a %s.",
                       100 * number_member(each, "share"), number_member(each, "ports"),
                       number_member(each, "ports") == 1 ? "" : "s", text_member(each, "from"),
                       text_member(each, "to"));
    json_array_foreach (ports, i, each)
        message_append(&text, "%s%s (%.0f%%)", i == 0 ? " The worst: " : ", ", text_member(each, "link"),
                       100 * number_member(each, "share"));
    if (json_array_size(ports) > 0)
        message_append(&text, ". These explain %.0f%% of it.", 100 * number_member(trace, "explained"));
    putchar('\n');
    print_paragraph("", text.text);
}

static void print_interference(const json_t *entries)
{
    const json_t *each;
    size_t i;
    if (entries)
        puts(json_array_size(entries) > 0 ? "\nWho slows whom" : "\nNo job slows another by 1% or more.");
    json_array_foreach (entries, i, each)
        print_paragraph("- ", interference_line(each).text);
}

static status print_explanation(const json_t *reply, message *why)
{
    (void)why;
    const json_t *causes = json_object_get(reply, "causes"), *each;
    message text;
    size_t i;
    message_set(
        &text,
        "An iteration of %s takes %s. That and what follows is from %.0f simulations on the %s engine. %s",
        text_member(reply, "subject"),
        metric_text(METRIC_ITERATION_TIME, number_member(reply, "iteration_time_us")).text,
        number_member(reply, "simulations"), text_member(reply, "engine"),
        json_array_size(causes) == 0
            ? NO_CAUSE_FOUND
            : "Each remedy is shown with the change in time that it alone would bring.");
    print_paragraph("", text.text);
    json_array_foreach (causes, i, each)
        print_cause(each, i);
    print_pause(json_object_get(reply, "pause"));
    print_interference(json_object_get(reply, "interference"));
    return STATUS_OK;
}

static status explain_scenario(const scenario *model, const arguments *given, arena *memory, message *why)
{
    const assay how = trying_assay(model, given, 1);
    inquiry asked = {model, .options = how.options, .seed_count = how.seed_count,
                     .thread_count = options_threads(given).size, .wants_remedies = true};
    explanation *found = ARENA_NEW(memory, explanation, 1);
    if (!found)
        return OUT_OF_MEMORY(why);
    asked.options.cancel = terminal_interrupted();
    TRY(trying_choose_job(model, given, &asked.job, why));
    TRY(trying_settings(model, given, &asked.values, why));
    terminal_warn(&model->noticed);
    TRY(explain(&asked, memory, found, why));

    const job *work = found->today.work;
    const bool is_shared = together_of(work) && together_of(work)->count > 1;
    const cell subject = work->sweep.name ? cell_of("the %s of %s", work->sweep.name,
                                                    units_exact(work->sweep.bytes, UNIT_BYTES).text)
                                          : cell_of("%s", model->job_count > 1 ? work->name
                                                          : is_shared          ? "the jobs, on average,"
                                                                               : "the job");
    json_t *interference = NULL;
    if (is_shared)
        TRY(interference_find(&asked, &found->today, &interference, why));
    found->simulation_count += is_shared ? 2 + together_of(work)->count : 0;
    json_t *reply = json_pack("{so so so si so so}", "workload", encode_text(work->name), "subject",
                              encode_text(subject.text), "iteration_time_us", encode_number(found->time_us),
                              "simulations", found->simulation_count * how.seed_count, "causes",
                              encode_causes(found), "pause",
                              pauses_trace(&model->net, found->today.counters,
                                           found->today.outcome.measured.of[METRIC_PAUSE_TIME]));
    if (is_shared)
        put_member(&reply, "interference", interference);
    put_members(&reply, trying_encode(&how));
    return print_either(reply, is_given(given, OPTION_JSON), print_explanation, why);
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
