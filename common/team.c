#include "common/team.h"

#include "common/clock.h"
#include "common/units.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* A waiting thread lets others run after so many looks, and sleeps after so many of those: a millisecond or
 * two. */
enum { LOOKS_PER_YIELD = 1024, YIELDS_TO_SLEEP = 2048 };

/* A thread that keeps the caller waiting this long has lost its core, and will again. The caller then works
 * alone for so many times as long. */
static const double STALL_S = 1e-3, ALONE_TIMES = 20, MOST_ALONE_S = 1;

typedef struct {
    _Atomic uint64_t taken_round; /* the latest in which someone has taken its part */
    thread_team *team;
    pthread_t thread;
} team_member;

struct thread_team {
    void (*work)(void *context, int part);
    void *context;
    _Atomic uint64_t round;
    atomic_int parts_left, sleeper_count;
    atomic_bool is_over;
    pthread_mutex_t lock; /* a default mutex and condition report no errors */
    pthread_cond_t woken;
    int size;
    double alone_until_s;
    team_member members[TEAM_MOST_THREADS];
};

static void try_part(thread_team *team, int part, uint64_t round)
{
    uint64_t earlier = round - 1;
    if (!atomic_compare_exchange_strong(&team->members[part].taken_round, &earlier, round))
        return;
    team->work(team->context, part);
    team->parts_left--;
}

static void await_round(thread_team *team, uint64_t known)
{
    for (int looks = 1; looks < LOOKS_PER_YIELD * YIELDS_TO_SLEEP; looks++) {
        if (team->round != known)
            return;
        if (looks % LOOKS_PER_YIELD == 0)
            (void)sched_yield();
    }
    (void)pthread_mutex_lock(&team->lock);
    team->sleeper_count++;
    while (team->round == known)
        (void)pthread_cond_wait(&team->woken, &team->lock);
    team->sleeper_count--;
    (void)pthread_mutex_unlock(&team->lock);
}

static void *serve(void *argument)
{
    team_member *self = argument;
    thread_team *team = self->team;
    for (uint64_t round = 0;;) {
        await_round(team, round);
        round = team->round;
        if (team->is_over)
            return NULL;
        try_part(team, (int)(self - team->members), round);
    }
}

static uint64_t begin_round(thread_team *team)
{
    const uint64_t round = ++team->round;
    if (team->sleeper_count > 0) {
        (void)pthread_mutex_lock(&team->lock);
        (void)pthread_cond_broadcast(&team->woken);
        (void)pthread_mutex_unlock(&team->lock);
    }
    return round;
}

thread_team *team_start(int thread_count)
{
    thread_team *team = thread_count > 1 ? calloc(1, sizeof *team) : NULL;
    if (!team)
        return NULL;
    *team = (thread_team){.lock = PTHREAD_MUTEX_INITIALIZER, .woken = PTHREAD_COND_INITIALIZER, .size = 1};
    for (; team->size < thread_count && team->size < TEAM_MOST_THREADS; team->size++) {
        team_member *next = &team->members[team->size];
        next->team = team;
        if (pthread_create(&next->thread, NULL, serve, next) != 0)
            break;
    }
    return team;
}

void team_stop(thread_team *team)
{
    if (!team)
        return;
    team->is_over = true;
    (void)begin_round(team);
    for (int i = 1; i < team->size; i++)
        (void)pthread_join(team->members[i].thread, NULL); /* it fails only for one that cannot be joined */
    free(team);
}

int team_size(const thread_team *team)
{
    return team ? team->size : 1;
}

static void await_parts(thread_team *team, double began_s)
{
    const double from_s = clock_seconds();
    for (unsigned looks = 1; team->parts_left > 0; looks++)
        if (looks % LOOKS_PER_YIELD == 0 && clock_seconds() > from_s + STALL_S)
            (void)sched_yield();
    const double until_s = clock_seconds(), waited_s = until_s - from_s;
    if (waited_s > STALL_S + (from_s - began_s))
        team->alone_until_s = until_s + lesser(ALONE_TIMES * waited_s, MOST_ALONE_S);
}

void team_run(thread_team *team, void (*work)(void *context, int part), void *context)
{
    const double began_s = team ? clock_seconds() : 0;
    if (!team || began_s < team->alone_until_s) {
        for (int part = 0; part < team_size(team); part++)
            work(context, part);
        return;
    }
    team->work = work;
    team->context = context;
    team->parts_left = team->size;
    const uint64_t round = begin_round(team);
    for (int part = 0; part < team->size; part++)
        try_part(team, part, round);
    await_parts(team, began_s);
}
