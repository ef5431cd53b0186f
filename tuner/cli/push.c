/* The commands that change switches and NICs. */
#include "tuner/cli/commands.h"

#include "tuner/cli/fleet_text.h"
#include "tuner/cli/stored.h"
#include "tuner/cli/terminal.h"
#include "tuner/fleet/push.h"
#include "tuner/fleet/rollback.h"
#include "tuner/text/layout.h"

static const double LONGEST_SOAK_S = 7 * 86400;

static status check(fleet *all, const recommendation *expected, const arguments *given, message *why)
{
    TRY(fleet_check(all, expected, !is_given(given, OPTION_DONE), why));
    const int count = fleet_count_in_state(all, SWITCH_DRIFTED);
    return count == 0 ? STATUS_OK
                      : FAIL(STATUS_FAILED, why, "%d of %d devices %s drifted", count,
                             all->count + all->host_count, count == 1 ? "has" : "have");
}

/* What an experiment changed is all undone first, so that the fleet is as that found it. */
static status roll_back(fleet *all, int64_t last_kept_entry, message *why)
{
    if (last_kept_entry == NO_LOAN)
        return fleet_roll_back(all, why);
    all->last_kept_entry = last_kept_entry;
    TRY(fleet_roll_back(all, why));
    warnings_note(&all->noticed, "an experiment was cut short, and this undoes only what that changed%s",
                  last_kept_entry > 0 ? "; the next rollback undoes any earlier pushes" : "");
    return all->is_applying && (all->stray_count == 0 || all->overwrites_others) ? db_end_loan(all->db, why)
                                                                                 : STATUS_OK;
}

static status act_on(fleet *all, const recommendation *advised, const arguments *given, message *why)
{
    int64_t last_kept_entry;
    TRY(db_find_loan(all->db, &last_kept_entry, why));
    if (!advised)
        return roll_back(all, last_kept_entry, why);
    if (is_given(given, OPTION_CHECK))
        return check(all, advised, given, why);
    if (last_kept_entry != NO_LOAN && all->is_applying)
        return BAD_INPUT(
            why,
            "an experiment was cut short, and may have left devices changed; run 'rocetune rollback' first");
    return fleet_push(all, advised, why);
}

/* Pushes or checks the advice, or rolls back if there is none. */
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
    status code = fleet_open(&all, listed, why);
    if (code == STATUS_OK) {
        code = act_on(&all, advised, given, why);
        message second;
        if (code != STATUS_BAD_INPUT &&
            print_fleet(&all, is_given(given, OPTION_CHECK), is_given(given, OPTION_JSON), &second) !=
                STATUS_OK &&
            code == STATUS_OK)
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
        print_paragraph(stdout, "- ", text->text);
}

static void say_what_is_left(const recommendation *advised, bool has_hosts, const arguments *given)
{
    const bool changes_nics = !has_hosts && recommendation_changes(advised, PLACE_NICS),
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

static status check_readiness(const recommendation *advised, const arguments *given, message *why)
{
    const message missing = recommendation_missing_steps(advised, (int)given->number[OPTION_DONE]);
    message doubt;
    message_set(&doubt, "this is step %d, which is safe only after %s; once that is done, add --done %d",
                advised->step, missing.text, advised->step - 1);
    if (*missing.text)
        TRY(raise_doubt(given, &doubt, false, why));
    return check_confirmed(advised, given, why);
}

static status push_nothing(const recommendation *advised, const arguments *given, message *why)
{
    if (is_given(given, OPTION_JSON))
        return print_fleet(&(fleet){0}, false, true, why);
    printf(advised->is_change ? "Study %lld changes no ECN threshold here, so there is nothing to push.\n"
           : advised->trial == THE_ADVICE
               ? "The verdict of study %lld is keep, so there is nothing to push.\n"
               : "That trial of study %lld has the current settings, so there is nothing to push.\n",
           (long long)advised->study_id);
    return STATUS_OK;
}

static status push_advice(study *subject, const inventory *listed, const arguments *given, message *why)
{
    const bool has_hosts = listed->hosts.names.count > 0;
    recommendation advised;
    step_choice chosen = step_in(given, PLACE_SWITCHES);
    chosen.takes_nics_too = document_find(&listed->root, "hosts") != NULL; /* whatever --only leaves */
    TRY(chosen_step(subject, given, chosen, &advised, why));
    const bool changes_ecn = recommendation_changes_ecn(&advised),
               changes_nics = chosen.takes_nics_too && recommendation_changes(&advised, PLACE_NICS);
    const inventory part = inventory_part(listed, changes_ecn, changes_nics);
    if ((changes_ecn || changes_nics) && part.count + part.hosts.names.count == 0)
        return BAD_INPUT(why, "this changes %s, and %s none; --step or --done chooses another step",
                         changes_ecn ? "switches" : "hosts",
                         is_given(given, OPTION_ONLY) ? "--only leaves" : "the inventory has");
    if (changes_ecn || changes_nics) {
        TRY(check_readiness(&advised, given, why));
        TRY(run_fleet(subject->db, &part, &advised, given, why));
    } else {
        TRY(push_nothing(&advised, given, why));
    }
    say_what_is_left(&advised, has_hosts, given);
    return STATUS_OK;
}

/* Today's settings, or those after the steps that are done. */
static status check_advice(study *subject, const inventory *listed, const arguments *given, message *why)
{
    recommendation expected;
    TRY(chosen_advice(subject, given, PLACE_COUNT, &expected, why));
    recommendation_stage(&expected);
    expected.values = expected.before =
        expected.stages[(int)lesser((double)given->number[OPTION_DONE], expected.step_count)];
    return run_fleet(subject->db, listed, &expected, given, why);
}

static status push_study(study *subject, const arguments *given, message *why)
{
    inventory listed;
    status code = chosen_inventory(given, &listed, why);
    if (code == STATUS_OK)
        code = (is_given(given, OPTION_CHECK) ? check_advice : push_advice)(subject, &listed, given, why);
    inventory_release(&listed);
    return code;
}

static db_access access_for(const arguments *given)
{
    return is_given(given, OPTION_APPLY) ? DB_WRITE : DB_READ;
}

static status push(const arguments *given, message *why)
{
    if (is_given(given, OPTION_CHECK) &&
        (is_given(given, OPTION_APPLY) || is_given(given, OPTION_STEP) || is_given(given, OPTION_UNDO)))
        return BAD_INPUT(
            why,
            "--check only reads, and has no --apply, --step or --undo; --done N says which steps to expect");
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
    .summary = "send a step of the advice to switches or NICs",
    .description =
        "Shows how each device differs from a step of the advice. With --apply it journals the old values, changes\n"
        "one device, reads it back, lets it soak, and then changes the rest. If any fails, it restores them all.\n"
        "With --check it tells whether the devices still hold what they should. No driver has been tried on hardware.",
    .options = FLEET_OPTIONS | STEP_OPTIONS | TAKES(CHECK) | TAKES(SOAK) | TAKES(HEALTH) |
               TAKES(ACCEPT_DRIFT) | TAKES(UNCONFIRMED),
    .help = {[OPTION_STEP] =
                 "which step of the advice (default: the next that is for the inventory's devices)"},
    .run = push,
};

const command rollback_command = {
    .name = "rollback",
    .summary = "undo pushes, from the journal",
    .description =
        "Shows what would restore each device to its values before the first push from this database. With\n"
        "--apply it does so. It leaves alone a device that someone else has changed since.",
    .options = FLEET_OPTIONS | TAKES(OVERWRITE),
    .run = rollback,
};
