#include "models/scenario/tune_section.h"

#include "models/parsing/names.h"
#include "models/scenario/loader/loader.h"
#include "models/settings/knobs.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* The narrowest threshold field among the switches that can be pushed to: Dell Enterprise SONiC's. */
static const double PORTABLE_THRESHOLD_BYTES = 12.48e6;

static interval default_range(const scenario *model, const setting_key *key)
{
    const setting_info *info = &setting_table[key->id];
    interval range = info->searched;
    port_class ports = {.speed_bps = model->net.network.host_speed_bps};
    if (info->group == GROUP_ECN)
        (void)knobs_scope_ports(&model->net, key->scope, &ports);
    if (info->spread == SPREAD_LOG_BY_SPEED) {
        const double step = setting_step(key->id), scale = ports.speed_bps / 100e9;
        range = (interval){ceil(range.low * scale / step) * step, ceil(range.high * scale / step) * step};
    }
    if (key->id == SETTING_BUCKET) /* Megatron's own grows with the job */
        range.high = greater(range.high, 4 * settings_for_job(&model->current, key->id, key->scope));
    const double ceiling = key->id == SETTING_KMAX   ? PORTABLE_THRESHOLD_BYTES
                           : key->id == SETTING_KMIN ? PORTABLE_THRESHOLD_BYTES / 2
                                                     : info->device.high;
    return (interval){clamped(range.low, info->device.low, ceiling),
                      clamped(range.high, info->device.low, ceiling)};
}

/* The value that applies today where the key points, whether or not it has an entry of its own. */
static double effective_value(const scenario *model, const setting_key *key)
{
    port_class ports;
    if (setting_table[key->id].group != GROUP_ECN || !knobs_scope_ports(&model->net, key->scope, &ports))
        return settings_for_job(&model->current, key->id, key->scope);
    const dcqcn_marking marking = knobs_marking(&model->current, &model->net, ports);
    return knobs_marking_value(&marking, key->id);
}

static status vary_key(scenario *model, const setting_key *key, message *why)
{
    tuning_plan *plan = &model->tuning;
    if (settings_find(&model->current, key->id, key->scope) < 0)
        TRY(settings_put(&model->current, key, effective_value(model, key), why));
    const int entry = settings_find(&model->current, key->id, key->scope);
    if (scenario_varied(model, entry))
        return STATUS_OK;
    if (plan->varied_count == MAX_VARIED)
        return BAD_INPUT(why, "more than %d settings to vary", MAX_VARIED);
    plan->varied[plan->varied_count++] = (varied_setting){.entry = entry, .range = default_range(model, key)};
    return STATUS_OK;
}

/* A scheduler setting belongs to a job, so where there are several, each gets its own. */
static status vary_setting(scenario *model, const setting_key *key, message *why)
{
    if (setting_table[key->id].group != GROUP_SCHEDULER || *key->scope)
        return vary_key(model, key, why);
    FOR_EACH_TENANT (model, work) {
        setting_key own = {.id = key->id};
        if (scenario_has_several_tenants(model) || settings_find(&model->current, key->id, work->name) >= 0)
            text_format(own.scope, SCOPE_SIZE, "%s", work->name);
        if (job_reads_setting(work, key->id))
            TRY(vary_key(model, &own, why));
    }
    return STATUS_OK;
}

/* `scope` is "" or starts with its @. Without one, the ECN group also takes in the scoped values in use. */
static status vary_group(scenario *model, setting_group group, const char *scope, message *why)
{
    for (int entry = 0, count = *scope ? SETTING_COUNT : model->current.count; entry < count; entry++) {
        setting_key key = model->current.entries[entry].key;
        const setting_info *info = &setting_table[key.id];
        if (info->group != group || !info->is_varied_by_group || !scenario_uses_setting(model, &key))
            continue;
        if (*scope) {
            setting_text name;
            text_format(name.text, sizeof name.text, "%s%s", info->name, scope);
            TRY(setting_parse_key(name.text, &key, why));
            if (group == GROUP_SCHEDULER && !scenario_uses_setting(model, &key))
                continue;
            TRY(scenario_setting_key(model, name.text, &key, why));
        }
        TRY(vary_setting(model, &key, why));
    }
    return STATUS_OK;
}

static status vary_named(scenario *model, const char *name, message *why)
{
    const char *scope = strchrnul(name, '@');
    setting_text stem;
    text_format(stem.text, sizeof stem.text, "%.*s", (int)lesser((double)(scope - name), sizeof stem.text),
                name);
    const int group = names_find(setting_group_names, stem.text);
    if (group >= 0)
        return vary_group(model, (setting_group)group, scope, why);
    const char *nearest_group = names_nearest(setting_group_names, stem.text);
    if (nearest_group)
        return BAD_INPUT(why, "unknown group '%s'; did you mean '%s'?", stem.text, nearest_group);
    setting_key key;
    TRY(scenario_setting_key(model, name, &key, why));
    if (setting_table[key.id].words &&
        !scenario_varied(model, settings_find(&model->current, key.id, key.scope)))
        return BAD_INPUT(
            why, "list the ones that the cluster has in tune.choices, as in %s: [%s, %s]; that varies it",
            setting_table[key.id].name, setting_table[key.id].words[0], setting_table[key.id].words[1]);
    return vary_setting(model, &key, why);
}

static status read_vary(const document_node *vary, scenario *model, message *why)
{
    for (setting_group group = 0; !vary && group < GROUP_COUNT; group++)
        TRY(vary_group(model, group, "", why));
    const document_items names = document_as_list(vary);
    for (const document_node *name = names.items; name < LIST_END(&names); name++) {
        TRY(document_expect(name, NODE_TEXT, why));
        TRY(document_blame(vary_named(model, name->text, why), name, why));
    }
    if (vary && model->tuning.varied_count == 0)
        return BAD_NODE(
            vary, why, "this leaves nothing to vary; expected ecn, dcqcn, or settings that the workload has");
    return STATUS_OK;
}

/* What runs today is among them, listed or not. */
static void offer_choices(varied_setting *varied, unsigned listed, double current)
{
    int count = 0;
    for (int choice = 0; choice < MAX_CHOICES; choice++)
        if (listed >> choice & 1 || choice == current)
            varied->choices[count++] = choice;
    varied->range = (interval){0, count - 1};
}

static status read_choice(const document_node *node, scenario *model, message *why)
{
    setting_key key;
    TRY(scenario_setting_key(model, node->key, &key, why));
    if (!setting_table[key.id].words)
        return BAD_INPUT(why, "this setting is a number; give it a range in tune.ranges");
    unsigned listed = 0;
    const document_items words = document_as_list(node);
    for (const document_node *word = words.items; word < LIST_END(&words); word++) {
        double value;
        TRY(setting_parse_value(key.id, word->text, &value, why));
        TRY(scenario_check_value(model, &key, value, why));
        listed |= 1U << (int)value;
    }
    TRY(vary_setting(model, &key, why));
    for (varied_setting *each = model->tuning.varied;
         each < model->tuning.varied + model->tuning.varied_count; each++) {
        const setting_entry *entry = &model->current.entries[each->entry];
        if (entry->key.id == key.id && (!*key.scope || strcmp(entry->key.scope, key.scope) == 0))
            offer_choices(each, listed, entry->value);
    }
    return STATUS_OK;
}

static status read_choices(const document_node *choices, scenario *model, message *why)
{
    if (choices)
        TRY(document_expect(choices, NODE_MAP, why));
    for (int i = 0; choices && i < choices->children.count; i++)
        TRY(document_blame(read_choice(&choices->children.items[i], model, why), &choices->children.items[i],
                           why));
    return STATUS_OK;
}

/* Bounds are drawn in to the search's own steps. */
static status parse_range(const document_node *node, const fabric *net, setting_id id, interval *range,
                          message *why)
{
    const document_node *bounds = node->children.items;
    if (node->kind != NODE_LIST || node->children.count != 2 || bounds[0].kind != NODE_TEXT ||
        bounds[1].kind != NODE_TEXT)
        return BAD_INPUT(why, "expected [LOW, HIGH]");
    TRY(knobs_parse_value(net, id, bounds[0].text, &range->low, why));
    TRY(knobs_parse_value(net, id, bounds[1].text, &range->high, why));
    const interval *device = &setting_table[id].device;
    if (range->low < device->low || range->high > device->high)
        return BAD_INPUT(why, "a device holds only %s to %s", setting_value_text(id, device->low).text,
                         setting_value_text(id, device->high).text);
    const double per_step = 1 / setting_step(id);
    range->low = ceil(range->low * per_step - 1e-6) / per_step;
    range->high = floor(range->high * per_step + 1e-6) / per_step;
    if (setting_table[id].unit != IN_FRACTION)
        *range = (interval){round(range->low), round(range->high)};
    if (setting_table[id].spread == SPREAD_POWERS_OF_TWO) {
        *range = (interval){exp2(ceil(log2(greater(range->low, 1)))), exp2(floor(log2(range->high)))};
        if (range->low > range->high)
            return BAD_INPUT(why, "expected LOW at most HIGH, with a power of two between them");
    }
    if (range->low > range->high)
        return BAD_INPUT(why, "expected LOW at most HIGH, with a multiple of %s between them",
                         setting_value_text(id, setting_step(id)).text);
    return STATUS_OK;
}

/* A range without a scope also bounds the scoped values of its setting; one with a scope overrides it. */
static status read_range(const document_node *node, bool scoped_turn, scenario *model, message *why)
{
    setting_key key;
    interval range;
    TRY(scenario_setting_key(model, node->key, &key, why));
    if (setting_table[key.id].words)
        return BAD_INPUT(why, "this setting is a choice; list its words in tune.choices");
    TRY(parse_range(node, &model->net, key.id, &range, why));
    if ((*key.scope != '\0') != scoped_turn)
        return STATUS_OK;
    message doubt = {""};
    knobs_doubt_threshold(&key, range.high, &model->net, &doubt);
    if (*doubt.text)
        warnings_note(&model->noticed, "%s:%d: at the top of its range, %s", node->path, node->line,
                      doubt.text);
    bool is_used = false;
    for (varied_setting *each = model->tuning.varied;
         each < model->tuning.varied + model->tuning.varied_count; each++) {
        const setting_key *varied = &model->current.entries[each->entry].key;
        if (varied->id == key.id && (!*key.scope || strcmp(varied->scope, key.scope) == 0)) {
            each->range = range;
            is_used = each->is_range_given = true;
        }
    }
    return is_used ? STATUS_OK
                   : BAD_INPUT(why, "this setting is not varied; add it to tune.vary, or drop its range");
}

static status read_ranges(const document_node *ranges, scenario *model, message *why)
{
    if (!ranges)
        return STATUS_OK;
    TRY(document_expect(ranges, NODE_MAP, why));
    for (int scoped_turn = 0; scoped_turn <= 1; scoped_turn++)
        for (int i = 0; i < ranges->children.count; i++)
            TRY(document_blame(read_range(&ranges->children.items[i], scoped_turn, model, why),
                               &ranges->children.items[i], why));
    return STATUS_OK;
}

/* Settings that can change nothing are no fault of the scenario's, but the search leaves them alone. */
static void drop_inert(scenario *model)
{
    tuning_plan *plan = &model->tuning;
    int kept = 0;
    for (const varied_setting *each = plan->varied; each < plan->varied + plan->varied_count; each++) {
        const setting_key *key = &model->current.entries[each->entry].key;
        const char *reason = scenario_why_inert(model, key);
        if (!reason)
            plan->varied[kept++] = *each;
        else if (reason != plan->why_fewer && (key->id != SETTING_BUCKET || each->is_range_given))
            warnings_note(&model->noticed, "%s, so %s left out of the search", reason,
                          key->id == SETTING_BUCKET ? "bucket is" : "the NICs' settings are");
        plan->why_fewer = reason ? reason : plan->why_fewer;
    }
    plan->varied_count = kept;
}

/* The ranges must leave some room for kmin under kmax. */
static status check_room(const scenario *model, message *why)
{
    settings widest = model->current;
    for (int i = 0; i < model->tuning.varied_count; i++) {
        const varied_setting *varied = &model->tuning.varied[i];
        setting_entry *entry = &widest.entries[varied->entry];
        entry->value = entry->key.id == SETTING_KMAX ? varied->range.high : varied->range.low;
    }
    if (knobs_check_marking(&widest, &model->net, why) == STATUS_OK)
        return STATUS_OK;
    message_prepend(why, "even at the ends of their ranges, ");
    return STATUS_BAD_INPUT;
}

static status read_harm(const document_node *limits, scenario *model, message *why)
{
    const document_node *given = document_find(limits, "harm");
    bool has_background = false;
    FOR_EACH_TENANT (model, work)
        has_background |= work->uses == FRAMEWORK_BACKGROUND;
    if (!has_background)
        TRY(document_forbid(limits, KEYS("short_flow_tail"),
                            "this is for background traffic, and the scenario has none", why));
    model->tuning.harm = given && names_find(KEYS("none"), given->text) == 0 ? INFINITY : DEFAULT_HARM;
    return isinf(model->tuning.harm)
               ? STATUS_OK
               : document_quantity(limits, "harm", UNIT_FRACTION, 1e-4, 10, &model->tuning.harm, why);
}

static status read_limit(const document_node *limits, const char *key, unit_kind unit, limit *bound,
                         message *why)
{
    const char *text = bound->kind == LIMIT_CURRENT ? "current" : "none";
    TRY(document_text(limits, key, &text, why));
    const int word = names_find(KEYS("none", "current"), text);
    double value = 0;
    if (word < 0 && document_quantity(limits, key, unit, unit == UNIT_NUMBER, 1e9, &value, why) != STATUS_OK)
        return BAD_NODE(document_find(limits, key), why, "expected current, none, or %s, found '%.80s'",
                        unit == UNIT_TIME ? "a time such as 50us" : "a slowdown such as 5", text);
    *bound = (limit){word < 0 ? LIMIT_FIXED : (limit_kind)word, unit == UNIT_TIME ? value * 1e6 : value};
    return STATUS_OK;
}

/* As it was given, or else the groups that have something to vary. */
static void note_vary(const document_node *section, const scenario *model)
{
    const tuning_plan *plan = &model->tuning;
    const document_items given = document_as_list(document_find(section, "vary"));
    message names = {""};
    for (int i = 0; i < given.count; i++)
        listing_add(&names, given.items[i].text);
    for (setting_group group = 0; given.count == 0 && group < GROUP_COUNT; group++) {
        bool is_varied = false;
        for (const varied_setting *each = plan->varied; each < plan->varied + plan->varied_count; each++) {
            const setting_info *info = &setting_table[model->current.entries[each->entry].key.id];
            is_varied |= info->group == group && info->is_varied_by_group;
        }
        if (is_varied)
            listing_add(&names, setting_group_names[group]);
    }
    document_note(section, "vary", listing_text(&names).text, NULL);
}

static void note_varied(scenario *model)
{
    for (const varied_setting *each = model->tuning.varied;
         each < model->tuning.varied + model->tuning.varied_count; each++) {
        const setting_key *key = &model->current.entries[each->entry].key;
        const char *const *words = setting_table[key->id].words;
        message text = {""};
        for (int i = 0; words && i <= each->range.high; i++)
            listing_add(&text, words[each->choices[i]]);
        if (!words)
            message_set(&text, "%s, %s", setting_value_text(key->id, each->range.low).text,
                        setting_value_text(key->id, each->range.high).text);
        ledger_note(&model->origins, words ? "tune.choices" : "tune.ranges", setting_key_text(key).text,
                    listing_text(&text).text, "%s", words || each->is_range_given ? model->path : "default");
    }
}

status section_tune(const document_node *root, scenario *model, message *why)
{
    const document_node *section = document_section(root, "tune");
    tuning_plan *plan = &model->tuning;
    const document_node *limits = document_section(section, "limits");
    *plan = (tuning_plan){.pause_time = {.kind = LIMIT_CURRENT},
                          .confirm_bytes = -1,
                          .tolerance = DEFAULT_TOLERANCE,
                          .worth = DEFAULT_WORTH};
    TRY(document_check_keys(section,
                            KEYS("vary", "choices", "ranges", "limits", "seeds", "batch", "confirm",
                                 "tolerance", "worth", "guards"),
                            why));
    TRY(document_check_keys(limits, KEYS("pause_time", "queue_delay", "short_flow_tail", "harm"), why));
    TRY(read_harm(limits, model, why));
    TRY(read_limit(limits, "short_flow_tail", UNIT_NUMBER, &plan->short_flow_tail, why));
    TRY(read_limit(limits, "pause_time", UNIT_TIME, &plan->pause_time, why));
    TRY(read_limit(limits, "queue_delay", UNIT_TIME, &plan->queue_delay, why));
    TRY(document_count(section, "seeds", 1, MAX_SEEDS, &plan->seeds, why));
    TRY(document_count(section, "batch", 1, MAX_BATCH, &plan->batch, why));
    TRY(document_quantity(section, "confirm", UNIT_BYTES, 0, 1e18, &plan->confirm_bytes, why));
    TRY(document_quantity(section, "tolerance", UNIT_FRACTION, 0, MAX_TOLERANCE, &plan->tolerance, why));
    TRY(document_quantity(section, "worth", UNIT_FRACTION, 0, 0.5, &plan->worth, why));
    TRY(read_choices(document_find(section, "choices"), model, why));
    TRY(read_vary(document_find(section, "vary"), model, why));
    TRY(read_ranges(document_find(section, "ranges"), model, why));
    drop_inert(model);
    note_vary(section, model);
    note_varied(model);
    return document_find(root, "tune") ? document_blame(check_room(model, why), section, why) : STATUS_OK;
}
