#include "tuner/tuning/guard_report.h"

#include "tuner/tuning/reasons.h"

static guard_figures figures_of(const sample *taken, int job_index)
{
    const metrics mean = sample_mean(taken, job_index);
    return (guard_figures){mean.of[METRIC_ITERATION_TIME], mean.of[METRIC_PAUSE_TIME],
                           mean.of[METRIC_MEAN_FCT]};
}

static guard_summary summarise_job(const scenario *model, const advice *found, const guard *owner,
                                   int job_index, arena *memory)
{
    const assay *how = &found->guarded_by[owner->kind];
    const sample *samples = found->guarded[owner->kind];
    guard_summary shown = {owner->name, kept_text(memory, guard_job_text(model, job_index).text),
                           sim_engine_name(how->options.engine), how->seed_count, .stall = samples->stall};
    if (samples->stall)
        return shown;
    const metrics current = sample_mean(samples, job_index);
    guard_course course = {figures_of(samples, job_index),
                           .pause_limit_us = finite_or_nan(
                               guard_limit_on(model, &model->jobs[job_index], METRIC_PAUSE_TIME, &current))};
    for (int k = 1; k <= found->reached.steps.count; k++)
        (void)LIST_PUSH(memory, &course.steps, figures_of(&samples[k], job_index));
    shown.course = BOXED(memory, guard_course, course);
    return shown;
}

guard_summaries summarise_guards(const scenario *model, const advice *found, arena *memory)
{
    guard_summaries list = {0};
    for (const guard *each = model->tuning.guards; each < model->tuning.guards + model->tuning.guard_count;
         each++)
        for (int j = 0; found->guarded[each->kind]->runs && j < each->jobs.count; j++)
            (void)LIST_PUSH(memory, &list, summarise_job(model, found, each, each->jobs.first + j, memory));
    return list;
}

text_list list_guards(const scenario *model, unsigned guards, arena *memory)
{
    text_list names = {0};
    for (int g = 0; g < model->tuning.guard_count; g++)
        if (guards >> g & 1)
            (void)LIST_PUSH(memory, &names, model->tuning.guards[g].name);
    return names;
}
