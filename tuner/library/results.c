/* Reading the last simulation: its metrics by name, and how it stands to the scenario's limits. */
#include "models/parsing/names.h"
#include "tuner/library/call.h"
#include "tuner/library/simulator.h"

#include <math.h>
#include <string.h>

enum { WHOLE = -1 };

/* A workload, or one of the jobs together in it. */
typedef struct {
    const char *name; /* NULL after the last */
    int job, member;
} workload_place;

static workload_place workload_at(const scenario *model, int index)
{
    for (int j = 0; j < model->job_count && index >= 0; j++) {
        const together *jobs = together_of(&model->jobs[j]);
        const int member_count = jobs ? jobs->count : 0;
        if (index == 0)
            return (workload_place){model->jobs[j].name, j, WHOLE};
        if (index <= member_count)
            return (workload_place){jobs->members[index - 1].name, j, index - 1};
        index -= 1 + member_count;
    }
    return (workload_place){0};
}

const char *rocetune_workload_name(const rocetune_simulator *self, int index)
{
    return workload_at(&self->model, index).name;
}

const char *rocetune_metric_name(int index)
{
    return index >= 0 && index < METRIC_COUNT ? metric_table[index].name : NULL;
}

static status find_workload(const scenario *model, const char *name, workload_place *found, message *why)
{
    for (int i = 0; (*found = workload_at(model, i)).name; i++)
        if (strcmp(found->name, name) == 0)
            return STATUS_OK;
    message_set(why, "unknown workload '%.80s'; expected one of:", name);
    for (int i = 0; workload_at(model, i).name; i++)
        message_append(why, "%s %s", i > 0 ? "," : "", workload_at(model, i).name);
    return STATUS_BAD_INPUT;
}

static status check_simulated(const rocetune_simulator *self, message *why)
{
    return self->last.taken.runs ? STATUS_OK : BAD_INPUT(why, "there is no result; simulate first");
}

static status read_metric(const rocetune_simulator *self, const char *workload, const char *name,
                          double *value, message *why)
{
    const char *names[METRIC_COUNT + 1];
    for (int i = 0; i <= METRIC_COUNT; i++)
        names[i] = rocetune_metric_name(i);
    int id;
    workload_place place = {0};
    TRY(names_choose(names, name ? name : "", "metric", &id, why));
    if (workload)
        TRY(find_workload(&self->model, workload, &place, why));
    TRY(check_simulated(self, why));
    const sample *taken = &self->last.taken;
    *value = taken->stall            ? NAN
             : !workload             ? sample_overall(&self->model, taken).of[id]
             : place.member == WHOLE ? sample_mean(taken, place.job).of[id]
                                     : sample_member_metrics(taken, place.job, place.member).of[id];
    return STATUS_OK;
}

rocetune_status rocetune_metric(const rocetune_simulator *self, const char *workload, const char *name,
                                double *value, rocetune_message *why)
{
    library_call call;
    status code = call_begin(&call);
    if (code == STATUS_OK)
        code = read_metric(self, workload, name, value, &call.why);
    return call_end(&call, code, why);
}

/* ---- Limits ---- */

/* 0 unless the job is several together, of which none may get much slower for the others' sake. */
static int protected_member_count(const scenario *model, int job_index)
{
    const together *jobs = together_of(&model->jobs[job_index]);
    return jobs && jobs->count > 1 && isfinite(model->tuning.harm) ? jobs->count : 0;
}

static bool limits_follow_today(const scenario *model)
{
    const tuning_plan *plan = &model->tuning;
    for (int j = 0; j < model->job_count; j++)
        if (protected_member_count(model, j) > 0)
            return true;
    return plan->pause_time.kind == LIMIT_CURRENT || plan->queue_delay.kind == LIMIT_CURRENT ||
           plan->short_flow_tail.kind == LIMIT_CURRENT;
}

static status measure_today(rocetune_simulator *self, message *why)
{
    measurement_plan plan = self->plan;
    plan.options.on_progress = NULL; /* its context may be gone */
    atomic_store(&self->is_interrupted, false);
    if (!self->today.taken.runs)
        TRY(measurement_take(&plan, &self->model.current, self->last.taken.jobs, &self->today, why));
    if (self->today.taken.stall)
        return BAD_INPUT(why, "tune.limits follow today's settings, which stall: %s",
                         self->today.taken.stall);
    return STATUS_OK;
}

static void weigh(metric_id id, const char *workload, double value, double most, rocetune_limits *tightest)
{
    if (!isfinite(value + most))
        return;
    const double excess = value > 0 ? (value - most) / (value + most) : -1;
    if (!tightest->metric || excess > tightest->excess)
        *tightest = (rocetune_limits){excess <= 0, excess, metric_table[id].name, workload, value, most};
}

static void weigh_job(const scenario *model, const sample *today, const sample *taken, int job_index,
                      rocetune_limits *tightest)
{
    static const metric_id limited[] = {METRIC_PAUSE_TIME, METRIC_PEAK_QUEUE_DELAY, METRIC_SHORT_FLOW_TAIL};
    const job *work = &model->jobs[job_index];
    const metrics current = sample_mean(today, job_index), mean = sample_mean(taken, job_index);
    for (int i = 0; i < COUNT_OF(limited); i++)
        weigh(limited[i], work->name, mean.of[limited[i]], limit_on(model, limited[i], &current), tightest);
    for (int m = 0; m < protected_member_count(model, job_index); m++)
        weigh(METRIC_ITERATION_TIME, together_of(work)->members[m].name,
              sample_member_metrics(taken, job_index, m).of[METRIC_ITERATION_TIME],
              sample_member_metrics(today, job_index, m).of[METRIC_ITERATION_TIME] * (1 + model->tuning.harm),
              tightest);
    if (mean.of[METRIC_OVERFLOW] > 0)
        weigh(METRIC_OVERFLOW, work->name, mean.of[METRIC_OVERFLOW], 0, tightest);
}

static status check_limits(rocetune_simulator *self, rocetune_limits *limits, message *why)
{
    TRY(check_simulated(self, why));
    const sample *taken = &self->last.taken, *today = taken;
    if (!taken->stall && limits_follow_today(&self->model)) {
        TRY(measure_today(self, why));
        today = &self->today.taken;
    }
    *limits =
        (rocetune_limits){.hold = !taken->stall, .excess = taken->stall ? 1 : -1, .value = NAN, .limit = NAN};
    for (int j = 0; j < self->model.job_count && !taken->stall; j++)
        weigh_job(&self->model, today, taken, j, limits);
    return STATUS_OK;
}

rocetune_status rocetune_check_limits(rocetune_simulator *self, rocetune_limits *limits,
                                      rocetune_message *why)
{
    library_call call;
    status code = call_begin(&call);
    if (code == STATUS_OK)
        code = check_limits(self, limits, &call.why);
    return call_end(&call, code, why);
}
