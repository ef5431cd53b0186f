/* The commands that talk to switches. */
#include "tuner/cli/commands.h"

#include "tuner/cli/stored.h"
#include "tuner/cli/terminal.h"
#include "tuner/devices/fleet.h"
#include "tuner/layout.h"

#include <signal.h>
#include <string.h>

static const double LONGEST_SOAK_S = 7 * 86400;

static const char *const state_names[SWITCH_STATE_COUNT] = {
    [SWITCH_UNREAD] = "not read",     [SWITCH_UP_TO_DATE] = "nothing to do",
    [SWITCH_DIFFERS] = "not changed", [SWITCH_DRIFTED] = "drifted",
    [SWITCH_CHANGED] = "changed",     [SWITCH_RESTORED] = "restored",
    [SWITCH_UNCHANGED] = "unchanged", [SWITCH_CHANGED_BY_OTHERS] = "changed by others",
    [SWITCH_UNKNOWN] = "unknown"};

static const char *state_name(const fleet *all, const member *one)
{
    return one->state == SWITCH_DIFFERS && !all->is_applying ? "would change" : state_names[one->state];
}

static json_t *encode_thresholds(const profile *values)
{
    return json_pack("{so so so}", "kmin", encode_number(values->leaves[LEAF_KMIN].number), "kmax",
                     encode_number(values->leaves[LEAF_KMAX].number), "pmax",
                     encode_number(values->leaves[LEAF_PMAX].number / 100));
}

static json_t *encode_fleet(const fleet *all)
{
    json_t *list = json_array();
    for (const member *one = all->members; one < all->members + all->count; one++) {
        json_t *profiles = json_array();
        for (int p = 0; p < one->wanted.count; p++)
            append_item(&profiles, json_pack("{so so so}", "name", encode_text(one->held.of[p].name), "from",
                                             encode_thresholds(&one->held.of[p]), "to",
                                             encode_thresholds(&one->wanted.of[p])));
        append_item(&list, json_pack("{so ss so sb so so}", "name", encode_text(one->listed->name), "state",
                                     state_name(all, one), "profiles", profiles, "saved", one->link.is_saved,
                                     "problem", encode_text(one->problem.text), "remark",
                                     encode_text(one->link.remark.text)));
    }
    return json_pack("{sb so}", "applied", all->is_applying, "switches", list);
}

static status print_members(const fleet *all, message *why)
{
    text_table table = {.left_columns = UINT64_MAX};
    TABLE_ADD(&table, "switch", "state", "profile", "from kmin / kmax / pmax", "to");
    for (const member *one = all->members; one < all->members + all->count; one++) {
        if (one->wanted.count == 0)
            TABLE_ADD(&table, one->listed->name, state_name(all, one));
        for (int p = 0; p < one->wanted.count; p++)
            TABLE_ADD(&table, one->listed->name, state_name(all, one), one->held.of[p].name,
                      profile_text(&one->held.of[p]).text,
                      profiles_equal(&one->held.of[p], &one->wanted.of[p])
                          ? ""
                          : profile_text(&one->wanted.of[p]).text);
    }
    return table_print(&table, why);
}

static const char *text_of(const member *one, bool is_problem)
{
    return is_problem ? one->problem.text : one->link.remark.text;
}

/* Switches that have the same to say share a line. */
static void print_texts(const fleet *all, bool are_problems)
{
    for (const member *one = all->members; one < all->members + all->count; one++) {
        const char *text = text_of(one, are_problems);
        int earlier = 0, later = 0;
        for (const member *other = all->members; *text && earlier == 0 && other < all->members + all->count;
             other++)
            if (other != one && strcmp(text_of(other, are_problems), text) == 0)
                ++*(other < one ? &earlier : &later);
        if (!*text || earlier > 0)
            continue;
        message line;
        message_set(&line, "%s", one->listed->name);
        if (later > 0)
            message_append(&line, " and %d more", later);
        message_append(&line, ": %s%s", text, text[strlen(text) - 1] == '.' ? "" : ".");
        print_paragraph(are_problems ? "! " : "- ", line.text);
    }
}

static void print_persistence(const fleet *all)
{
    const switch_driver *told[SWITCH_DRIVER_COUNT] = {0};
    int saved_count = 0;
    for (const member *one = all->members; one < all->members + all->count; one++) {
        const switch_driver *driver = one->listed->driver;
        const bool is_concerned = all->is_applying
                                      ? one->state == SWITCH_CHANGED || one->state == SWITCH_RESTORED
                                      : one->state == SWITCH_DIFFERS;
        int slot = 0;
        while (told[slot] && told[slot] != driver)
            slot++;
        saved_count += is_concerned && one->link.is_saved;
        if (!is_concerned || one->link.is_saved || told[slot])
            continue;
        told[slot] = driver;
        message line;
        message_set(&line, "On %s switches the change survives a reboot only %s.", driver->name,
                    driver->survives_reboot);
        print_paragraph("- ", line.text);
    }
    if (saved_count > 0)
        printf("- The change is saved on %d of the switches, so there it survives a reboot.\n", saved_count);
}

static bool any_differs(const fleet *all)
{
    for (const member *one = all->members; one < all->members + all->count; one++)
        if (one->state == SWITCH_DIFFERS)
            return true;
    return false;
}

static status print_fleet(const fleet *all, const arguments *given, message *why)
{
    terminal_warn(&all->noticed);
    if (is_given(given, OPTION_JSON))
        return print_json(encode_fleet(all), why);
    TRY(print_members(all, why));
    putchar('\n');
    print_texts(all, true);
    print_texts(all, false);
    print_persistence(all);
    if (!all->is_applying)
        printf("- Nothing was written.%s\n", any_differs(all) ? " Add --apply to make these changes." : "");
    return STATUS_OK;
}

/* Pushes the advice, or rolls back if there is none. */
static status run_fleet(database *db, const inventory *listed, const recommendation *advised,
                        const arguments *given, message *why)
{
    fleet all = {.db = db,
                 .cancel = terminal_interrupted(),
                 .thread_count = (int)given->number[OPTION_PARALLEL],
                 .is_applying = is_given(given, OPTION_APPLY),
                 .overrides_warnings = is_given(given, OPTION_OVERRIDE_WARNINGS),
                 .overwrites_others = is_given(given, OPTION_OVERWRITE),
                 .accepts_drift = is_given(given, OPTION_ACCEPT_DRIFT),
                 .health_command = given->text[OPTION_HEALTH]};
    TRY(options_quantity(given, OPTION_SOAK, UNIT_TIME, (interval){0, LONGEST_SOAK_S}, &all.soak_s, why));
    terminal_be_patient();
    (void)signal(SIGPIPE, SIG_IGN); /* a switch that hangs up must not end the process */
    status code = fleet_open(&all, listed, why);
    if (code == STATUS_OK) {
        code = advised ? fleet_push(&all, advised, why) : fleet_roll_back(&all, why);
        message second;
        if (code != STATUS_BAD_INPUT && print_fleet(&all, given, &second) != STATUS_OK && code == STATUS_OK)
            code = FAIL(STATUS_FAILED, why, "%s", second.text);
    }
    fleet_release(&all);
    return code;
}

static void say(const arguments *given, const message *text)
{
    if (*text->text && is_given(given, OPTION_JSON))
        terminal_say("%s", text->text);
    else if (*text->text)
        print_paragraph("- ", text->text);
}

static void say_what_is_left(const recommendation *advised, const arguments *given)
{
    const bool changes_nics = recommendation_changes(advised, PLACE_NICS),
               changes_job = recommendation_changes(advised, PLACE_JOB);
    const message by_hand = recommendation_by_hand(advised, 0),
                  later = recommendation_name_steps(advised, advised->step + 1, MAX_STEPS);
    message text = {""};
    if (*by_hand.text)
        message_set(&text, "It also needs %s, which you must set on the switches yourself.", by_hand.text);
    say(given, &text);
    text = (message){""};
    if (advised->step > 0 && *later.text)
        message_set(&text,
                    advised->is_undoing ? "This is safe only if you have taken back %s." : "Then comes %s.",
                    later.text);
    else if (advised->step_count == 0 && (changes_nics || changes_job))
        message_set(
            &text,
            "These settings were measured only together with those of %s, and the thresholds alone may do worse "
            "than today's: see 'rocetune export'.",
            !changes_job   ? "the NICs"
            : changes_nics ? "the NICs and the job"
                           : "the job");
    say(given, &text);
}

/* With --apply it refuses, unless the doubt is waived. Else it warns. */
static status raise_doubt(const arguments *given, const message *doubt, bool is_waived, message *why)
{
    if (is_given(given, OPTION_APPLY) && !is_waived)
        return BAD_INPUT(why, "%s", doubt->text);
    terminal_say("warning: %s", doubt->text);
    return STATUS_OK;
}

static status check_readiness(const recommendation *advised, const arguments *given, message *why)
{
    const message missing = recommendation_missing_steps(advised, (int)given->number[OPTION_DONE]);
    const cell subject =
        advised->trial == THE_ADVICE ? cell_of("the advice") : cell_of("trial %d", advised->trial);
    const bool is_allowed = is_given(given, OPTION_UNCONFIRMED) || advised->is_undoing;
    message doubt;
    message_set(&doubt, "this is step %d, which is safe only after %s; once that is done, add --done %d",
                advised->step, missing.text, advised->step - 1);
    if (*missing.text)
        TRY(raise_doubt(given, &doubt, false, why));
    message_set(&doubt, "%s of study %lld was not confirmed on packets%s", subject.text,
                (long long)advised->study_id, is_allowed ? "" : "; add --unconfirmed to push it anyway");
    return advised->is_confirmed ? STATUS_OK : raise_doubt(given, &doubt, is_allowed, why);
}

static bool changes_any_marking(const recommendation *advised)
{
    const fabric *net = &advised->model->net;
    for (const port_class *ports = net->classes; ports < net->classes + net->class_count; ports++)
        if (recommendation_changes_marking(advised, *ports))
            return true;
    return false;
}

static status push_nothing(const recommendation *advised, const arguments *given, message *why)
{
    if (is_given(given, OPTION_JSON))
        return print_json(encode_fleet(&(fleet){0}), why);
    printf(advised->is_change ? "Study %lld changes no ECN threshold here, so there is nothing to push.\n"
           : advised->trial == THE_ADVICE
               ? "The verdict of study %lld is keep, so there is nothing to push.\n"
               : "That trial of study %lld has the current settings, so there is nothing to push.\n",
           (long long)advised->study_id);
    return STATUS_OK;
}

static status push_advice(study *subject, const inventory *listed, const arguments *given, message *why)
{
    recommendation advised;
    TRY(chosen_advice(subject, given, PLACE_SWITCHES, &advised, why));
    if (changes_any_marking(&advised)) {
        TRY(check_readiness(&advised, given, why));
        TRY(run_fleet(subject->bench.db, listed, &advised, given, why));
    } else {
        TRY(push_nothing(&advised, given, why));
    }
    say_what_is_left(&advised, given);
    return STATUS_OK;
}

static status push_study(study *subject, const arguments *given, message *why)
{
    inventory listed;
    status code = chosen_inventory(given, &listed, why);
    if (code == STATUS_OK)
        code = push_advice(subject, &listed, given, why);
    inventory_release(&listed);
    return code;
}

static db_access access_for(const arguments *given)
{
    return is_given(given, OPTION_APPLY) ? DB_WRITE : DB_READ;
}

static status push(const arguments *given, message *why)
{
    return with_study(given, access_for(given), push_study, why);
}

/* It needs no study, so nothing that is wrong with one can stand in its way. */
static status rollback(const arguments *given, message *why)
{
    inventory listed;
    database *db = NULL;
    status code = chosen_inventory(given, &listed, why);
    if (code == STATUS_OK)
        code = db_open(given->text[OPTION_DB], access_for(given), &db, why);
    if (code == STATUS_OK)
        code = run_fleet(db, &listed, NULL, given, why);
    db_close(db);
    inventory_release(&listed);
    return code;
}

#define FLEET_OPTIONS                                                              \
    (TAKES(DB) | TAKES(INVENTORY) | TAKES(APPLY) | TAKES(ONLY) | TAKES(PARALLEL) | \
     TAKES(OVERRIDE_WARNINGS) | TAKES(JSON))

const command push_command = {
    .name = "push",
    .summary = "send the advised ECN thresholds to switches",
    .description =
        "Shows how each switch differs from a step of the advice. With --apply it journals the old values, changes\n"
        "one switch, reads it back, lets it soak, and then changes the rest. If any fails, it restores them all.\n"
        "No driver has been tried on hardware.",
    .options =
        FLEET_OPTIONS | STEP_OPTIONS | TAKES(SOAK) | TAKES(HEALTH) | TAKES(ACCEPT_DRIFT) | TAKES(UNCONFIRMED),
    .run = push,
};

const command rollback_command = {
    .name = "rollback",
    .summary = "undo pushes, from the journal",
    .description =
        "Shows what would restore each switch to its values before the first push from this database. With\n"
        "--apply it does so. It leaves alone a switch that someone else has changed since.",
    .options = FLEET_OPTIONS | TAKES(OVERWRITE),
    .run = rollback,
};
