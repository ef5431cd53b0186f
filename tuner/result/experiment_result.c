#include "tuner/result/experiment_result.h"

static const char *const kind_names[] = {"verify", "search"};
static const json_form kind_form = WORD_FORM(bool, kind_names, COUNT_OF(kind_names));

/* A step has the shape of one of a study's, but nothing measured its gain. */
static const json_field no_fields[] = {{0}};
static const json_form unknown_gain_form = STRUCT_FORM(char, no_fields);

static const json_field step_fields[] = {{"where", IN_PLACE(arm_step, where, place_form)},
                                         {"settings", IN_PLACE(arm_step, values, setting_list_form)},
                                         {"gain", .form = &unknown_gain_form},
                                         {0}};
static const json_form step_form = STRUCT_FORM(arm_step, step_fields);

static const json_field verified_arm_fields[] = {
    {"name", SCALAR(arm_summary, name)},
    {"steps", SCALAR(arm_summary, step_count)},
    {"settings", IN_PLACE(arm_summary, values, setting_list_form)},
    {"variables", IN_LIST(arm_summary, variables, text_form)},
    {0}};
static const json_form verified_arm_form = STRUCT_FORM(arm_summary, verified_arm_fields);

static const json_field searched_arm_fields[] = {
    {"name", SCALAR(arm_summary, name)},
    {"settings", IN_PLACE(arm_summary, values, setting_list_form)},
    {"predicted_gain", SCALAR(arm_summary, predicted_gain)},
    {"gain", IN_PLACE(arm_summary, gain, gain_form)},
    {"runs", SCALAR(arm_summary, run_count)},
    {"barred", SCALAR(arm_summary, is_barred)},
    {"steps", IN_LIST(arm_summary, steps, step_form), .is_optional = true},
    {0}};
static const json_form searched_arm_form = STRUCT_FORM(arm_summary, searched_arm_fields);

static const json_field verification_fields[] = {
    {"kind", IN_PLACE(experiment_result, is_search, kind_form)},
    {"finished", SCALAR(experiment_result, is_finished)},
    {"outcome", SCALAR(experiment_result, outcome)},
    {"gain", IN_PLACE(experiment_result, gain, gain_form)},
    {"predicted_gain", SCALAR(experiment_result, predicted_gain)},
    {"rounds", SCALAR(experiment_result, round_count)},
    {"arms", IN_LIST(experiment_result, arms, verified_arm_form)},
    {"study", SCALAR(experiment_result, study)},
    {"applied", SCALAR(experiment_result, is_applied)},
    {0}};
static const json_form verification_form = STRUCT_FORM(experiment_result, verification_fields);

static const json_field search_fields[] = {{"kind", IN_PLACE(experiment_result, is_search, kind_form)},
                                           {"finished", SCALAR(experiment_result, is_finished)},
                                           {"verdict", IN_PLACE(experiment_result, is_change, verdict_form)},
                                           {"trials", SCALAR(experiment_result, trial_count)},
                                           {"best", BY_POINTER(experiment_result, best, searched_arm_form)},
                                           {"arms", IN_LIST(experiment_result, arms, searched_arm_form)},
                                           {"study", SCALAR(experiment_result, study)},
                                           {"applied", SCALAR(experiment_result, is_applied)},
                                           {0}};
static const json_form search_form = STRUCT_FORM(experiment_result, search_fields);

static const json_field measurement_fields[] = {{"arm", SCALAR(measurement_summary, arm)},
                                                {"time_us", SCALAR(measurement_summary, time_us)},
                                                {"at", SCALAR(measurement_summary, at)},
                                                {0}};
static const json_form measurement_form = STRUCT_FORM(measurement_summary, measurement_fields);

static const json_field rows_fields[] = {
    {"runs", SCALAR(experiment_result, measurements.count)},
    {"form", SCALAR(experiment_result, form)},
    {"measurements", IN_LIST(experiment_result, measurements, measurement_form)},
    {0}};
static const json_form rows_form = STRUCT_FORM(experiment_result, rows_fields);

json_t *encode_experiment_summary(const experiment_result *result)
{
    return result->stored ? stored_json(result->stored)
                          : form_encode(result->is_search ? &search_form : &verification_form, result);
}

status read_experiment_summary(const char *text, arena *memory, experiment_result *result, message *why)
{
    json_t *json;
    *result = (experiment_result){.form = "", .stored = text};
    TRY(read_json(text, &json, why));
    status code = form_decode(&kind_form, json_object_get(json, "kind"), &result->is_search, memory, why);
    if (code == STATUS_OK)
        code = form_decode(result->is_search ? &search_form : &verification_form, json, result, memory, why);
    json_decref(json);
    return code == STATUS_OK && result->arms.count < (result->is_search ? 1 : 2)
               ? BAD_INPUT(why, "the database holds a damaged experiment")
               : code;
}

json_t *encode_experiment(const experiment_result *result)
{
    json_t *object = encode_experiment_summary(result);
    put_members(&object, form_encode(&rows_form, result));
    return object;
}
