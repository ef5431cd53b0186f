#include "tuner/explain/answer.h"

#include "tuner/explain/causes.h"

static const json_field tier_fields[] = {{"from", SCALAR(tier_pause, from)},
                                         {"to", SCALAR(tier_pause, to)},
                                         {"ports", SCALAR(tier_pause, port_count)},
                                         {"share", IN_PLACE(tier_pause, share, real_form)},
                                         {0}};
static const json_form tier_form = STRUCT_FORM(tier_pause, tier_fields);

static const json_field port_fields[] = {
    {"link", SCALAR(port_pause, link)}, {"share", IN_PLACE(port_pause, share, real_form)}, {0}};
static const json_form port_form = STRUCT_FORM(port_pause, port_fields);

static const json_field pause_fields[] = {{"total_us", SCALAR(pause_trace, total_us)},
                                          {"tiers", IN_LIST(pause_trace, tiers, tier_form)},
                                          {"ports", IN_LIST(pause_trace, ports, port_form)},
                                          {"explained", IN_PLACE(pause_trace, explained, real_form)},
                                          {0}};
static const json_form pause_form = STRUCT_FORM(pause_trace, pause_fields);

static const json_field harm_fields[] = {{"job", SCALAR(interference, job)},
                                         {"slowed_by", SCALAR(interference, slowed_by)},
                                         {"time_us", SCALAR(interference, time_us)},
                                         {"share", SCALAR(interference, share)},
                                         {"pause_spreading", SCALAR(interference, pause_share)},
                                         {"links", IN_LIST(interference, links, named_link_form)},
                                         {0}};
static const json_form harm_form = STRUCT_FORM(interference, harm_fields);

static const json_field explain_answer_fields[] = {
    {"workload", SCALAR(explain_answer, workload)},
    {"subject", SCALAR(explain_answer, subject)},
    {"iteration_time_us", SCALAR(explain_answer, iteration_time_us)},
    {"simulations", SCALAR(explain_answer, simulation_count)},
    {"causes", IN_LIST(explain_answer, causes, cause_form)},
    {"pause", IN_PLACE(explain_answer, pause, pause_form)},
    {"interference", IN_LIST(explain_answer, harms, harm_form), .is_optional = true},
    {0}};
const json_form explain_answer_form = STRUCT_FORM(explain_answer, explain_answer_fields);

static const char *subject_of(const scenario *model, const job *work, arena *memory)
{
    if (work->sweep.name)
        return arena_format(memory, "the %s of %s", work->sweep.name,
                            units_exact(work->sweep.bytes, UNIT_BYTES).text);
    return model->job_count > 1                      ? work->name
           : interference_simulation_count(work) > 0 ? "the jobs, on average,"
                                                     : "the job";
}

status answer_inquiry(const inquiry *asked, arena *memory, explain_answer *answer, message *why)
{
    explanation *found = ARENA_NEW(memory, explanation, 1);
    if (!found)
        return OUT_OF_MEMORY(why);
    TRY(explain(asked, memory, found, why));
    const observed_run *today = &found->today;
    const int further_count = interference_simulation_count(today->work);
    *answer =
        (explain_answer){.workload = today->work->name,
                         .subject = subject_of(asked->model, today->work, memory),
                         .iteration_time_us = found->time_us,
                         .simulation_count = (found->simulation_count + further_count) * asked->seed_count,
                         .causes = summarise_causes(found, memory)};
    if (further_count > 0)
        TRY(interference_find(asked, today, memory, &answer->harms, why));
    return pauses_trace(&asked->model->net, today->counters, today->outcome.measured.of[METRIC_PAUSE_TIME],
                        memory, &answer->pause, why);
}
