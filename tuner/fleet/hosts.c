/* One run of the inventory's command reaches all hosts, so they go through each stage together. */
#include "tuner/fleet/hosts.h"

#include "tuner/fleet/host_journal.h"
#include "tuner/fleet/journal.h"
#include "tuner/fleet/soak.h"

#include <math.h>
#include <string.h>

#define FOR_EACH_VALUE(all, n, id)                          \
    for (int(n) = 0; (n) < (all)->listed.nics.count; (n)++) \
        FOR_EACH_NIC_SETTING (id)

static void copy_values(const fleet *all, nic_values *to, const nic_values *from)
{
    memcpy(to, from, (size_t)all->listed.nics.count * sizeof *to);
}

static bool are_equal(const fleet *all, const nic_values *a, const nic_values *b)
{
    FOR_EACH_VALUE (all, n, id)
        if (nic_values_differ(a[n].of[id], b[n].of[id]))
            return false;
    return true;
}

static status report_problems(const fleet *all, message *why)
{
    int count = 0;
    FOR_EACH_HOST (all, one)
        if (*one->problem.text && count++ == 0)
            message_set(why, "%s %s", one->name,
                        one->state == SWITCH_CHANGED_BY_OTHERS ? "was changed by others, and was left alone"
                                                               : "failed");
    if (count > 1)
        message_append(why, ", and %d more", count - 1);
    return count > 0 ? STATUS_FAILED : STATUS_OK;
}

message fleet_host_changes(const fleet *all, const fleet_host *one)
{
    message text = {""};
    FOR_EACH_NIC_SETTING (id) {
        bool are_alike = true;
        for (int n = 1; n < all->listed.nics.count; n++)
            are_alike &=
                one->held[n].of[id] == one->held->of[id] && one->wanted[n].of[id] == one->wanted->of[id];
        for (int n = 0; one->is_surveyed && n < (are_alike ? 1 : all->listed.nics.count); n++)
            if (nic_values_differ(one->held[n].of[id], one->wanted[n].of[id]))
                message_append(&text, "%s%s %.0f -> %.0f%s%s", *text.text ? ", " : "", setting_table[id].name,
                               one->held[n].of[id], one->wanted[n].of[id], are_alike ? "" : " on ",
                               are_alike ? "" : all->listed.nics.items[n]);
    }
    return text;
}

/* ---- Reading ---- */

status hosts_plan(const fleet *all, const recommendation *advised, message *why)
{
    if (all->host_count == 0 || !recommendation_changes(advised, PLACE_NICS))
        return STATUS_OK;
    if (advised->model->why_no_dcqcn)
        return BAD_INPUT(why, "%s", advised->model->why_no_dcqcn);
    FOR_EACH_NIC_SETTING (id)
        TRY(setting_check_device(id, settings_general(&advised->values, id), why));
    return STATUS_OK;
}

/* Every value is wanted, changed or not, so that a NIC ends up as it was simulated. */
static status read_all(fleet *all, const settings *wanted, bool checks_algorithm, message *why)
{
    FOR_EACH_HOST (all, one)
        one->is_asked = true;
    TRY(host_script_read(all, checks_algorithm, why));
    FOR_EACH_HOST (all, one) {
        copy_values(all, one->held, one->seen);
        FOR_EACH_VALUE (all, n, id) {
            one->wanted[n].of[id] = settings_general(wanted, id);
            /* Older drivers lack some files, which is harmless where the value is the default. */
            if (one->is_asked && isnan(one->held[n].of[id]) &&
                one->wanted[n].of[id] != setting_table[id].default_value)
                host_fail(one, "%s has no file %s", all->listed.nics.items[n],
                          all->listed.files->name_of(id).text);
        }
        one->is_surveyed = one->is_asked;
    }
    return STATUS_OK;
}

static void survey(const fleet *all, const settings *assumed, fleet_host *one)
{
    one->state = are_equal(all, one->held, one->wanted) ? SWITCH_UP_TO_DATE : SWITCH_DIFFERS;
    FOR_EACH_VALUE (all, n, id)
        if (nic_values_differ(one->held[n].of[id], one->wanted[n].of[id]) &&
            one->held[n].of[id] != settings_general(assumed, id)) {
            message_set(&one->remark, "the study took %s to be %.0f", setting_table[id].name,
                        settings_general(assumed, id));
            one->state = all->accepts_drift ? SWITCH_DIFFERS : SWITCH_DRIFTED;
        }
}

status hosts_survey(fleet *all, const recommendation *advised, message *why)
{
    TRY(read_all(all, &advised->values, true, why));
    FOR_EACH_HOST (all, one)
        if (one->is_surveyed)
            survey(all, &advised->before, one);
    return report_problems(all, why);
}

static status expect_pushed(fleet *all, fleet_host *one, message *why)
{
    for (int e = one->entry_count - 1; e >= 0; e--) {
        host_change change;
        TRY(host_change_read(all, &one->entries[e], &change, why));
        FOR_EACH_VALUE (all, n, id)
            if (one->entries[e].state == ENTRY_APPLIED && !isnan(change.new[n].of[id]))
                one->wanted[n].of[id] = change.new[n].of[id];
    }
    return STATUS_OK;
}

status hosts_check(fleet *all, const recommendation *expected, message *why)
{
    TRY(read_all(all, &expected->values, false, why));
    FOR_EACH_HOST (all, one) {
        TRY(expect_pushed(all, one, why));
        if (one->is_surveyed)
            one->state = are_equal(all, one->held, one->wanted) ? SWITCH_UP_TO_DATE : SWITCH_DRIFTED;
    }
    return report_problems(all, why);
}

/* ---- Changing ---- */

/* Reads the asked hosts again. Those that have what is wanted stay asked. */
static status read_back(fleet *all, const char *complaint, message *why)
{
    TRY(host_script_read(all, false, why));
    FOR_EACH_HOST (all, one)
        FOR_EACH_VALUE (all, n, id)
            if (one->is_asked && !isnan(one->held[n].of[id]) && one->seen[n].of[id] != one->wanted[n].of[id])
                host_fail(one, "%s of %s %s %.0f, not %.0f", setting_table[id].name,
                          all->listed.nics.items[n], complaint, one->seen[n].of[id], one->wanted[n].of[id]);
    return STATUS_OK;
}

/* What a NIC made of a value that we sent is ours to undo. */
static status own_read_back(fleet *all, fleet_host *one, message *why)
{
    FOR_EACH_VALUE (all, n, id)
        if (!nic_values_differ(one->held[n].of[id], one->wanted[n].of[id]) ||
            !nic_values_differ(one->held[n].of[id], one->seen[n].of[id]))
            one->seen[n].of[id] = one->wanted[n].of[id];
    TRY(host_change_write(all, (host_change){one->held, one->seen}, &one->entries->change, why));
    return fleet_note(all, one->entries, ENTRY_WRITING, why);
}

static status journal_asked(fleet *all, int64_t study_id, message *why)
{
    LIST_OF(journal_entry *) entries = {0};
    FOR_EACH_HOST (all, one) {
        if (!one->is_asked)
            continue;
        const char *url = arena_format(&all->memory, HOST_URL_PREFIX "%s", one->name);
        one->entries = ARENA_NEW(&all->memory, journal_entry, 1);
        if (!url || !one->entries || !LIST_PUSH(&all->memory, &entries, one->entries))
            return OUT_OF_MEMORY(why);
        *one->entries =
            (journal_entry){.switch_name = one->name, .url = url, .state = ENTRY_WRITING, .handle = ""};
        TRY(host_change_write(all, (host_change){one->held, one->wanted}, &one->entries->change, why));
    }
    TRY(db_add_entries(all->db, study_id, entries.items, entries.count, why));
    FOR_EACH_HOST (all, one)
        if (one->is_asked) {
            one->entry_count = 1;
            one->state = SWITCH_UNKNOWN;
        }
    return STATUS_OK;
}

static status change_asked(fleet *all, int64_t study_id, message *why)
{
    TRY(journal_asked(all, study_id, why));
    TRY(host_script_write(all, why));
    TRY(read_back(all, "reads back as", why));
    FOR_EACH_HOST (all, one)
        if (one->is_asked) {
            one->state = SWITCH_CHANGED;
            TRY(fleet_note(all, one->entries, ENTRY_APPLIED, why));
        } else if (one->state == SWITCH_CHANGED_BY_OTHERS) {
            one->entry_count = 0;
            TRY(fleet_note(all, one->entries, ENTRY_CLOSED, why));
        } else if (one->state == SWITCH_UNKNOWN) {
            TRY(own_read_back(all, one, why));
        }
    return report_problems(all, why);
}

static status soak(fleet *all, fleet_host *canary, message *why)
{
    message name;
    message_set(&name, "ROCETUNE_HOST=%s", canary->name);
    const status code = fleet_soak(all, name.text, all->listed.timeout_s, why);
    if (code == STATUS_INTERRUPTED)
        return code;
    if (code != STATUS_OK)
        host_fail(canary, "%s", why->text);
    TRY(read_back(all, "changed during the soak to", why));
    return report_problems(all, why);
}

status hosts_change(fleet *all, int64_t study_id, message *why)
{
    fleet_host *canary = NULL;
    FOR_EACH_HOST (all, one) {
        canary = !canary && one->state == SWITCH_DIFFERS ? one : canary;
        one->is_asked = one == canary;
    }
    if (!canary)
        return STATUS_OK;
    TRY(change_asked(all, study_id, why));
    if (all->soak_s > 0 || all->health_command)
        TRY(soak(all, canary, why));
    FOR_EACH_HOST (all, one)
        one->is_asked = one->state == SWITCH_DIFFERS;
    return change_asked(all, study_id, why);
}

/* ---- Undoing ---- */

static bool was_found_by(const host_change *changes, int first, int end, int n, setting_id id, double value)
{
    for (int e = first; e < end; e++)
        if (changes[e].old[n].of[id] == value)
            return true;
    return false;
}

/* As for a switch: a value from before a push may have come back with a reboot. Another's value is an error
 * if it came after our last push, and the end of the way back if it came before. */
static void trace_value(const fleet *all, fleet_host *one, const host_change *changes, int n, setting_id id)
{
    double *value = &one->wanted[n].of[id];
    for (int e = 0; e < one->entry_count && one->is_asked; e++) {
        const double old = changes[e].old[n].of[id];
        if (isnan(old))
            continue;
        if (isnan(*value)) {
            host_fail(one, "%s has no file %s", all->listed.nics.items[n],
                      all->listed.files->name_of(id).text);
        } else if (all->overwrites_others || *value == changes[e].new[n].of[id] ||
                   was_found_by(changes, e, one->entry_count, n, id, *value)) {
            *value = old;
        } else if (was_found_by(changes, 0, e, n, id, *value)) {
            message_set(&one->remark,
                        "someone set %s to %.0f between two pushes, so that is where it goes back to",
                        setting_table[id].name, *value);
            return;
        } else {
            one->state = SWITCH_CHANGED_BY_OTHERS;
            message_set(&one->remark, "'rollback --overwrite' would put the old values back");
            host_fail(one, "someone has changed %s of %s since it was pushed", setting_table[id].name,
                      all->listed.nics.items[n]);
        }
    }
}

static status trace_back(fleet *all, fleet_host *one, message *why)
{
    host_change *changes = ARENA_NEW(&all->memory, host_change, one->entry_count);
    if (!changes)
        return OUT_OF_MEMORY(why);
    for (int e = 0; e < one->entry_count; e++)
        TRY(host_change_read(all, &one->entries[e], &changes[e], why));
    copy_values(all, one->held, one->seen);
    copy_values(all, one->wanted, one->seen);
    FOR_EACH_VALUE (all, n, id)
        trace_value(all, one, changes, n, id);
    one->is_surveyed = one->is_asked;
    return STATUS_OK;
}

static status close_entries(fleet *all, fleet_host *one, switch_state state, message *why)
{
    one->state = state;
    for (int e = 0; e < one->entry_count; e++)
        TRY(fleet_note(all, &one->entries[e], ENTRY_CLOSED, why));
    one->entry_count = 0;
    return STATUS_OK;
}

/* It has its old values. A script that got no answer may yet run, so its entry stays open for a later look.
 */
static status leave_as_it_is(fleet *all, fleet_host *one, message *why)
{
    if (!one->may_land)
        return close_entries(all, one, SWITCH_UNCHANGED, why);
    one->state = all->is_rolling_back ? SWITCH_UNCHANGED : SWITCH_UNKNOWN;
    message_set(
        &one->remark,
        "it has its old values, but a script that got no answer could still run; run rollback again in %s",
        units_rounded(all->listed.timeout_s, UNIT_TIME).text);
    return one->entries->state == ENTRY_DOUBTFUL ? STATUS_OK
                                                 : fleet_note(all, one->entries, ENTRY_DOUBTFUL, why);
}

/* Those that have something to put back stay asked. */
static status plan_restore(fleet *all, fleet_host *one, message *why)
{
    TRY(trace_back(all, one, why));
    if (!one->is_asked)
        return STATUS_OK;
    const bool is_as_before = are_equal(all, one->held, one->wanted);
    one->is_asked = all->is_applying && !is_as_before;
    if (!all->is_applying)
        one->state = is_as_before ? SWITCH_UP_TO_DATE : SWITCH_DIFFERS;
    return all->is_applying && is_as_before ? leave_as_it_is(all, one, why) : STATUS_OK;
}

status hosts_restore(fleet *all, message *why)
{
    FOR_EACH_HOST (all, one) {
        one->is_asked = one->entry_count > 0;
        one->state = one->is_asked ? SWITCH_UNKNOWN : one->state;
    }
    TRY(host_script_read(all, false, why));
    FOR_EACH_HOST (all, one)
        if (one->is_asked)
            TRY(plan_restore(all, one, why));
    TRY(host_script_write(all, why));
    TRY(read_back(all, "reads back as", why));
    bool is_restored = true;
    FOR_EACH_HOST (all, one) {
        if (one->is_asked)
            TRY(close_entries(all, one, SWITCH_RESTORED, why));
        is_restored &=
            one->entry_count == 0 || (one->state != SWITCH_UNKNOWN && one->state != SWITCH_CHANGED_BY_OTHERS);
    }
    return is_restored ? STATUS_OK : report_problems(all, why);
}
