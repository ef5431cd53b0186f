#include "tuner/study/recommendation.h"

#include "models/settings/knobs.h"
#include "tuner/study/choice.h"
#include "tuner/study/codec.h"
#include "tuner/study/laggards.h"

#include <string.h>

static status take_advice(const json_t *result, recommendation *advised, message *why)
{
    if (!json_is_true(json_object_get(result, "finished")))
        return BAD_INPUT(why,
                         "study %lld is not finished, so it has no confirmed advice; run 'rocetune resume'",
                         (long long)advised->study_id);
    advised->is_change = strcmp(text_member(result, "verdict"), "change") == 0;
    advised->is_confirmed = json_is_true(json_object_get(result, "confirmed"));
    advised->remedies = remedies_remark(json_object_get(result, "recommended"), "");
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
    advised->is_change = !settings_equal(&advised->values, &advised->today);
    advised->is_confirmed = json_is_true(json_object_get(judged, "confirmed"));
    advised->remedies = remedies_remark(judged, "");
    if (!json_is_true(json_object_get(judged, "within_limits")))
        message_set(&advised->caution, "trial %d breaks a limit of the scenario", trial);
    else if (advised->is_change && !(number_member(json_object_get(judged, "gain"), "low") > 0))
        message_set(&advised->caution, "trial %d %s than the current settings", trial,
                    number_member(json_object_get(judged, "gain"), "high") < 0 ? "is slower"
                                                                               : "may be no faster");
    return STATUS_OK;
}

status recommendation_read(study *subject, int trial, recommendation *advised, message *why)
{
    json_t *result, *judged = NULL;
    TRY(study_result(subject, &result, why));
    *advised = (recommendation){.model = &subject->model,
                                .study_id = subject->record.id,
                                .trial = trial,
                                .today = subject->model.current};
    status code = decode_settings(json_object_get(json_object_get(result, "current"), "settings"),
                                  &advised->today, why);
    advised->values = advised->today;
    if (code == STATUS_OK && trial != THE_ADVICE)
        code = choice_find(subject, result, trial, &judged, why);
    if (code == STATUS_OK && trial != THE_ADVICE && !judged)
        code = choice_check(subject, trial, why);
    if (code == STATUS_OK)
        code = trial == THE_ADVICE ? take_advice(result, advised, why) : take_trial(judged, advised, why);
    json_decref(judged);
    json_decref(result);
    return code;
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

bool recommendation_changes(const recommendation *advised, setting_group group)
{
    for (int i = 0; i < advised->values.count; i++)
        if (setting_table[advised->values.entries[i].key.id].group == group &&
            advised->values.entries[i].value != advised->today.entries[i].value)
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
