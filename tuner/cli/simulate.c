#include "tuner/cli/commands.h"

#include "tuner/cli/output_file.h"
#include "tuner/cli/summary.h"
#include "tuner/cli/terminal.h"
#include "tuner/cli/trying.h"
#include "tuner/report/trace.h"
#include "tuner/result/members.h"
#include "tuner/result/result.h"
#include "tuner/text/layout.h"

/* The metrics come first, at the top level. */
static status print_as_json(json_t *described, const assay *how, message *why)
{
    json_t *reply = json_incref(json_object_get(described, "metrics"));
    (void)json_object_del(described, "metrics"); /* it is there */
    put_members(&reply, trying_encode(how));
    put_members(&reply, described);
    return print_json(reply, why);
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

/* Each member's time together, over its time alone on the same servers and seeds. */
static status add_slowdowns(const scenario *model, const arguments *given, assay how, const sample *taken,
                            int job_index, json_t *members, arena *memory, message *why)
{
    const int count = together_of(&model->jobs[job_index])->count;
    how.only = (job_span){job_index, 1};
    for (int m = 0; m < count; m++) {
        sample alone = *taken;
        how.options.absent = ~(1U << m);
        if (count > 1)
            TRY(trying_measure(model, given, &how, &alone, 1, memory, why));
        const double ratio = sample_member_mean(taken, job_index, m).measured.of[METRIC_ITERATION_TIME] /
                             sample_member_mean(&alone, job_index, m).measured.of[METRIC_ITERATION_TIME];
        if (json_object_set_new(json_array_get(members, (size_t)m), "slowdown", encode_number(ratio)) != 0)
            return OUT_OF_MEMORY(why);
    }
    return STATUS_OK;
}

static status simulate_on(const scenario *model, const arguments *given, arena *memory, message *why)
{
    sample taken = {0};
    const assay how = trying_assay(model, given, 1);
    TRY(trying_settings(model, given, &taken.values, why));
    const char *trace_path = given->text[OPTION_TRACE];
    if (trace_path)
        TRY(output_check(trace_path, TIMELINE_MARK, why));
    terminal_warn(&model->noticed);
    TRY(trying_measure(model, given, &how, &taken, 1, memory, why));
    if (trace_path)
        TRY(write_trace(model, &taken.values, how.options, trace_path, memory, why));

    json_t *described = encode_sample(model, &taken);
    if (!described)
        return OUT_OF_MEMORY(why);
    status code = STATUS_OK;
    for (int j = 0; j < model->job_count && code == STATUS_OK; j++)
        if (together_of(&model->jobs[j]))
            code = add_slowdowns(
                model, given, how, &taken, j,
                json_object_get(json_array_get(json_object_get(described, "workloads"), (size_t)j), "jobs"),
                memory, why);
    if (code == STATUS_OK && is_given(given, OPTION_JSON))
        return print_as_json(described, &how, why);
    if (code == STATUS_OK) {
        trying_introduce(model, &how, &taken);
        code = print_sample(described, why);
    }
    json_decref(described);
    return code;
}

static status simulate(const arguments *given, message *why)
{
    return with_scenario(given, simulate_on, why);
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
