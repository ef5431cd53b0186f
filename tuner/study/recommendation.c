#include "tuner/study/recommendation.h"

#include "models/settings/knobs.h"
#include "tuner/result/remarks.h"
#include "tuner/study/choice.h"
#include "tuner/study/stored_result.h"

#include <math.h>

static status take_step(recommendation *advised, place_id where, const setting_list *values, double gain,
                        message *why)
{
    const int k = advised->step_count++;
    if (k == MAX_STEPS)
        return BAD_INPUT(why, "the database holds damaged steps");
    advised->step_gains[k] = gain;
    advised->places[k] = where;
    advised->stages[k + 1] = advised->stages[k];
    return setting_list_apply(values, &advised->stages[k + 1], why);
}

static status take_advice(const study_result *result, recommendation *advised, message *why)
{
    if (!result->heading.is_finished)
        return BAD_INPUT(why,
                         "study %lld is not finished, so it has no confirmed advice; run 'rocetune resume'",
                         (long long)advised->study_id);
    advised->is_change = result->is_change;
    advised->is_confirmed = result->is_confirmed;
    advised->remedies = remedies_remark(&result->recommended, "");
    advised->gain = result->gain.mean;
    for (const step_summary *each = result->steps.items; each < LIST_END(&result->steps) && each->gain;
         each++)
        TRY(take_step(advised, each->where, &each->after.values, each->gain->mean, why));
    return setting_list_apply(&result->recommended.values, &advised->values, why);
}

static status take_trial(study *subject, const study_result *result, recommendation *advised, message *why)
{
    const int trial = advised->trial;
    const choice_result *judged;
    TRY(choice_find(subject, result, trial, &judged, why));
    if (!judged) {
        TRY(choice_read(subject, trial, &(trial_row){0}, why));
        return BAD_INPUT(
            why, "trial %d was not a finalist, and has not been confirmed; run 'rocetune confirm --trial %d'",
            trial, trial);
    }
    if (judged->chosen.stall)
        return BAD_INPUT(why, "trial %d stalled when it was confirmed: %s", trial, judged->chosen.stall);
    TRY(setting_list_apply(&judged->chosen.values, &advised->values, why));
    advised->is_change = !settings_equal(&advised->values, &advised->before);
    advised->is_confirmed = judged->is_confirmed;
    advised->remedies = remedies_remark(&judged->chosen, "");
    advised->gain = judged->gain.mean;
    if (!judged->is_within_limits)
        message_set(&advised->caution, "trial %d breaks a limit of the scenario", trial);
    else if (judged->broken_guards.count > 0)
        message_set(&advised->caution, "trial %d breaks a guard", trial);
    else if (advised->is_change && !(judged->gain.low > 0))
        message_set(&advised->caution, "trial %d %s than the current settings", trial,
                    judged->gain.high < 0 ? "is slower" : "may be no faster");
    return STATUS_OK;
}

/* Whatever was advised may be what the devices hold now. */
static status take_today(const study_result *result, recommendation *advised, message *why)
{
    advised->is_confirmed = true;
    return setting_list_apply(&result->recommended.values, &advised->before, why);
}

static status take_best(const experiment_result *searched, recommendation *advised, message *why)
{
    const arm_summary *best = searched->best;
    if (!best)
        return BAD_INPUT(why, "no trial of study %lld measured well", (long long)advised->study_id);
    if (!searched->is_change)
        message_set(&advised->caution, "the best measured trial may be no faster than the current settings");
    advised->is_change = advised->is_confirmed = true;
    advised->gain = best->predicted_gain;
    for (const arm_step *each = best->steps.items; each < LIST_END(&best->steps); each++)
        TRY(take_step(advised, each->where, &each->values, NAN, why));
    return setting_list_apply(&best->values, &advised->values, why);
}

static status take_measured(study *subject, recommendation *advised, message *why)
{
    experiment_results all;
    TRY(study_read_experiments(subject, &all, why));
    for (int i = all.count - 1; i >= 0; i--)
        if (all.items[i].is_search && all.items[i].is_finished)
            return take_best(&all.items[i], advised, why);
    return BAD_INPUT(why,
                     "study %lld has no finished search on the cluster; 'rocetune resume --run' makes one",
                     (long long)advised->study_id);
}

status recommendation_read(study *subject, int trial, recommendation *advised, message *why)
{
    study_result result;
    TRY(study_read_result(subject, &result, why));
    *advised = (recommendation){.model = &subject->model,
                                .study_id = subject->record.id,
                                .trial = trial,
                                .before = subject->model.current};
    TRY(setting_list_apply(&result.current.values, &advised->before, why));
    advised->values = advised->stages[0] = advised->before;
    return trial == THE_ADVICE ? take_advice(&result, advised, why)
           : trial == TODAY    ? take_today(&result, advised, why)
           : trial == MEASURED ? take_measured(subject, advised, why)
                               : take_trial(subject, &result, advised, why);
}

recommendation recommendation_of_today(const scenario *model)
{
    return (recommendation){.model = model,
                            .trial = TODAY,
                            .values = model->current,
                            .before = model->current,
                            .is_confirmed = true};
}

static bool is_in_place(const recommendation *advised, int step, step_choice chosen)
{
    return advised->places[step - 1] == chosen.where ||
           (chosen.takes_nics_too && advised->places[step - 1] == PLACE_NICS);
}

/* If all in that place are done, the last of them. 0 if there is none. */
static int next_step_in(const recommendation *advised, step_choice chosen, int done)
{
    int found = 0;
    for (int k = 1; k <= advised->step_count && found <= done; k++)
        found = is_in_place(advised, k, chosen) ? k : found;
    return found;
}

status recommendation_narrow(recommendation *advised, step_choice chosen, message *why)
{
    const int count = advised->step_count;
    if (chosen.step > count || (count > 0 && chosen.done > count))
        return BAD_INPUT(why, "%s %d: %s has %d step%s", chosen.step > count ? "--step" : "--done",
                         chosen.step > count ? chosen.step : chosen.done,
                         count > 0 || advised->trial == THE_ADVICE ? "this advice"
                                                                   : "only the advice has steps, and this",
                         count, count == 1 ? "" : "s");
    if (chosen.step > 0 && chosen.where != PLACE_COUNT && !is_in_place(advised, chosen.step, chosen))
        return BAD_INPUT(why, "step %d changes %s, and not %s", chosen.step,
                         place_text(advised->places[chosen.step - 1]), place_text(chosen.where));
    advised->step = chosen.step > 0 ? chosen.step
                                    : next_step_in(advised, chosen, chosen.is_undoing ? count : chosen.done);
    if (advised->step > 0) {
        advised->values = advised->stages[advised->step];
        advised->before = advised->stages[advised->step - 1];
    }
    advised->is_undoing = chosen.is_undoing;
    if (chosen.is_undoing) {
        const settings done = advised->values;
        advised->values = advised->before;
        advised->before = done;
    }
    return STATUS_OK;
}

void recommendation_stage(recommendation *advised)
{
    if (advised->step_count > 0)
        return;
    advised->stages[0] = advised->before;
    for (place_id where = 0; where < PLACE_COUNT; where++)
        if (recommendation_changes(advised, where)) {
            const int k = advised->step_count++;
            advised->places[k] = where;
            advised->step_gains[k] = NAN;
            advised->stages[k + 1] = settings_mixed(&advised->stages[k], &advised->values, where);
        }
}

double recommendation_gain(const recommendation *advised, int from, int to)
{
    double kept = 1;
    for (int k = from; k < to; k++)
        kept *= 1 - advised->step_gains[k];
    return from == 0 && to == advised->step_count ? advised->gain : 1 - kept;
}

message recommendation_name_steps(const recommendation *advised, int first, int last)
{
    message names = {""};
    last = last < advised->step_count ? last : advised->step_count;
    for (int k = first; k <= last; k++)
        message_append(&names, "%sstep %d (%s)",
                       k == first  ? ""
                       : k == last ? " and "
                                   : ", ",
                       k, place_text(advised->places[k - 1]));
    return names;
}

setting_text port_class_text(port_class ports)
{
    setting_text out;
    text_format(out.text, sizeof out.text, "%s %s ports", units_exact(ports.speed_bps, UNIT_RATE).text,
                sim_tier_name(ports.tier));
    return out;
}

status recommendation_ports(const recommendation *advised, int tier, double speed_bps, port_class *ports,
                            message *why)
{
    const fabric *net = &advised->model->net;
    const port_class *best = NULL;
    if (tier == 0 && speed_bps == 0)
        speed_bps = net->network.host_speed_bps;
    for (const port_class *each = net->classes; each < net->classes + net->class_count; each++)
        if (port_class_matches(*each, (port_class){tier, speed_bps}) &&
            (!best || each->tier < best->tier || each->speed_bps < best->speed_bps))
            best = each;
    if (best) {
        *ports = *best;
        return STATUS_OK;
    }
    message_set(why, "the study simulated no such switch ports");
    for (int c = 0; c < net->class_count; c++)
        message_append(why, "%s%s", c == 0 ? "; its fabric has " : ", ",
                       port_class_text(net->classes[c]).text);
    return STATUS_BAD_INPUT;
}

status recommendation_marking(const recommendation *advised, port_class ports, dcqcn_marking *marking,
                              message *why)
{
    *marking = knobs_marking(&advised->values, &advised->model->net, ports);
    for (setting_id id = SETTING_KMIN; id <= SETTING_PMAX; id++)
        TRY(setting_check_device(id, knobs_marking_value(marking, id), why));
    return STATUS_OK;
}

const port_class *recommendation_other_ports(const recommendation *advised, int tier, port_class ports)
{
    const fabric *net = &advised->model->net;
    const dcqcn_marking own = knobs_marking(&advised->values, net, ports);
    for (const port_class *each = net->classes; each < net->classes + net->class_count; each++)
        if (port_class_matches(*each, (port_class){.tier = tier}) &&
            !knobs_markings_equal(own, knobs_marking(&advised->values, net, *each)))
            return each;
    return NULL;
}

bool recommendation_changes_marking(const recommendation *advised, port_class ports)
{
    const fabric *net = &advised->model->net;
    return !knobs_markings_equal(knobs_marking(&advised->values, net, ports),
                                 knobs_marking(&advised->before, net, ports));
}

bool recommendation_changes_ecn(const recommendation *advised)
{
    const fabric *net = &advised->model->net;
    for (const port_class *ports = net->classes; ports < net->classes + net->class_count; ports++)
        if (recommendation_changes_marking(advised, *ports))
            return true;
    return false;
}

message recommendation_by_hand(const recommendation *advised, unsigned written)
{
    message listed = {""};
    for (setting_id id = 0; id < SETTING_COUNT; id++)
        if (setting_table[id].group == GROUP_FABRIC && !(written >> id & 1) &&
            recommendation_changes_setting(advised, id, ""))
            message_append(&listed, "%s%s: %s", *listed.text ? " and " : "", setting_table[id].name,
                           setting_value_text(id, settings_general(&advised->values, id)).text);
    return listed;
}
