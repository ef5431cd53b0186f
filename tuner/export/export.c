#include "tuner/export/export.h"

#include "models/parsing/names.h"
#include "models/settings/knobs.h"
#include "tuner/export/job.h"
#include "tuner/export/nics.h"
#include "tuner/export/ns3.h"
#include "tuner/export/switches.h"
#include "tuner/samples/codec.h"
#include "tuner/text/layout.h"

static status export_json(const export_request *request, message *why)
{
    const recommendation *advised = request->advised;
    const fabric *net = &advised->model->net;
    json_t *classes = json_array();
    for (const port_class *ports = net->classes; ports < net->classes + net->class_count; ports++) {
        const dcqcn_marking marking = knobs_marking(&advised->values, net, *ports);
        append_item(&classes,
                    json_pack("{ss so so so so}", "tier", sim_tier_name(ports->tier), "speed_bps",
                              encode_number(ports->speed_bps), "kmin", encode_number(marking.kmin_bytes),
                              "kmax", encode_number(marking.kmax_bytes), "pmax",
                              encode_number(marking.pmax)));
    }
    return print_json(request->stream,
                      json_pack("{sI so so ss sb so so}", "study", (json_int_t)advised->study_id, "trial",
                                advised->trial < 0 ? json_null() : json_integer(advised->trial), "step",
                                advised->step > 0 ? json_integer(advised->step) : json_null(), "verdict",
                                advised->is_change ? "change" : "keep", "confirmed", advised->is_confirmed,
                                "settings", encode_settings(advised->model, &advised->values), "ports",
                                classes),
                      why);
}

static status export_scenario(const export_request *request, message *why)
{
    (void)why;
    const settings *values = &request->advised->values;
    export_print_heading(request, "#", "Settings for a scenario");
    print_line(request->stream, "settings:");
    for (const setting_entry *entry = values->entries; entry < values->entries + values->count; entry++)
        if (entry->key.id == SETTING_DYNAMIC_TH
                ? scenario_shows_setting(request->advised->model, values, SETTING_DYNAMIC_TH)
                : scenario_uses_setting(request->advised->model, &entry->key))
            print_to(request->stream, "  %s: %s\n", setting_key_text(&entry->key).text,
                     setting_value_text(entry->key.id, entry->value).text);
    return STATUS_OK;
}

const char *const export_format_names[] = {"json",        "scenario",  "sysfs", "debugfs", "mlxconfig",
                                           "sonic-patch", "ecnconfig", "nvue",  "eos",     "nxos",
                                           "job",         "ns3",       NULL};
static const export_format formats[] = {
    export_json,      export_scenario, export_sysfs, export_debugfs, export_mlxconfig, export_sonic_patch,
    export_ecnconfig, export_nvue,     export_eos,   export_nxos,    export_job,       export_ns3};
_Static_assert(COUNT_OF(formats) + 1 == COUNT_OF(export_format_names), "a name for each");

place_id export_place(const char *format_name)
{
    return names_find(KEYS("sysfs", "debugfs", "mlxconfig"), format_name) >= 0 ? PLACE_NICS
           : names_find(KEYS("sonic-patch", "ecnconfig", "nvue", "eos", "nxos"), format_name) >= 0
               ? PLACE_SWITCHES
           : names_find(KEYS("job"), format_name) >= 0 ? PLACE_JOB
                                                       : PLACE_COUNT;
}

static void note_order(const export_request *request, place_id where)
{
    const recommendation *advised = request->advised;
    const message missing = recommendation_missing_steps(advised, request->steps_done);
    if (where == PLACE_COUNT)
        return;
    if (*missing.text)
        warnings_note(request->noticed, "this is step %d, which must come after %s; --done %d says that %s",
                      advised->step, missing.text, advised->step - 1,
                      advised->step - request->steps_done > 2 ? "they are done" : "it is done");
    if (advised->step == 0 && advised->step_count > 0)
        warnings_note(request->noticed, "no step changes %s, so these are today's settings",
                      place_text(where));
}

status export_advice(const char *format_name, const export_request *request, message *why)
{
    int index;
    TRY(names_choose(export_format_names, format_name, "format", &index, why));
    if (!request->advised->is_confirmed)
        TRY(warnings_add(request->noticed, &(message){"this advice was not confirmed on packets"}, why));
    const bool has_every_setting = formats[index] == export_json || formats[index] == export_scenario;
    const bool is_for_sonic = formats[index] == export_sonic_patch || formats[index] == export_ecnconfig;
    const bool has_threshold = formats[index] == export_nvue ||
                               (is_for_sonic && request->advised->model->lossless_profiles.count > 0);
    const message by_hand =
        recommendation_by_hand(request->advised, (unsigned)has_threshold << SETTING_DYNAMIC_TH);
    if (!has_every_setting && *by_hand.text)
        warnings_note(request->noticed,
                      "the advice also needs %s, which you must set on the switches yourself", by_hand.text);
    note_order(request, export_place(format_name));
    TRY(formats[index](request, why));
    return request->noticed->memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}
