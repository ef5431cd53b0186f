#include "tuner/study/recommendation.h"

#include "models/settings/knobs.h"
#include "tuner/study/codec.h"

#include <string.h>

status recommendation_read(study *subject, recommendation *advised, message *why)
{
    if (!subject->record.result)
        return BAD_INPUT(why,
                         "study %lld is not finished, so it has no confirmed advice; run 'rocetune resume'",
                         (long long)subject->record.id);
    json_t *result;
    TRY(read_json(subject->record.result, &result, why));
    *advised = (recommendation){.model = &subject->model,
                                .study_id = subject->record.id,
                                .values = subject->model.current,
                                .is_change = strcmp(text_member(result, "verdict"), "change") == 0,
                                .is_confirmed = json_is_true(json_object_get(result, "confirmed"))};
    const status code = decode_settings(json_object_get(json_object_get(result, "recommended"), "settings"),
                                        &advised->values, why);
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
        if ((tier == 0 || each->tier == tier) && (speed_bps == 0 || each->speed_bps == speed_bps) &&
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
        if ((tier == 0 || each->tier == tier) &&
            !knobs_markings_equal(own, knobs_marking(&advised->values, net, *each)))
            return each;
    return NULL;
}

bool recommendation_changes(const recommendation *advised, setting_group group)
{
    for (int i = 0; i < advised->values.count; i++)
        if (setting_table[advised->values.entries[i].key.id].group == group &&
            advised->values.entries[i].value != advised->model->current.entries[i].value)
            return true;
    return false;
}
