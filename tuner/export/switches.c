#include "tuner/export/switches.h"

#include "models/settings/knobs.h"
#include "tuner/devices/eos_config.h"
#include "tuner/devices/nxos_config.h"
#include "tuner/text/layout.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { SONIC_NAME_LIMIT = 32 };

static const char SONIC_PROFILE[] = "AZURE_LOSSLESS";

typedef struct {
    const char *profile;
    port_class ports;
    double kmin_bytes, kmax_bytes, percent;
    double dynamic_th;
    bool changes_threshold;
} switch_values;

typedef struct {
    const char *usual_profile;
    bool is_sonic;
    const char *(*name_fault)(const char *name); /* why the format cannot take it, or NULL */
} switch_kind;

static bool is_plain_name(const char *name)
{
    return eos_is_plain_word(name) && isalnum((unsigned char)*name);
}

static const char *command_name_fault(const char *name)
{
    return is_plain_name(name) ? NULL : "expected a letter or digit, and then those, '-', '_' or '.'";
}

static const char *patch_name_fault(const char *name)
{
    return is_plain_name(name) && strlen(name) <= SONIC_NAME_LIMIT && !strchr(name, '.')
               ? NULL
               : "SONiC takes a patch only if names have at most 32 letters, digits, '-' or '_', and begin with a "
                 "letter or digit; --format ecnconfig takes other names";
}

/* Quotes take care of the rest. */
static const char *script_name_fault(const char *name)
{
    return *name && *name != '-' ? NULL : "ecnconfig cannot take a name that is empty or begins with '-'";
}

/* NULL unless the study read it from a switch's configuration. */
static const char *wred_profile_of(const scenario *model, port_class ports)
{
    for (int c = 0; c < model->net.class_count; c++)
        if (port_class_matches(model->net.classes[c], ports))
            return model->wred_profiles[c];
    return NULL;
}

static status choose_profile(const export_request *request, switch_kind kind, switch_values *chosen,
                             message *why)
{
    const char *known = kind.is_sonic ? wred_profile_of(request->advised->model, chosen->ports) : NULL;
    chosen->profile = request->profile ? request->profile : known ? known : kind.usual_profile;
    const char *fault = kind.name_fault(chosen->profile);
    if (fault && request->profile)
        return BAD_INPUT(why, "--profile: %s", fault);
    if (fault)
        return BAD_INPUT(why, "in the switch's configuration, %s use the profile '%.80s': %s",
                         port_class_text(chosen->ports).text, chosen->profile, fault);
    if (!request->profile && !known)
        warnings_note(request->noticed, "the profile is taken to be named %s; --profile gives another name",
                      kind.usual_profile);
    if (known && strcmp(known, chosen->profile) != 0)
        warnings_note(request->noticed,
                      "in the configuration that the study read, %s use the profile %s, not %s",
                      port_class_text(chosen->ports).text, known, chosen->profile);
    return STATUS_OK;
}

static status choose_values(const export_request *request, switch_kind kind, switch_values *chosen,
                            message *why)
{
    const recommendation *advised = request->advised;
    dcqcn_marking marking;
    TRY(recommendation_ports(advised, request->tier, request->speed_bps, &chosen->ports, why));
    TRY(choose_profile(request, kind, chosen, why));
    TRY(recommendation_marking(advised, chosen->ports, &marking, why));
    *chosen = (switch_values){chosen->profile,
                              chosen->ports,
                              marking.kmin_bytes,
                              marking.kmax_bytes,
                              round(100 * marking.pmax),
                              settings_general(&advised->values, SETTING_DYNAMIC_TH),
                              recommendation_changes_setting(advised, SETTING_DYNAMIC_TH, "")};
    if (chosen->changes_threshold)
        TRY(setting_check_device(SETTING_DYNAMIC_TH, chosen->dynamic_th, why));

    const port_class *others = recommendation_other_ports(advised, request->tier, chosen->ports);
    if (!others || (request->tier != 0 && request->speed_bps != 0))
        return STATUS_OK;
    message note;
    message_set(
        &note,
        "these are the thresholds of %s; %s are advised others, which --tier and --speed give, and need a profile of their own",
        port_class_text(chosen->ports).text, port_class_text(*others).text);
    return warnings_add(request->noticed, &note, why);
}

static void print_heading(const export_request *request, const char *comment_mark,
                          const switch_values *chosen)
{
    message subject;
    message_set(&subject, "ECN for %s", port_class_text(chosen->ports).text);
    export_print_heading(request, comment_mark, subject.text);
}

static json_t *encode_replacement(const switch_values *chosen, const char *field, double value)
{
    return json_pack("{ss ss+++ ss}", "op", "replace", "path", "/WRED_PROFILE/", chosen->profile, "/", field,
                     "value", ecn_value_of(value).text);
}

/* A JSON pointer writes '~' and '/' as "~0" and "~1". */
static json_t *encode_threshold(const char *buffer_profile, double dynamic_th)
{
    message name = {""};
    for (const char *letter = buffer_profile; *letter; letter++)
        message_append(&name, "%.*s", strchr("~/", *letter) ? 2 : 1,
                       *letter == '~'   ? "~0"
                       : *letter == '/' ? "~1"
                                        : letter);
    return json_pack("{ss ss++ ss}", "op", "replace", "path", "/BUFFER_PROFILE/", name.text, "/dynamic_th",
                     "value", setting_value_text(SETTING_DYNAMIC_TH, dynamic_th).text);
}

/* In an order that keeps the minimum under the maximum, should the steps be taken one by one. */
status export_sonic_patch(const export_request *request, message *why)
{
    switch_values chosen;
    TRY(choose_values(request, (switch_kind){SONIC_PROFILE, true, patch_name_fault}, &chosen, why));
    if (strcasecmp(chosen.profile, SONIC_PROFILE) != 0)
        warnings_note(
            request->noticed,
            "community SONiC 202305 to 202411 takes a patch only for the profile %s; for %s there, use "
            "--format ecnconfig",
            SONIC_PROFILE, chosen.profile);
    const scenario *model = request->advised->model;
    const bool max_rises =
        chosen.kmax_bytes > knobs_marking(&request->advised->before, &model->net, chosen.ports).kmax_bytes;
    json_t *low = encode_replacement(&chosen, "green_min_threshold", chosen.kmin_bytes);
    json_t *high = encode_replacement(&chosen, "green_max_threshold", chosen.kmax_bytes);
    json_t *patch = json_pack("[ooo]", max_rises ? high : low, max_rises ? low : high,
                              encode_replacement(&chosen, "green_drop_probability", chosen.percent));
    for (int i = 0; chosen.changes_threshold && i < model->lossless_profiles.count; i++)
        append_item(&patch, encode_threshold(model->lossless_profiles.items[i], chosen.dynamic_th));
    return print_json(request->stream, patch, why);
}

static void print_quoted(FILE *stream, const char *text)
{
    print_to(stream, "'");
    for (; *text; text++)
        print_to(stream, *text == '\'' ? "'\\%c'" : "%c", *text);
    print_to(stream, "'");
}

/* ecnconfig checks its arguments against the profile, and then writes the maximum before the minimum. So the
 * minimum is tried alone first: it is refused only if it is above the old maximum, and then that order is
 * safe. mmuconfig is of no use for dynamic_th, since some releases ignore a value of 0. */
status export_ecnconfig(const export_request *request, message *why)
{
    switch_values chosen;
    TRY(choose_values(request, (switch_kind){SONIC_PROFILE, true, script_name_fault}, &chosen, why));
    const scenario *model = request->advised->model;
    print_line(request->stream, "#!/bin/sh");
    print_heading(request, "#", &chosen);
    print_to(request->stream, "# Run it as root on a SONiC switch. 'config save' makes it survive a reboot.\n"
                              "set -eu\n"
                              "profile=");
    print_quoted(request->stream, chosen.profile);
    print_to(request->stream,
             "\n# The minimum goes first unless it is above the old maximum, so the two never cross.\n"
             "ecnconfig -p \"$profile\" -gmin %.0f >/dev/null 2>&1 || true\n"
             "ecnconfig -p \"$profile\" -gmax %.0f -gmin %.0f -gdrop %.0f\n",
             chosen.kmin_bytes, chosen.kmax_bytes, chosen.kmin_bytes, chosen.percent);
    for (int i = 0; chosen.changes_threshold && i < model->lossless_profiles.count; i++) {
        print_to(request->stream, "key='BUFFER_PROFILE|'");
        print_quoted(request->stream, model->lossless_profiles.items[i]);
        print_to(request->stream,
                 "\n[ \"$(sonic-db-cli CONFIG_DB hget \"$key\" dynamic_th)\" ] ||"
                 " { echo \"$key has no dynamic_th\" >&2; exit 1; }\n"
                 "sonic-db-cli CONFIG_DB hset \"$key\" dynamic_th %.0f >/dev/null\n",
                 chosen.dynamic_th);
    }
    return STATUS_OK;
}

status export_nvue(const export_request *request, message *why)
{
    switch_values chosen;
    TRY(choose_values(request, (switch_kind){"default-global", false, command_name_fault}, &chosen, why));
    message set;
    message_set(&set, "nv set qos congestion-control %s traffic-class %d", chosen.profile, request->queue);
    print_heading(request, "#", &chosen);
    print_to(request->stream, "%s min-threshold %.0f\n", set.text, chosen.kmin_bytes);
    print_to(request->stream, "%s max-threshold %.0f\n", set.text, chosen.kmax_bytes);
    print_to(request->stream, "%s probability %.0f\n", set.text, chosen.percent);
    print_to(request->stream, "%s ecn enable\n", set.text);
    if (chosen.changes_threshold)
        print_to(
            request->stream,
            "nv set qos advance-buffer-config default-global ingress-lossless-buffer shared-alpha alpha_%s%.0f\n",
            chosen.dynamic_th < 0 ? "1_" : "", exp2(fabs(chosen.dynamic_th)));
    print_line(request->stream, "# Review with 'nv config diff', and then run 'nv config apply'.");
    return STATUS_OK;
}

static profile profile_of(const switch_values *chosen)
{
    return (profile){.ecn = {ecn_value_of(chosen->kmin_bytes), ecn_value_of(chosen->kmax_bytes),
                             ecn_value_of(chosen->percent)}};
}

status export_eos(const export_request *request, message *why)
{
    switch_values chosen;
    TRY(choose_values(request, (switch_kind){"ROCE", false, command_name_fault}, &chosen, why));
    const profile values = profile_of(&chosen);
    print_heading(request, "!", &chosen);
    print_to(request->stream,
             "! Interfaces need 'service-profile %s'. Some chips say uc-tx-queue for tx-queue.\n",
             chosen.profile);
    print_to(request->stream, "qos profile %s\n   tx-queue %d\n      %s\n", chosen.profile, request->queue,
             eos_marking_command(&values, " weight 0").text);
    return STATUS_OK;
}

status export_nxos(const export_request *request, message *why)
{
    switch_values chosen;
    TRY(choose_values(request, (switch_kind){"ROCE", false, command_name_fault}, &chosen, why));
    if (request->queue > 7)
        return BAD_INPUT(why, "--queue: NX-OS has queues 0 to 7");
    const profile values = profile_of(&chosen);
    char class_name[24] = "c-out-8q-q-default";
    if (request->queue > 0)
        text_format(class_name, sizeof class_name, "c-out-8q-q%d", request->queue);
    print_heading(request, "!", &chosen);
    print_line(
        request->stream,
        "! The policy must be the one that 'system qos' has as its 'service-policy type queuing output'.");
    print_to(request->stream, "policy-map type queuing %s\n  class type queuing %s\n    %s\n", chosen.profile,
             class_name, nxos_marking_command(&values, " weight 0 ecn").text);
    return STATUS_OK;
}
