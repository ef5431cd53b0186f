/* What may stand between a job and its run: other conditions, and remedies for its stragglers. */
#include "models/evaluation/evaluate.h"

#include "models/evaluation/measure.h"
#include "models/evaluation/relief.h"
#include "models/evaluation/replay.h"
#include "models/evaluation/simulation.h"
#include "models/guards/open_facts.h"
#include "models/workloads/data_parallel/training.h"

#include <math.h>
#include <string.h>

/* Tried in turn, a remedy is kept if it saves this share of the time that is left. */
static const double LEAST_REMEDY_GAIN = 0.05;

typedef struct {
    fabric net;
    job work;
    settings values;
    const run_options *options;
    device_settings held;
    const worker_pace *paces; /* once a training job has run */
    arena memory;
} subject;

/* A variant's hosts are among the job's own, so all that routing needs is prepared. */
static status check_routes(const fabric *net, const job *variant, message *why)
{
    for (int d = 0; d < variant->demands.count; d++)
        if (routing_check(net, &variant->demands.items[d], why) != STATUS_OK)
            return STATUS_STALLED;
    return STATUS_OK;
}

/* ---- Conditions ---- */

static void take_own_job_settings(const job *work, settings *values)
{
    for (setting_id id = 0; id < SETTING_COUNT; id++)
        if (setting_place(id) == PLACE_JOB)
            values->entries[id].value =
                work->given[id].origin ? work->given[id].value : setting_table[id].default_value;
}

static status apply_conditions(subject *own, const conditions *wanted, message *why)
{
    if (own->work.is_other_tenant)
        take_own_job_settings(&own->work, &own->values);
    if (own->work.assumed)
        own->work.assumed->assume(&own->net, &own->values, &own->memory);
    TRY(relief_apply(own->options->without, &own->net, &own->work, &own->values, &own->memory, why));
    const double share = wanted->workers > 0 ? wanted->bandwidth_bps / own->net.network.host_speed_bps : 1;
    if (share != 1 || own->net.efficiency != 1)
        TRY(fabric_scale_links(&own->net.network, share, own->net.efficiency, &own->memory, why));
    TRY(devices_assign(&own->net, &own->values, own->options->halfway_from, own->options->seed, &own->memory,
                       &own->held, why));
    TRY(devices_set_pfc(&own->held, &own->memory, &own->net, why));
    if (wanted->workers == 0)
        return own->memory.exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
    training_plan plan = training_of(&own->work)->plan;
    plan.compute_scale /= wanted->compute_speed;
    plan.sync.worker_count = wanted->workers;
    memset(&own->work.demands, 0, sizeof own->work.demands);
    memset(&own->work.purposes, 0, sizeof own->work.purposes);
    TRY(training_compile(&plan, &own->net, &own->memory, &own->work, why));
    return check_routes(&own->net, &own->work, why);
}

/* ---- Stragglers ---- */

static double severity(const worker_pace *pace)
{
    return greater(pace->compute_ratio, pace->communication_ratio);
}

static void name_stragglers(const worker_pace *paces, int worker_count, evaluation *outcome)
{
    for (const worker_pace *pace = paces; pace < paces + worker_count; pace++) {
        if (!is_straggler(pace))
            continue;
        int place = outcome->straggler_count < NAMED_STRAGGLERS ? outcome->straggler_count : NAMED_STRAGGLERS;
        outcome->straggler_count++;
        for (; place > 0 && severity(pace) > severity(&outcome->stragglers[place - 1]); place--)
            if (place < NAMED_STRAGGLERS)
                outcome->stragglers[place] = outcome->stragglers[place - 1];
        if (place < NAMED_STRAGGLERS)
            outcome->stragglers[place] = *pace;
    }
}

static status run_treated(subject *own, unsigned remedies, const run_options *options, simulation *run,
                          message *why)
{
    job *treated = remedies ? ARENA_NEW(&own->memory, job, 1) : &own->work;
    if (!treated)
        return OUT_OF_MEMORY(why);
    if (remedies) {
        TRY(stragglers_treat(&own->work, own->paces, remedies, &own->memory, treated, why));
        TRY(check_routes(&own->net, treated, why));
    }
    return simulation_run(&own->net, treated, &own->held, options, &own->memory, run, why);
}

static status try_in_turn(subject *own, const run_options *options, sim_ps span_ps, unsigned *kept,
                          message *why)
{
    for (remedy next = REMEDY_RELAY; next <= REMEDY_REBALANCE; next++) {
        if (!training_allows(&training_of(&own->work)->plan, next))
            continue;
        simulation trial;
        TRY(run_treated(own, *kept | REMEDY_BIT(next), options, &trial, why));
        if ((double)trial.result.span_ps < (1 - LEAST_REMEDY_GAIN) * (double)span_ps) {
            *kept |= REMEDY_BIT(next);
            span_ps = trial.result.span_ps;
        }
    }
    return STATUS_OK;
}

/* Remedies are chosen on the fluid engine, so that both engines judge the same ones. */
static status run_training(subject *own, simulation *run, evaluation *outcome, message *why)
{
    const remedy wanted = (remedy)settings_for_job(&own->values, SETTING_REMEDY, own->work.name);
    run_options first = *own->options;
    first.engine = wanted == REMEDY_NONE ? first.engine : &sim_fluid_engine;
    TRY(run_treated(own, 0, &first, run, why));
    own->paces = stragglers_diagnose(&own->work, first.seed, &run->result, &own->memory);
    if (!own->paces)
        return OUT_OF_MEMORY(why);
    name_stragglers(own->paces, training_of(&own->work)->sync.worker_count, outcome);

    if (outcome->straggler_count > 0 && wanted == REMEDY_IN_TURN)
        TRY(try_in_turn(own, &first, run->result.span_ps, &outcome->remedies, why));
    else if (outcome->straggler_count > 0 && wanted != REMEDY_NONE)
        outcome->remedies = REMEDY_BIT(wanted);
    if (outcome->remedies == 0 && first.engine == own->options->engine)
        return STATUS_OK;
    return run_treated(own, outcome->remedies, own->options, run, why);
}

static status run_subject(subject *own, simulation *run, evaluation *outcome, message *why)
{
    *outcome = (evaluation){0};
    TRY(apply_conditions(own, &own->options->under, why));
    return training_of(&own->work) ? run_training(own, run, outcome, why)
                                   : run_treated(own, 0, own->options, run, why);
}

status evaluate_ports(const scenario *model, const job *work, const settings *values,
                      const run_options *options, arena *memory, evaluation *outcome,
                      const sim_port_counters **counters, message *why)
{
    subject own = {.net = model->net, .work = *work, .values = *values, .options = options};
    const int port_count = model->net.network.port_count;
    sim_port_counters *kept = memory ? ARENA_NEW(memory, sim_port_counters, port_count) : NULL;
    simulation run;
    status code = memory && !kept ? OUT_OF_MEMORY(why) : run_subject(&own, &run, outcome, why);
    if (code == STATUS_OK)
        code = simulation_measure(&run, outcome, why);
    if (code == STATUS_OK && kept)
        *counters = memcpy(kept, run.result.ports, (size_t)port_count * sizeof *kept);
    arena_release(&own.memory);
    return code;
}

status evaluate_job(const scenario *model, const job *work, const settings *values,
                    const run_options *options, evaluation *outcome, message *why)
{
    return evaluate_ports(model, work, values, options, NULL, outcome, NULL, why);
}

/* Remedies are chosen on the whole run, as they are for its metrics. */
static status run_first_iteration(subject *own, simulation *run, message *why)
{
    const bool has_remedy = training_of(&own->work) &&
                            settings_for_job(&own->values, SETTING_REMEDY, own->work.name) != REMEDY_NONE;
    evaluation whole = {0};
    TRY(has_remedy ? run_subject(own, run, &whole, why) : apply_conditions(own, &own->options->under, why));
    own->work.iterations = 1;
    return run_treated(own, whole.remedies, own->options, run, why);
}

status evaluate_timeline(const scenario *model, const job *work, const settings *values,
                         const run_options *options, sim_timeline *timeline, message *why)
{
    subject own = {.net = model->net, .work = *work, .values = *values, .options = options};
    simulation run;
    status code = run_first_iteration(&own, &run, why);
    if (code == STATUS_OK)
        code = simulation_replay(&run, &own.memory, timeline, why);
    arena_release(&own.memory);
    return code;
}
