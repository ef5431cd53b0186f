#include "tuner/tuning/guard_report.h"

#include "tuner/tuning/reasons.h"

static json_t *encode_figures(const sample *taken, int job_index)
{
    static const metric_id shown[] = {METRIC_ITERATION_TIME, METRIC_PAUSE_TIME, METRIC_MEAN_FCT};
    const metrics mean = sample_mean(taken, job_index);
    json_t *object = json_object();
    for (const metric_id *id = shown; id < shown + COUNT_OF(shown); id++)
        put_member(&object, metric_table[*id].name, encode_number(mean.of[*id]));
    return object;
}

static json_t *encode_guard_job(const scenario *model, const advice *found, const guard *owner, int job_index)
{
    const assay *how = &found->guarded_by[owner->kind];
    const sample *samples = found->guarded[owner->kind];
    json_t *object = json_pack("{so so ss si}", "guard", encode_text(owner->name), "name",
                               encode_text(guard_job_text(model, job_index).text), "engine",
                               sim_engine_name(how->options.engine), "seeds", how->seed_count);
    if (samples->stall) {
        put_member(&object, "stall", encode_text(samples->stall));
        return object;
    }
    json_t *steps = json_array();
    for (int k = 1; k <= found->reached.steps.count; k++)
        append_item(&steps, encode_figures(&samples[k], job_index));
    const metrics current = sample_mean(samples, job_index);
    const double limit_us = guard_limit_on(model, &model->jobs[job_index], METRIC_PAUSE_TIME, &current);
    put_members(&object, json_pack("{so so so}", "current", encode_figures(samples, job_index),
                                   "pause_limit_us", encode_number(limit_us), "steps", steps));
    return object;
}

json_t *encode_guards(const scenario *model, const advice *found)
{
    json_t *list = json_array();
    for (const guard *each = model->tuning.guards; each < model->tuning.guards + model->tuning.guard_count;
         each++)
        for (int j = 0; found->guarded[each->kind]->runs && j < each->jobs.count; j++)
            append_item(&list, encode_guard_job(model, found, each, each->jobs.first + j));
    return list;
}

json_t *encode_guard_names(const scenario *model, unsigned guards)
{
    json_t *names = json_array();
    for (int g = 0; g < model->tuning.guard_count; g++)
        if (guards >> g & 1)
            append_item(&names, encode_text(model->tuning.guards[g].name));
    return names;
}

json_t *encode_toll(const scenario *model, barred_gain barred)
{
    return json_pack("{so so}", "gain", encode_number(barred.gain), "guards",
                     encode_guard_names(model, barred.broken_guards));
}
