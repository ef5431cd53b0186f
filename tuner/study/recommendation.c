#include "tuner/study/recommendation.h"

#include "db/experiments.h"
#include "models/parsing/names.h"
#include "models/settings/knobs.h"
#include "tuner/result/stragglers.h"
#include "tuner/samples/codec.h"
#include "tuner/study/choice.h"
#include "tuner/study/stored_result.h"

#include <math.h>
#include <string.h>

static status take_steps(const json_t *steps, recommendation *advised, message *why)
{
    size_t k;
    const json_t *each;
    advised->stages[0] = advised->before;
    json_array_foreach (steps, k, each) {
        const int where = names_find(place_names, text_member(each, "where"));
        if (!json_is_object(json_object_get(each, "gain")))
            break;
        if (where < 0 || k == MAX_STEPS)
            return BAD_INPUT(why, "the database holds damaged steps");
        advised->step_gains[k] = number_member(json_object_get(each, "gain"), "mean");
        advised->places[advised->step_count++] = (place_id)where;
        advised->stages[k + 1] = advised->stages[k];
        TRY(decode_settings(json_object_get(each, "settings"), &advised->stages[k + 1], why));
    }
    return STATUS_OK;
}

static status take_advice(const json_t *result, recommendation *advised, message *why)
{
    if (!json_is_true(json_object_get(result, "finished")))
        return BAD_INPUT(why,
                         "study %lld is not finished, so it has no confirmed advice; run 'rocetune resume'",
                         (long long)advised->study_id);
    advised->is_change = strcmp(text_member(result, "verdict"), "change") == 0;
    advised->is_confirmed = json_is_true(json_object_get(result, "confirmed"));
    advised->remedies = remedies_remark(json_object_get(result, "recommended"), "");
    advised->gain = number_member(json_object_get(result, "gain"), "mean");
    TRY(take_steps(json_object_get(result, "steps"), advised, why));
    return decode_settings(json_object_get(json_object_get(result, "recommended"), "settings"),
                           &advised->values, why);
}

/* `judged` is NULL if the trial never was. */
static status take_trial(const json_t *judged, recommendation *advised, message *why)
{
    const int trial = advised->trial;
    if (!judged)
        return BAD_INPUT(
            why, "trial %d was not a finalist, and has not been confirmed; run 'rocetune confirm --trial %d'",
            trial, trial);
    if (json_object_get(judged, "stall"))
        return BAD_INPUT(why, "trial %d stalled when it was confirmed: %s", trial,
                         text_member(judged, "stall"));
    TRY(decode_settings(json_object_get(judged, "settings"), &advised->values, why));
    advised->is_change = !settings_equal(&advised->values, &advised->before);
    advised->is_confirmed = json_is_true(json_object_get(judged, "confirmed"));
    advised->remedies = remedies_remark(judged, "");
    advised->gain = number_member(json_object_get(judged, "gain"), "mean");
    if (!json_is_true(json_object_get(judged, "within_limits")))
        message_set(&advised->caution, "trial %d breaks a limit of the scenario", trial);
    else if (json_array_size(json_object_get(judged, "broken_guards")) > 0)
        message_set(&advised->caution, "trial %d breaks a guard", trial);
    else if (advised->is_change && !(number_member(json_object_get(judged, "gain"), "low") > 0))
        message_set(&advised->caution, "trial %d %s than the current settings", trial,
                    number_member(json_object_get(judged, "gain"), "high") < 0 ? "is slower"
                                                                               : "may be no faster");
    return STATUS_OK;
}

/* Whatever was advised may be what the devices hold now. */
static status take_today(const json_t *result, recommendation *advised, message *why)
{
    advised->is_confirmed = true;
    return decode_settings(json_object_get(json_object_get(result, "recommended"), "settings"),
                           &advised->before, why);
}

static status take_best(const json_t *summary, recommendation *advised, message *why)
{
    const json_t *best = json_object_get(summary, "best");
    if (!json_is_object(best))
        return BAD_INPUT(why, "no trial of study %lld measured well", (long long)advised->study_id);
    if (strcmp(text_member(summary, "verdict"), "change") != 0)
        message_set(&advised->caution, "the best measured trial may be no faster than the current settings");
    advised->is_change = advised->is_confirmed = true;
    advised->gain = number_member(best, "predicted_gain");
    TRY(take_steps(json_object_get(best, "steps"), advised, why));
    return decode_settings(json_object_get(best, "settings"), &advised->values, why);
}

static status take_measured(study *subject, recommendation *advised, message *why)
{
    experiment_records all;
    TRY(db_read_experiments(subject->db, subject->record.id, &subject->memory, &all, why));
    for (int i = all.count - 1; i >= 0; i--) {
        json_t *summary;
        TRY(read_json(all.items[i].summary, &summary, why));
        const bool is_search =
            json_object_get(summary, "best") && json_is_true(json_object_get(summary, "finished"));
        const status code = is_search ? take_best(summary, advised, why) : STATUS_OK;
        json_decref(summary);
        if (is_search)
            return code;
    }
    return BAD_INPUT(why,
                     "study %lld has no finished search on the cluster; 'rocetune resume --run' makes one",
                     (long long)advised->study_id);
}

static status take_chosen(study *subject, const json_t *result, recommendation *advised, message *why)
{
    json_t *judged;
    TRY(decode_settings(json_object_get(json_object_get(result, "current"), "settings"), &advised->before,
                        why));
    advised->values = advised->before;
    if (advised->trial == MEASURED)
        return take_measured(subject, advised, why);
    if (advised->trial < 0)
        return (advised->trial == TODAY ? take_today : take_advice)(result, advised, why);
    TRY(choice_find(subject, result, advised->trial, &judged, why));
    if (!judged)
        TRY(choice_read(subject, advised->trial, &(trial_row){0}, why));
    const status code = take_trial(judged, advised, why);
    json_decref(judged);
    return code;
}

status recommendation_read(study *subject, int trial, recommendation *advised, message *why)
{
    json_t *result;
    TRY(study_result(subject, &result, why));
    *advised = (recommendation){.model = &subject->model,
                                .study_id = subject->record.id,
                                .trial = trial,
                                .before = subject->model.current};
    const status code = take_chosen(subject, result, advised, why);
    json_decref(result);
    return code;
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
