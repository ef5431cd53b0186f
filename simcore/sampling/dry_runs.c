#include "simcore/sampling/dry_runs.h"

#include "common/units.h"
#include "simcore/traffic.h"

#include <math.h>
#include <string.h>

/* Rate cuts seldom slow a collective by more. If they do, the pass's error shows it. */
static const double MOST_SLOWDOWN = 3;

enum { RANDOM_PURPOSE = 0x5E7 };

void dry_runs_open(dry_runs *self, const sim_setup *setup, arena *memory)
{
    *self = (dry_runs){setup, memory, random_open(0, RANDOM_PURPOSE),
                       .numbers = ARENA_NEW(memory, int, setup->connection_count),
                       .port_ps_per_byte = ARENA_NEW(memory, double, setup->network->port_count)};
    (void)LIST_PUSH(memory, &self->communicators, (dry_communicator){.critical_ps = INFINITY});
    (void)LIST_PUSH(memory, &self->operations, (dry_operation){0});
}

static double link_ps_per_byte(const dry_runs *self, const sim_pattern *pattern)
{
    const sim_setup *setup = self->setup;
    double most = 0;
    FOR_EACH_ROUTE (setup, pattern, transfer, r)
        for (int hop = 0; hop < setup->routes[r].hop_count; hop++) {
            const int port = setup->routes[r].ports[hop];
            self->port_ps_per_byte[port] +=
                transfer->share * setup->routes[r].share / setup->network->ports[port].bytes_per_ps;
            most = greater(most, self->port_ps_per_byte[port]);
        }
    FOR_EACH_ROUTE (setup, pattern, transfer, r)
        for (int hop = 0; hop < setup->routes[r].hop_count; hop++)
            self->port_ps_per_byte[setup->routes[r].ports[hop]] = 0;
    return most;
}

/* Three, so that those of other values seldom cover them all. */
static uint64_t bits_of(const double *values, int count)
{
    const uint64_t one = 1;
    uint64_t hash = 0;
    for (int i = 0; i < count; i++) {
        uint64_t word;
        memcpy(&word, &values[i], sizeof word);
        hash = hash_pair(hash, word);
    }
    return one << hash % 64 | one << hash / 64 % 64 | one << hash / 4096 % 64;
}

static uint64_t settings_met(const sim_setup *setup, const sim_pattern *pattern)
{
    uint64_t bits = 0;
    const dcqcn_rules *known_rules = NULL;
    FOR_EACH_ROUTE (setup, pattern, transfer, r) {
        const sim_route *route = &setup->routes[r];
        const dcqcn_rules *rules = setup->rules[setup->network->ports[route->ports[0]].node];
        const double pace[] = {
            (double)rules->increase_period_ps, rules->additive_rate, rules->hyper_rate, rules->min_rate,
            (double)rules->cut_period_ps,      rules->clamp_always};
        bits |= rules == known_rules ? 0 : bits_of(pace, COUNT_OF(pace));
        known_rules = rules;
        for (int hop = 1; hop < route->hop_count; hop++) {
            const dcqcn_marking *marking = &setup->marking[route->ports[hop]];
            bits |= bits_of((const double[]){marking->kmin_bytes, marking->kmax_bytes, marking->pmax}, 3);
        }
    }
    return bits;
}

sim_ps dry_runs_post(dry_runs *self, const sim_operation *operation, int *cause)
{
    int *number = &self->numbers[operation->pattern->transfers->connection];
    if (*number == 0 &&
        LIST_PUSH(self->memory, &self->communicators,
                  (dry_communicator){operation->pattern->transfer_count,
                                     settings_met(self->setup, operation->pattern),
                                     .link_ps_per_byte = link_ps_per_byte(self, operation->pattern)}))
        *number = self->communicators.count - 1;
    dry_communicator *own = &self->communicators.items[*number];
    if (own->transfer_count != operation->pattern->transfer_count)
        own->critical_ps = INFINITY; /* to the sampler this is a second communicator */
    if (own->slowdown == 0)
        own->slowdown = pow(MOST_SLOWDOWN, random_unit(&self->random));
    const double fabric_ps =
        own->slowdown * own->link_ps_per_byte * operation->bytes * sim_step_count(operation);
    const sim_ps duration_ps = sim_later((sim_ps)lesser(fabric_ps, 0x1p60), operation->least_ps);
    if (LIST_PUSH(self->memory, &self->operations, (dry_operation){*cause, *number, duration_ps}))
        *cause = self->operations.count - 1;
    return duration_ps;
}

void dry_runs_begin_measuring(dry_runs *self)
{
    self->first_measured = self->operations.count;
}

void dry_runs_end_one(dry_runs *self, int cause)
{
    for (int at = cause; at > 0 && at >= self->first_measured; at = self->operations.items[at].cause) {
        const dry_operation *each = &self->operations.items[at];
        self->communicators.items[each->communicator].own_critical_ps += (double)each->duration_ps;
    }
    for (dry_communicator *each = self->communicators.items; each < LIST_END(&self->communicators); each++)
        *each = (dry_communicator){each->transfer_count, each->settings,
                                   .link_ps_per_byte = each->link_ps_per_byte,
                                   .critical_ps = greater(each->critical_ps, each->own_critical_ps)};
    self->operations.count = 1;
    self->first_measured = 0;
}
