#include "models/settings/knobs.h"

#include <math.h>
#include <string.h>

static sim_ps period_ps(const settings *values, setting_id id)
{
    return (sim_ps)settings_general(values, id) * PS_PER_US;
}

static double rate(const settings *values, setting_id id)
{
    return sim_from_bps(settings_general(values, id) * 1e6);
}

dcqcn_rules knobs_rules(const settings *values, const fabric *net)
{
    dcqcn_rules rules = {
        .increase_period_ps = period_ps(values, SETTING_RPG_TIME_RESET),
        .increase_bytes = 64 * settings_general(values, SETTING_RPG_BYTE_RESET),
        .threshold = (int)settings_general(values, SETTING_RPG_THRESHOLD),
        .additive_rate = rate(values, SETTING_RPG_AI_RATE),
        .hyper_rate = rate(values, SETTING_RPG_HAI_RATE),
        .release_rate = rate(values, SETTING_RPG_MAX_RATE),
        .min_rate = rate(values, SETTING_RPG_MIN_RATE),
        .first_cnp_rate = rate(values, SETTING_RATE_TO_SET_ON_FIRST_CNP),
        .first_cnp_share = net->first_cnp_share,
        .cut_period_ps = period_ps(values, SETTING_RATE_REDUCE_MONITOR_PERIOD),
        .cut_per_alpha = ldexp(1, 10 - (int)settings_general(values, SETTING_RPG_GD)),
        .least_kept = settings_general(values, SETTING_RPG_MIN_DEC_FAC) / 100,
        .alpha_period_ps = period_ps(values, SETTING_DCE_TCP_RTT),

        .initial_alpha = settings_general(values, SETTING_INITIAL_ALPHA_VALUE) / 1024,
        .clamp_always = settings_general(values, SETTING_CLAMP_TGT_RATE) != 0,
        .clamp_after_timer = settings_general(values, SETTING_CLAMP_TGT_RATE_AFTER_TIME_INC) != 0,
        .cnp_gap_ps = period_ps(values, SETTING_MIN_TIME_BETWEEN_CNPS),
    };
    dcqcn_set_alpha_kept(&rules, settings_general(values, SETTING_DCE_TCP_G) / 1024);
    return rules;
}

bool knobs_scope_ports(const fabric *net, const char *scope, port_class *ports)
{
    bool found = false;
    for (const port_class *each = net->classes; each < net->classes + net->class_count; each++) {
        const bool matches =
            strcmp(scope, sim_tier_name(each->tier)) == 0 ||
            strcmp(scope, units_exact(each->speed_bps, UNIT_RATE).text) == 0 ||
            strcmp(scope, setting_key_for_ports(SETTING_KMIN, each->tier, each->speed_bps).scope) == 0;
        if (matches && (!found || each->speed_bps < ports->speed_bps))
            *ports = *each;
        found |= matches;
    }
    return found;
}

static double marking_value(const settings *values, const fabric *net, port_class ports, setting_id id)
{
    int index = (int)id;
    double given_for_bps = net->network.host_speed_bps;
    if (values->count > SETTING_COUNT) {
        const int by_tier = settings_find(values, id, sim_tier_name(ports.tier));
        const int by_speed = settings_find(values, id, units_exact(ports.speed_bps, UNIT_RATE).text);
        const int by_both =
            settings_find(values, id, setting_key_for_ports(id, ports.tier, ports.speed_bps).scope);
        port_class slowest = ports;
        (void)knobs_scope_ports(net, sim_tier_name(ports.tier), &slowest);
        if (by_both < 0 && by_tier >= 0 && (by_speed < 0 || slowest.speed_bps == ports.speed_bps)) {
            index = by_tier;
            given_for_bps = slowest.speed_bps;
        } else if (by_both >= 0 || by_speed >= 0) {
            index = by_both >= 0 ? by_both : by_speed;
            given_for_bps = ports.speed_bps;
        }
    }
    const double value = values->entries[index].value;
    return id == SETTING_PMAX ? value : round(value * (ports.speed_bps / given_for_bps));
}

dcqcn_marking knobs_marking(const settings *values, const fabric *net, port_class ports)
{
    return (dcqcn_marking){marking_value(values, net, ports, SETTING_KMIN),
                           marking_value(values, net, ports, SETTING_KMAX),
                           marking_value(values, net, ports, SETTING_PMAX)};
}

bool knobs_marking_changes_by_port(const settings *before, const settings *after, const fabric *net)
{
    bool changes = false, differs = false;
    for (const port_class *ports = net->classes; ports < net->classes + net->class_count; ports++) {
        const dcqcn_marking own = knobs_marking(after, net, *ports);
        changes |= !knobs_markings_equal(own, knobs_marking(before, net, *ports));
        differs |= !knobs_markings_equal(own, knobs_marking(after, net, net->classes[0]));
    }
    return changes && differs;
}

void knobs_doubt_threshold(const setting_key *key, double bytes, const fabric *net, message *doubts)
{
    const bool is_threshold = key->id == SETTING_KMAX || (key->id == SETTING_KMIN && bytes > 0);
    if (is_threshold && bytes < sim_packet_bytes(&net->network))
        message_append(doubts, "%s%s is %.0f bytes, less than one packet; did you mean %.0fKB?",
                       *doubts->text ? " " : "", setting_key_text(key).text, bytes, bytes);
}

message knobs_doubt_marking(const settings *values, const fabric *net)
{
    message doubts = {""};
    for (const setting_entry *entry = values->entries; entry < values->entries + values->count; entry++)
        knobs_doubt_threshold(&entry->key, entry->value, net, &doubts);
    return doubts;
}

status knobs_cells_to_bytes(const fabric *net, double cells, double *bytes, message *why)
{
    *bytes = cells * net->cell_bytes;
    return net->cell_bytes > 1
               ? STATUS_OK
               : BAD_INPUT(
                     why,
                     "a threshold in cells needs their size; name the chip in fabric.switch, or give fabric.cell");
}

status knobs_parse_value(const fabric *net, setting_id id, const char *text, double *value, message *why)
{
    double cells;
    if ((id != SETTING_KMIN && id != SETTING_KMAX) || !setting_parse_cells(text, &cells))
        return setting_parse_value(id, text, value, why);
    TRY(knobs_cells_to_bytes(net, cells, value, why));
    return setting_parse_value(id, units_exact(*value, UNIT_BYTES).text, value, why);
}

status knobs_check_marking(const settings *values, const fabric *net, message *why)
{
    for (const port_class *ports = net->classes; ports < net->classes + net->class_count; ports++) {
        const dcqcn_marking marking = knobs_marking(values, net, *ports);
        if (marking.kmin_bytes >= marking.kmax_bytes)
            return BAD_INPUT(
                why, "kmin is %s and kmax is %s on the %s ports of %s switches; expected kmin under kmax",
                units_exact(marking.kmin_bytes, UNIT_BYTES).text,
                units_exact(marking.kmax_bytes, UNIT_BYTES).text,
                units_exact(ports->speed_bps, UNIT_RATE).text, sim_tier_name(ports->tier));
    }
    return STATUS_OK;
}
