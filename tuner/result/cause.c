#include "tuner/result/cause.h"

static const char *const cause_names[CAUSE_COUNT] = {[CAUSE_STRAGGLER] = "straggler",
                                                     [CAUSE_SLOW_LINK] = "slow-link",
                                                     [CAUSE_OVERSUBSCRIPTION] = "oversubscription",
                                                     [CAUSE_HASH_COLLISIONS] = "hash-collisions",
                                                     [CAUSE_INCAST] = "incast",
                                                     [CAUSE_HOST_OVERHEAD] = "host-overhead",
                                                     [CAUSE_PAUSE_SPREADING] = "pause-spreading",
                                                     [CAUSE_SLOW_RECOVERY] = "slow-recovery"};

static const json_form kind_form = WORD_FORM(cause_kind, cause_names, CAUSE_COUNT);

static json_t *encode_link(const json_form *form, const void *value)
{
    (void)form;
    const named_link *link = value;
    return json_pack("[oo]", encode_text(link->a), encode_text(link->b));
}

static status decode_link(const json_form *form, const json_t *json, void *value, arena *memory, message *why)
{
    (void)form;
    named_link *link = value;
    TRY(form_decode(&text_form, json_array_get(json, 0), &link->a, memory, why));
    return form_decode(&text_form, json_array_get(json, 1), &link->b, memory, why);
}

const json_form named_link_form = {.size = sizeof(named_link), encode_link, decode_link};

static const json_field remedy_fields[] = {{"text", SCALAR(tried_remedy, advice)},
                                           {"changes", SCALAR(tried_remedy, changes)},
                                           {"gain", SCALAR(tried_remedy, gain)},
                                           {0}};
static const json_form remedy_form = STRUCT_FORM(tried_remedy, remedy_fields);

static const json_field cause_fields[] = {{"kind", IN_PLACE(cause_summary, kind, kind_form)},
                                          {"time_us", SCALAR(cause_summary, time_us)},
                                          {"share", SCALAR(cause_summary, share)},
                                          {"text", SCALAR(cause_summary, text)},
                                          {"links", IN_LIST(cause_summary, links, named_link_form)},
                                          {"hosts", IN_LIST(cause_summary, hosts, text_form)},
                                          {"remedies", IN_LIST(cause_summary, remedies, remedy_form)},
                                          {"ratio", SCALAR(cause_summary, ratio), .is_optional = true},
                                          {0}};
const json_form cause_form = STRUCT_FORM(cause_summary, cause_fields);

message cause_line(const cause_summary *shown)
{
    message line;
    message_set(&line, "%.0f%% of the iteration: %s", 100 * shown->share, shown->text);
    return line;
}
