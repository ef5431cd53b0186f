#include "simcore/sampling/shares.h"

#include <string.h>

/* a + times * b */
static port_share plus(port_share a, double times, port_share b)
{
    a.queue_byte_ps += times * b.queue_byte_ps;
    a.paused_ps += times * b.paused_ps;
    a.overflow_bytes += times * b.overflow_bytes;
    for (int s = 0; s < SIM_SIGNAL_COUNT; s++)
        a.signals[s] += times * b.signals[s];
    return a;
}

static port_account *read_port(share_book *book, int port)
{
    port_account *account = &book->accounts[port];
    const sim_port_counters *counters = &book->counters[port];
    port_share now = {counters->queue_byte_ps, counters->paused_ps, counters->overflow_bytes, {0}};
    memcpy(now.signals, counters->signals, sizeof now.signals);
    if (account->user_count > 0)
        account->each = plus(account->each, 1.0 / account->user_count, plus(now, -1, account->read));
    account->read = now;
    return account;
}

void shares_open(share_book *book, const communicator *user, port_share *shares)
{
    for (int i = 0; i < user->ports.count; i++) {
        port_account *account = read_port(book, user->ports.items[i]);
        account->user_count++;
        shares[i] = account->each;
    }
}

void shares_close(share_book *book, const communicator *user, port_share *shares)
{
    for (int i = 0; i < user->ports.count; i++) {
        port_account *account = read_port(book, user->ports.items[i]);
        account->user_count--;
        shares[i] = plus(account->each, -1, shares[i]);
    }
}

void shares_blend(port_share *mean, const port_share *shares, int count, double bytes, double weight)
{
    for (int i = 0; i < count; i++)
        mean[i] = plus(plus((port_share){0}, 1 - weight, mean[i]), weight / bytes, shares[i]);
}

void shares_spread(port_share *each, int count, const port_share *others, int other_count)
{
    port_share part = {0};
    for (int i = 0; i < other_count; i++)
        part = plus(part, 1.0 / count, others[i]);
    for (int i = 0; i < count; i++)
        each[i] = part;
}

void shares_project(share_book *book, const communicator *user, const port_share *per_byte, double bytes)
{
    for (int i = 0; i < user->ports.count; i++) {
        port_account *account = &book->accounts[user->ports.items[i]];
        account->projected = plus(account->projected, bytes, per_byte[i]);
    }
}

void shares_restart(share_book *book)
{
    for (int port = 0; port < book->port_count; port++) {
        port_account *account = read_port(book, port);
        account->read = account->projected = (port_share){0};
    }
}

void shares_settle(const share_book *book)
{
    for (int port = 0; port < book->port_count; port++) {
        const port_share *projected = &book->accounts[port].projected;
        book->counters[port].queue_byte_ps += projected->queue_byte_ps;
        book->counters[port].paused_ps += projected->paused_ps;
        book->counters[port].overflow_bytes += projected->overflow_bytes;
        for (int s = 0; s < SIM_SIGNAL_COUNT; s++)
            book->counters[port].signals[s] += projected->signals[s];
    }
}
