#include "tuner/cli/fleet_text.h"

#include "tuner/cli/terminal.h"
#include "tuner/devices/catalog.h"
#include "tuner/fleet/hosts.h"
#include "tuner/text/layout.h"

#include <string.h>

static json_t *encode_thresholds(const profile *values)
{
    return json_pack("{so so so}", "kmin", encode_number(values->ecn[ECN_KMIN].number), "kmax",
                     encode_number(values->ecn[ECN_KMAX].number), "pmax",
                     encode_number(values->ecn[ECN_PMAX].number / 100));
}

static json_t *encode_host(const fleet *all, const fleet_host *one)
{
    json_t *changes = json_array();
    for (int n = 0; one->is_surveyed && n < all->listed.nics.count; n++)
        for (setting_id id = 0; id < SETTING_COUNT; id++) {
            const double from = one->held[n].of[id], to = one->wanted[n].of[id];
            if (setting_place(id) == PLACE_NICS && (from < to || from > to))
                append_item(&changes, json_pack("{ss ss so so}", "nic", all->listed.nics.items[n], "setting",
                                                setting_table[id].name, "from", encode_number(from), "to",
                                                encode_number(to)));
        }
    return json_pack("{ss ss so so so}", "name", one->name, "state", fleet_state_name(all, one->state),
                     "changes", changes, "problem", encode_text(one->problem.text), "remark",
                     encode_text(one->remark.text));
}

static json_t *encode_fleet(const fleet *all)
{
    json_t *list = json_array(), *hosts = json_array();
    for (int i = 0; i < all->host_count; i++)
        append_item(&hosts, encode_host(all, &all->hosts[i]));
    for (const fleet_switch *one = all->switches; one < all->switches + all->count; one++) {
        json_t *profiles = json_array();
        for (int p = 0; p < one->wanted.count; p++)
            append_item(&profiles, json_pack("{so so so}", "name", encode_text(one->held.of[p].name), "from",
                                             encode_thresholds(&one->held.of[p]), "to",
                                             encode_thresholds(&one->wanted.of[p])));
        append_item(&list, json_pack("{so ss so sb so so}", "name", encode_text(one->listed->name), "state",
                                     fleet_state_name(all, one->state), "profiles", profiles, "saved",
                                     one->link.is_saved, "problem", encode_text(one->problem.text), "remark",
                                     encode_text(one->link.remark.text)));
    }
    return json_pack("{sb so so}", "applied", all->is_applying, "switches", list, "hosts", hosts);
}

static status print_switches(const fleet *all, bool is_check, message *why)
{
    text_table table = {.left_columns = UINT64_MAX};
    TABLE_ADD(&table, "switch", "state", "profile",
              is_check ? "kmin / kmax / pmax" : "from kmin / kmax / pmax", is_check ? "expected" : "to");
    for (const fleet_switch *one = all->switches; one < all->switches + all->count; one++) {
        if (one->wanted.count == 0)
            TABLE_ADD(&table, one->listed->name, fleet_state_name(all, one->state));
        for (int p = 0; p < one->wanted.count; p++)
            TABLE_ADD(&table, one->listed->name, fleet_state_name(all, one->state), one->held.of[p].name,
                      profile_text(&one->held.of[p]).text,
                      profiles_equal(&one->held.of[p], &one->wanted.of[p])
                          ? ""
                          : profile_text(&one->wanted.of[p]).text);
    }
    return table_print(stdout, &table, why);
}

/* Hosts in a row that are alike share a line. */
static status print_hosts(const fleet *all, bool is_check, message *why)
{
    text_table table = {.left_columns = UINT64_MAX};
    TABLE_ADD(&table, "hosts", "state", is_check ? "held -> expected" : "from -> to");
    for (const fleet_host *first = all->hosts, *last = first; first < all->hosts + all->host_count;
         first = ++last) {
        const message changes = fleet_host_changes(all, first);
        while (last + 1 < all->hosts + all->host_count && last[1].state == first->state &&
               strcmp(fleet_host_changes(all, last + 1).text, changes.text) == 0)
            last++;
        message names;
        message_set(&names, last > first ? "%s to %s" : "%s", first->name, last->name);
        TABLE_ADD(&table, names.text, fleet_state_name(all, first->state), changes.text);
    }
    return table_print(stdout, &table, why);
}

/* Devices are numbered with the switches first. */
static const char *text_of(const fleet *all, int device, bool is_problem)
{
    if (device < all->count)
        return is_problem ? all->switches[device].problem.text : all->switches[device].link.remark.text;
    return is_problem ? all->hosts[device - all->count].problem.text
                      : all->hosts[device - all->count].remark.text;
}

/* Devices that have the same to say share a line. */
static void print_texts(const fleet *all, bool are_problems)
{
    const int count = all->count + all->host_count;
    for (int one = 0; one < count; one++) {
        const char *text = text_of(all, one, are_problems);
        int earlier = 0, later = 0;
        for (int other = 0; *text && earlier == 0 && other < count; other++)
            if (other != one && strcmp(text_of(all, other, are_problems), text) == 0)
                ++*(other < one ? &earlier : &later);
        if (!*text || earlier > 0)
            continue;
        message line;
        message_set(&line, "%s",
                    one < all->count ? all->switches[one].listed->name : all->hosts[one - all->count].name);
        if (later > 0)
            message_append(&line, " and %d more", later);
        message_append(&line, ": %s%s", text, text[strlen(text) - 1] == '.' ? "" : ".");
        print_paragraph(stdout, are_problems ? "! " : "- ", line.text);
    }
}

static void print_persistence(const fleet *all)
{
    const switch_driver *told[SWITCH_DRIVER_COUNT] = {0};
    int saved_count = 0;
    for (const fleet_switch *one = all->switches; one < all->switches + all->count; one++) {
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
        print_paragraph(stdout, "- ", line.text);
    }
    if (saved_count > 0)
        printf("- The change is saved on %d of the switches, so there it survives a reboot.\n", saved_count);
    for (const fleet_host *one = all->hosts; one < all->hosts + all->host_count; one++)
        if (one->state == (all->is_applying ? SWITCH_CHANGED : SWITCH_DIFFERS) && !all->is_rolling_back) {
            puts("- NICs lose the change at reboot. 'rocetune export --format mlxconfig' makes it last.");
            break;
        }
}

status print_fleet(const fleet *all, bool is_check, bool as_json, message *why)
{
    terminal_warn(&all->noticed);
    if (as_json)
        return print_json(stdout, encode_fleet(all), why);
    if (all->count > 0) {
        TRY(print_switches(all, is_check, why));
        putchar('\n');
    }
    if (all->host_count > 0) {
        TRY(print_hosts(all, is_check, why));
        putchar('\n');
    }
    print_texts(all, true);
    print_texts(all, false);
    print_persistence(all);
    if (!all->is_applying && !is_check)
        printf("- Nothing was written.%s\n",
               fleet_count_in_state(all, SWITCH_DIFFERS) > 0 ? " Add --apply to make these changes." : "");
    return STATUS_OK;
}
