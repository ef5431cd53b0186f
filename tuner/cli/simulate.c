#include "tuner/cli/commands.h"

#include "models/scenario/changes.h"
#include "tuner/cli/output_file.h"
#include "tuner/cli/summary.h"
#include "tuner/cli/terminal.h"
#include "tuner/cli/trying.h"
#include "tuner/library/call.h"
#include "tuner/library/simulator.h"
#include "tuner/report/trace.h"
#include "tuner/result/summarise.h"
#include "tuner/text/layout.h"

#include <string.h>

/* The metrics come first, at the top level. */
static status print_as_json(const sample_summary *shown, const assay *how, message *why)
{
    json_t *reply = form_encode(&metrics_form, &shown->measured), *rest = form_encode(&sample_form, shown);
    (void)json_object_del(rest, "metrics"); /* it is there, unless memory ran out */
    put_members(&reply, trying_encode(how));
    put_members(&reply, rest);
    return print_json(stdout, reply, why);
}

typedef struct {
    const fabric *net;
    trace_part parts[MAX_WORKLOADS];
    int count;
} trace;

static status put_trace(FILE *stream, const void *context, message *why)
{
    const trace *made = context;
    return trace_write(stream, made->net, made->parts, made->count, why);
}

/* Of a sweep, only the largest size. */
static status write_trace(const scenario *model, const settings *values, run_options options,
                          const char *path, arena *memory, message *why)
{
    trace made = {.net = &model->net};
    options.cancel = terminal_interrupted();
    for (int j = scenario_has_several_workloads(model) ? 0 : model->job_count - 1; j < model->job_count;
         j++) {
        trace_part *part = &made.parts[made.count++];
        *part = (trace_part){model->jobs[j].name, {.memory = memory}};
        TRY(evaluate_timeline(model, &model->jobs[j], values, &options, &part->timeline, why));
        if (part->timeline.is_cut)
            terminal_say("warning: the trace keeps to the first %d spans and %d workers or stages",
                         TIMELINE_MAX_SPANS, TIMELINE_MAX_WORKERS);
    }
    return output_write(path, TIMELINE_MARK, put_trace, &made, why);
}

static status print_simulated(const rocetune_simulator *opened, const arguments *given, const assay *how,
                              arena *memory, message *why)
{
    const scenario *model = &opened->model;
    const sample_summary shown = summarise_sample(model, &opened->last.taken, memory);
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);
    for (int j = 0; j < shown.workloads.count; j++) {
        const member_summaries *members = &shown.workloads.items[j].members;
        for (int m = 0; m < members->count; m++)
            TRY(simulator_slowdown(opened, j, m, &members->items[m].slowdown, why));
    }
    terminal_clear_progress();
    if (is_given(given, OPTION_JSON))
        return print_as_json(&shown, how, why);
    trying_introduce(model, how, &opened->last.taken);
    return print_sample(&shown, why);
}

static status assign(rocetune_simulator *opened, const char *assignment, message *why)
{
    const int length = (int)strcspn(assignment, "=");
    if (!assignment[length])
        return BAD_INPUT(why, "expected NAME=VALUE, found '%.80s'", assignment);
    setting_text name;
    rocetune_message said;
    text_format(name.text, sizeof name.text, "%.*s", length, assignment);
    return call_status(rocetune_set_text(opened, name.text, assignment + length + 1, &said), &said, why);
}

static status set_all(rocetune_simulator *opened, const arguments *given, message *why)
{
    for (int i = 0; i < given->assignments.count; i++)
        if (!is_scenario_change(given->assignments.items[i]))
            TRY(assign(opened, given->assignments.items[i], why));
    rocetune_message said;
    return call_status(rocetune_check_settings(opened, &said), &said, why);
}

static void show_progress(void *context, double seconds_left)
{
    (void)context;
    terminal_show_time_left("simulating", seconds_left);
}

static status run(rocetune_simulator *opened, const arguments *given, const assay *how, message *why)
{
    const rocetune_options options = {.engine = how->options.engine == &sim_packet_engine ? ROCETUNE_PACKET
                                                                                          : ROCETUNE_FLUID,
                                      .seed = how->options.seed,
                                      .seed_count = how->seed_count,
                                      .tolerance = how->options.tolerance,
                                      .thread_count = options_threads(given).size,
                                      .on_progress = show_progress};
    opened->plan.workers = given->ranks;
    opened->plan.cancel = terminal_interrupted();

    rocetune_outcome outcome;
    rocetune_message said;
    TRY(call_status(rocetune_simulate(opened, &options, &outcome, &said), &said, why));
    terminal_clear_progress();
    return outcome == ROCETUNE_STALLED ? FAIL(STATUS_STALLED, why, "%s", said.text) : STATUS_OK;
}

static status simulate_on(rocetune_simulator *opened, const arguments *given, arena *memory, message *why)
{
    const status code = set_all(opened, given, why);
    if (code != STATUS_OK) {
        message_prepend(why, "--set: ");
        return code;
    }
    const char *trace_path = given->text[OPTION_TRACE];
    if (trace_path)
        TRY(output_check(trace_path, TIMELINE_MARK, why));
    for (int i = 0; rocetune_warning(opened, i); i++)
        terminal_say("warning: %s", rocetune_warning(opened, i));

    const assay how = trying_assay(&opened->model, given, 1);
    TRY(run(opened, given, &how, why));
    if (trace_path)
        TRY(write_trace(&opened->model, &opened->values, how.options, trace_path, memory, why));
    return print_simulated(opened, given, &how, memory, why);
}

static status simulate(const arguments *given, message *why)
{
    arena memory = {0};
    rocetune_simulator *opened = NULL;
    rocetune_message said;
    text_list changes = trying_scenario_changes(given, &memory);
    status code = LIST_PUSH(&memory, &changes, NULL) && !memory.exhausted
                      ? call_status(rocetune_load(given->operand, changes.items, &opened, &said), &said, why)
                      : OUT_OF_MEMORY(why);
    if (opened)
        code = simulate_on(opened, given, &memory, why);
    rocetune_free(opened);
    arena_release(&memory);
    return code;
}

const command simulate_command = {
    .name = "simulate",
    .operand = "SCENARIO",
    .summary = "run a scenario with one set of settings",
    .description =
        "Runs the scenario with its current settings, or with those given, and prints what it measured. It takes\n"
        "one seed unless --seeds says otherwise. Seeds vary hashing, marking, random stragglers, and the offsets of jobs together.",
    .options = TRYING_OPTIONS | TAKES(TRACE),
    .run = simulate,
};
