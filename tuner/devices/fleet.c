#include "tuner/devices/transaction.h"

#include "common/clock.h"
#include "common/threads.h"
#include "tuner/shell/shell_command.h"

#include <string.h>

static const double HEALTH_PERIOD_S = 10, NAP_S = 0.02;

static status open_hosts(fleet *all, const inventory *listed, message *why)
{
    const int count = listed->hosts.names.count, nic_count = listed->hosts.nics.count;
    all->listed = listed->hosts;
    all->secret_names = listed->secret_names.items;
    all->hosts = ARENA_NEW(&all->memory, fleet_host, count);
    all->host_index = ARENA_NEW(&all->memory, named_item, count);
    for (; !all->memory.exhausted && all->host_count < count; all->host_count++) {
        const char *name = listed->hosts.names.items[all->host_count];
        all->hosts[all->host_count] = (fleet_host){.name = name,
                                                   .held = ARENA_NEW(&all->memory, nic_values, nic_count),
                                                   .wanted = ARENA_NEW(&all->memory, nic_values, nic_count),
                                                   .seen = ARENA_NEW(&all->memory, nic_values, nic_count)};
        all->host_index[all->host_count] = (named_item){name, all->host_count};
    }
    if (all->memory.exhausted)
        return OUT_OF_MEMORY(why);
    (void)named_items_sort(all->host_index, count); /* the inventory has no twins */
    return STATUS_OK;
}

status fleet_open(fleet *all, const inventory *listed, message *why)
{
    all->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    all->noticed.memory = &all->memory;
    all->members = ARENA_NEW(&all->memory, member, listed->count);
    if (!all->members)
        return OUT_OF_MEMORY(why);
    for (; all->count < listed->count; all->count++) {
        member *one = &all->members[all->count];
        one->listed = &listed->switches[all->count];
        one->link = (switch_link){.http = {.where = &one->listed->where, .cancel = all->cancel},
                                  .queue = one->listed->queue,
                                  .groups = one->listed->groups,
                                  .group_count = one->listed->group_count,
                                  .apply_timeout_s = one->listed->apply_timeout_s,
                                  .overrides_warnings = all->overrides_warnings};
    }
    TRY(open_hosts(all, listed, why));
    return all->is_applying ? db_claim_journal(all->db, why) : STATUS_OK;
}

void fleet_release(fleet *all)
{
    for (int i = 0; i < all->count; i++)
        arena_release(&all->members[i].memory);
    arena_release(&all->memory);
}

int fleet_count_in_state(const fleet *all, switch_state state)
{
    int count = 0;
    for (int i = 0; i < all->count; i++)
        count += all->members[i].state == state;
    for (int i = 0; i < all->host_count; i++)
        count += all->hosts[i].state == state;
    return count;
}

const char *fleet_state_name(const fleet *all, switch_state state)
{
    static const char *const names[SWITCH_STATE_COUNT] = {
        [SWITCH_UNREAD] = "not read",     [SWITCH_UP_TO_DATE] = "nothing to do",
        [SWITCH_DIFFERS] = "not changed", [SWITCH_DRIFTED] = "drifted",
        [SWITCH_CHANGED] = "changed",     [SWITCH_RESTORED] = "restored",
        [SWITCH_UNCHANGED] = "unchanged", [SWITCH_CHANGED_BY_OTHERS] = "changed by others",
        [SWITCH_UNKNOWN] = "unknown"};
    return state == SWITCH_DIFFERS && !all->is_applying ? "would change" : names[state];
}

status fleet_soak(const fleet *all, const char *variable, double timeout_s, message *why)
{
    const shell_command health = {all->health_command, KEYS(variable), timeout_s, .cancel = all->cancel};
    const double end_s = clock_seconds() + all->soak_s;
    do {
        for (const double due_s = lesser(end_s, clock_seconds() + HEALTH_PERIOD_S); clock_seconds() < due_s;
             clock_sleep(NAP_S))
            if (atomic_load(all->cancel))
                return FAIL(STATUS_INTERRUPTED, why, "interrupted");
        const status code = all->health_command ? shell_command_run(&health, why) : STATUS_OK;
        if (code != STATUS_OK)
            message_prepend(why, "the health command ");
        TRY(code);
    } while (clock_seconds() < end_s);
    return STATUS_OK;
}

status fleet_note(fleet *all, journal_entry *entry, entry_state state, message *why)
{
    journal_entry noted = *entry;
    noted.state = state;
    (void)pthread_mutex_lock(&all->lock); /* a default mutex reports no errors */
    const status code = db_update_entry(all->db, &noted, why);
    (void)pthread_mutex_unlock(&all->lock);
    if (code == STATUS_OK)
        entry->state = state;
    return code;
}

static member *member_at(const fleet *all, const char *url)
{
    for (member *one = all->members; one < all->members + all->count; one++)
        if (strcmp(one->listed->where.url, url) == 0)
            return one;
    return NULL;
}

bool entry_is_of_host(const journal_entry *entry)
{
    return strncmp(entry->url, HOST_URL_PREFIX, strlen(HOST_URL_PREFIX)) == 0;
}

fleet_host *fleet_find_host(const fleet *all, const char *name)
{
    const int index = named_items_find(all->host_index, all->host_count, name);
    return index < 0 ? NULL : &all->hosts[index];
}

/* A switch is known by its URL: two fabrics may well have a leaf01 each. */
status fleet_take_entries(fleet *all, int64_t after, journal_entries *strays, message *why)
{
    journal_entries open;
    TRY(db_open_entries(all->db, &all->memory, &open, why));
    for (int i = 0; i < all->count; i++)
        all->members[i].entry_count = 0;
    for (int i = 0; i < all->host_count; i++)
        all->hosts[i].entry_count = 0;
    for (journal_entry *entry = open.items; entry < LIST_END(&open); entry++) {
        if (entry->id <= after)
            continue;
        member *one = member_at(all, entry->url);
        fleet_host *host = entry_is_of_host(entry) ? fleet_find_host(all, entry->switch_name) : NULL;
        if (one && one->entry_count++ == 0)
            one->entries = entry;
        if (host && host->entry_count++ == 0)
            host->entries = entry;
        if (!one && !host && strays && entry->state != ENTRY_PLANNED &&
            !LIST_PUSH(&all->memory, strays, *entry))
            return OUT_OF_MEMORY(why);
    }
    return STATUS_OK;
}

typedef struct {
    int count;
    const member *first;
} tally;

static void count_in(tally *some, const member *one)
{
    if (some->count++ == 0 || one < some->first)
        some->first = one;
}

static void append_tally(message *text, const tally *some, const char *what_happened)
{
    if (some->count > 0)
        message_append(text, "%s%s %s", *text->text ? "; " : "", some->first->listed->name, what_happened);
    if (some->count > 1)
        message_append(text, ", and %d more", some->count - 1);
}

typedef struct {
    fleet *all;
    int first;
    member_step step;
    failure_policy policy;
    tally failed, left_alone;
} round_of_steps;

static status take_step(void *context, int index, message *why)
{
    round_of_steps *round = context;
    member *one = &round->all->members[round->first + index];
    if (atomic_load(round->all->cancel))
        return FAIL(STATUS_INTERRUPTED, why, "interrupted");
    const status code = round->step(round->all, one, why);
    http_hang_up(&one->link.http); /* a fleet may have more switches than a process has descriptors */
    if (code == STATUS_OK)
        return STATUS_OK;
    message_append(&one->problem, "%s%s", *one->problem.text ? "; then " : "", why->text);
    (void)pthread_mutex_lock(&round->all->lock);
    count_in(one->state == SWITCH_CHANGED_BY_OTHERS ? &round->left_alone : &round->failed, one);
    (void)pthread_mutex_unlock(&round->all->lock);
    return round->policy == STOP_AT_FAILURE ? code : STATUS_OK;
}

status fleet_each(fleet *all, int first, int end, member_step step, failure_policy policy, message *why)
{
    round_of_steps round = {.all = all, .first = first, .step = step, .policy = policy};
    const status code = threads_for_each(all->thread_count, end - first, take_step, &round, why);
    const bool has_problems = round.failed.count + round.left_alone.count > 0;
    if (code == STATUS_OK && !has_problems)
        return STATUS_OK;
    if (atomic_load(all->cancel))
        return FAIL(STATUS_INTERRUPTED, why, "interrupted");
    if (!has_problems)
        return code;
    *why = (message){""};
    append_tally(why, &round.failed, "failed");
    append_tally(why, &round.left_alone, "was changed by others, and was left alone");
    return STATUS_FAILED;
}
