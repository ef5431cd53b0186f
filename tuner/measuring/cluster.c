#include "tuner/measuring/cluster.h"

#include "tuner/fleet/hosts.h"
#include "tuner/fleet/push.h"
#include "tuner/fleet/rollback.h"

enum { RESTORE_ATTEMPTS = 2 };

static const atomic_bool never_cancelled;

typedef enum { PLAN, CHECK, PUSH, ROLL_BACK } action;

static recommendation change_of(const cluster *site, const settings *from, const settings *to)
{
    recommendation change = recommendation_of_today(&site->subject->model);
    change.study_id = site->subject->record.id;
    change.before = *from;
    change.values = *to;
    return change;
}

static void note_device(cluster *site, const fleet *all, const char *name, switch_state state,
                        const message *problem, const message *remark)
{
    const bool is_in_doubt = state == SWITCH_UNCHANGED && *remark->text;
    if (!all->is_rolling_back && *problem->text)
        warnings_note(&site->problems, "%s: %s", name, problem->text);
    if (all->is_rolling_back && (*problem->text || is_in_doubt))
        warnings_note(&site->unsettled, "%s (%s): %s", name, fleet_state_name(all, state),
                      (*problem->text ? problem : remark)->text);
}

static void note_devices(cluster *site, const fleet *all)
{
    site->problems.memory = site->unsettled.memory = &site->subject->memory;
    for (const fleet_switch *one = all->switches; one < all->switches + all->count; one++)
        note_device(site, all, one->listed->name, one->state, &one->problem, &one->link.remark);
    for (const fleet_host *one = all->hosts; one < all->hosts + all->host_count; one++)
        note_device(site, all, one->name, one->state, &one->problem, &one->remark);
}

static message first_drift(const fleet *all)
{
    message text = {""};
    for (const fleet_switch *one = all->switches; !*text.text && one < all->switches + all->count; one++)
        for (int p = 0; one->state == SWITCH_DRIFTED && p < one->held.count; p++)
            if (!profiles_equal(&one->held.of[p], &one->wanted.of[p]))
                message_set(&text, "%s holds %s, not %s", one->listed->name,
                            profile_text(&one->held.of[p]).text, profile_text(&one->wanted.of[p]).text);
            else if (one->held.of[p].ecn[ECN_MARKS].number == 0)
                message_set(&text, "%s has ECN marking off", one->listed->name);
    for (const fleet_host *one = all->hosts; !*text.text && one < all->hosts + all->host_count; one++)
        if (one->state == SWITCH_DRIFTED)
            message_set(&text, "%s needs %s", one->name, fleet_host_changes(all, one).text);
    return text;
}

static status roll_back(fleet *all, message *why)
{
    TRY(fleet_roll_back(all, why));
    return all->stray_count == 0
               ? STATUS_OK
               : FAIL(STATUS_FAILED, why,
                      "an earlier experiment has changed devices that are not in this inventory");
}

/* `difference` is for a check. */
static status act(cluster *site, action what, const recommendation *change, message *difference, message *why)
{
    const bool is_change = what == PLAN || what == PUSH;
    const inventory part =
        what == ROLL_BACK
            ? *site->listed
            : inventory_part(site->listed,
                             is_change ? recommendation_changes_ecn(change) : site->moves_switches,
                             is_change ? recommendation_changes(change, PLACE_NICS) : site->moves_nics);
    fleet all = {.db = site->subject->db,
                 .cancel = &never_cancelled,
                 .thread_count = site->thread_count,
                 .is_applying = what == PUSH || what == ROLL_BACK,
                 .overrides_warnings = site->overrides_warnings,
                 .accepts_drift = site->accepts_drift,
                 .last_kept_entry = site->last_kept_entry};
    status code = fleet_open(&all, &part, why);
    if (code == STATUS_OK)
        code = what == PLAN    ? fleet_plan(&all, change, why)
               : what == CHECK ? fleet_check(&all, change, false, why)
               : what == PUSH  ? fleet_push(&all, change, why)
                               : roll_back(&all, why);
    if (difference)
        *difference = first_drift(&all);
    note_devices(site, &all);
    fleet_release(&all);
    return code;
}

status cluster_plan(cluster *site, const settings *from, const settings *to, message *why)
{
    const recommendation change = change_of(site, from, to);
    TRY(act(site, PLAN, &change, NULL, why));
    site->moves_switches |= site->listed->count > 0 && recommendation_changes_ecn(&change);
    site->moves_nics |= site->listed->hosts.names.count > 0 && recommendation_changes(&change, PLACE_NICS);
    return STATUS_OK;
}

status cluster_restore(cluster *site, message *why)
{
    status code = STATUS_OK;
    for (int attempt = 0; site->may_have_moved && attempt < RESTORE_ATTEMPTS; attempt++) {
        site->unsettled.notes.count = 0;
        code = act(site, ROLL_BACK, NULL, NULL, why);
        site->may_have_moved = code != STATUS_OK;
    }
    if (code != STATUS_OK)
        message_prepend(why, "restoring the devices: ");
    return code == STATUS_OK ? STATUS_OK : STATUS_FAILED;
}

status cluster_borrow(cluster *site, message *why)
{
    database *db = site->subject->db;
    TRY(db_claim_journal(db, why));
    TRY(db_find_loan(db, &site->last_kept_entry, why));
    site->is_borrowed = site->may_have_moved = site->last_kept_entry != NO_LOAN;
    TRY(cluster_restore(site, why));
    TRY(db_end_loan(db, why));
    TRY(db_begin_loan(db, why));
    site->is_borrowed = true;
    return db_find_loan(db, &site->last_kept_entry, why);
}

status cluster_compare(cluster *site, const settings *values, message *difference, message *why)
{
    const recommendation expected = change_of(site, values, values);
    const status code = act(site, CHECK, &expected, difference, why);
    if (code != STATUS_OK)
        message_prepend(why, "reading the devices: ");
    return code;
}

status cluster_move(cluster *site, const settings *stages, int from, int to, message *why)
{
    TRY(cluster_restore(site, why));
    for (const int way = to > from ? 1 : -1; from != to; from += way) {
        const recommendation change = change_of(site, &stages[from], &stages[from + way]);
        site->may_have_moved = true;
        if (act(site, PUSH, &change, NULL, why) != STATUS_OK) {
            message_prepend(
                why, "changing %s: ",
                place_text(recommendation_changes(&change, PLACE_NICS) ? PLACE_NICS : PLACE_SWITCHES));
            return STATUS_FAILED;
        }
    }
    return STATUS_OK;
}

status cluster_return(cluster *site, status ending, message *why)
{
    if (!site->is_borrowed)
        return ending;
    message second;
    if (cluster_restore(site, &second) != STATUS_OK) {
        if (ending == STATUS_OK)
            *why = second;
        else
            message_append(why, "; then %s", second.text);
        message_append(why,
                       "; the devices named above are not as they were found, so run 'rocetune rollback'");
        return STATUS_FAILED;
    }
    site->is_borrowed = false;
    if (ending == STATUS_OK)
        return db_end_loan(site->subject->db, why);
    if (db_end_loan(site->subject->db, &second) != STATUS_OK)
        message_append(why, "; then %s", second.text);
    message_append(why, "; the fleet is as it was found%s",
                   site->unsettled.notes.count > 0 ? ", but see above for writes that may yet land" : "");
    return ending;
}
