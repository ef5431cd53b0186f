#include "tuner/fleet/fleet.h"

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
    all->switches = ARENA_NEW(&all->memory, fleet_switch, listed->count);
    if (!all->switches)
        return OUT_OF_MEMORY(why);
    for (; all->count < listed->count; all->count++) {
        fleet_switch *one = &all->switches[all->count];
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
        arena_release(&all->switches[i].memory);
    arena_release(&all->memory);
}

int fleet_count_in_state(const fleet *all, switch_state state)
{
    int count = 0;
    for (int i = 0; i < all->count; i++)
        count += all->switches[i].state == state;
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

fleet_host *fleet_find_host(const fleet *all, const char *name)
{
    const int index = named_items_find(all->host_index, all->host_count, name);
    return index < 0 ? NULL : &all->hosts[index];
}
