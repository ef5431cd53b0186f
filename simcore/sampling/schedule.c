/* How an operation is cut into segments, which of those are alike, and which are simulated. */
#include "simcore/sampling/state.h"

#include "common/random.h"
#include "common/units.h"

#include <math.h>
#include <string.h>

/* Effort is counted in bytes, and a message costs the fluid engine about as much as so many. */
static const double MESSAGE_EFFORT = 512e3;

/* A window covers at least so many operations of each neighbour, since about one more goes to its two ends.
 */
static const double WINDOW_OPERATIONS = 2;

/* A ring's first steps are unlike its others, so only one of many windows' effort is cut, into long segments.
 */
enum { LEAST_SEGMENT_STEPS = 16, SEGMENT_WINDOWS = 4 };

/* A neighbour that stops for under this part of an operation still counts as running. */
enum { BRIEF_GAP_PARTS = 8 };

/* A silence is unusual if it is so many times as long as the last silence and operation together. */
enum { RESTED_TIMES = 4 };

/* Sizes that differ by less than this share are sampled together, in proportion to their bytes. */
static const double LIKE_SIZE = 0.1;

/* A communicator is minor if dry runs found no more than so many jumps' errors of it on the critical path.
 * Its jumps may then be so many times as far off, and its segments are short. */
static const double MINOR_JUMP_ERRORS = 2, MINOR_LEEWAY = 32, MINOR_BREVITY = 4;

/* Operations that differ in size by no more than this factor may borrow each other's samples. */
static const double KINDRED_SIZE = 2;

/* A minor communicator may borrow from others of its shape, once so many of those have been sampled whose
 * busiest links are as busy, within this factor. */
static const double LEAST_PEERS = 3, KINDRED_LOAD = 1.5;

static population *neighbour_at(const sampler *self, const population *group, int index)
{
    return &self->populations.items[group->links->neighbours.items[index]];
}

static double step_effort(const sampler *self, const segment *own)
{
    const communicator *links = population_of(self, own)->links;
    return links->route_count * MESSAGE_EFFORT + links->share * own->operation.bytes;
}

/* The error that one jump may add to the time. */
static double jump_error_ps(const sampler *self)
{
    const sim_pass *pass = &self->runtime->pass;
    return pass->jump_error *
           (double)sim_later(pass->least_span_ps, self->runtime->now_ps / 2); /* half is warm-up */
}

bool schedule_is_minor(const sampler *self, const sim_pattern *pattern)
{
    const dry_runs *foresight = self->runtime->pass.foresight;
    return foresight &&
           dry_runs_find(foresight, pattern)->critical_ps <= MINOR_JUMP_ERRORS * jump_error_ps(self);
}

static double brevity_of(const sampler *self, const population *group)
{
    return group->is_minor ? MINOR_BREVITY : self->runtime->pass.brevity;
}

static bool has_major_neighbour(const sampler *self, const population *group)
{
    for (int n = 0; n < group->links->neighbours.count; n++)
        if (!neighbour_at(self, group, n)->is_minor)
            return true;
    return false;
}

/* A segment's end makes all its transfers wait for the last. That costs short messages most, and upsets
 * whatever runs beside it. */
static double segment_brevity(const sampler *self, const segment *own)
{
    const population *group = population_of(self, own);
    const double brevity =
        has_major_neighbour(self, group) ? self->runtime->pass.brevity : brevity_of(self, group);
    return 1 + (brevity - 1) * group->links->share * own->operation.bytes / step_effort(self, own);
}

int schedule_steps(const sampler *self, const segment *own)
{
    const int depth = 1 + own->operation.pattern->lead; /* the steps that are under way together */
    const double least = greater(SEGMENT_WINDOWS * self->runtime->pass.window_effort / step_effort(self, own),
                                 LEAST_SEGMENT_STEPS * depth) /
                         segment_brevity(self, own);
    const double segment_count = greater(floor(own->steps_left / least), 1);
    return (int)lesser(ceil(own->steps_left / segment_count / depth) * depth, own->steps_left);
}

/* ---- Strata ---- */

/* After an unusually long silence the senders have recovered, and collide as they do in no later operation.
 */
static bool is_rested(const sampler *self, const population *group)
{
    return group->running_count == 0 &&
           (self->runtime->now_ps - group->ended_ps) / RESTED_TIMES > group->idled_ps + group->lasted_ps;
}

/* The neighbours that run, and the other kinds that have just run and so may join in. They are told apart
 * only by their shape, or a long pipeline would never meet the same company twice. */
static uint64_t company_of(const sampler *self, const population *group)
{
    uint64_t running = self->suspensions > 0, around = 0;
    for (int n = 0; n < group->links->neighbours.count; n++) {
        const population *other = neighbour_at(self, group, n);
        const sim_ps idle_ps = other->running_count > 0 ? -1 : self->runtime->now_ps - other->ended_ps;
        if (other == group)
            running += (uint64_t)other->running_count;
        else if (idle_ps < sim_earlier(other->lasted_ps, group->lasted_ps) / BRIEF_GAP_PARTS)
            running += other->links->shape;
        if (other->links->shape != group->links->shape && idle_ps < other->lasted_ps + 2 * group->lasted_ps)
            around |= UINT64_C(1) << other->links->shape % 64;
    }
    return hash_pair(running, around) + is_rested(self, group);
}

stratum *schedule_stratum(const sampler *self, const segment *own)
{
    population *group = population_of(self, own);
    const uint64_t company = company_of(self, group) + 2 * (uint64_t)segment_is_continued(own);
    for (int i = 0; i < group->strata.count; i++) {
        stratum *kind = group->strata.items[i];
        if (kind->pattern == own->operation.pattern && kind->company == company &&
            fabs(own->bytes / kind->history.operation_bytes - 1) < LIKE_SIZE)
            return kind;
    }
    arena *memory = self->runtime->traffic.memory;
    stratum *added = ARENA_NEW(memory, stratum, 1);
    port_share *ports = ARENA_NEW(memory, port_share, group->links->ports.count);
    if (!added || !ports || !LIST_PUSH(memory, &group->strata, added))
        return NULL;
    *added = (stratum){own->operation.pattern,
                       company,
                       is_rested(self, group),
                       own->operation.bytes,
                       .history.operation_bytes = own->bytes,
                       .ports = ports};
    return added;
}

/* ---- Borrowing ---- */

/* They differ only in their company, or a little in size. */
static bool are_kindred(const stratum *one, const stratum *other)
{
    return one->is_rested == other->is_rested && one->pattern->is_tree == other->pattern->is_tree &&
           one->round_bytes < KINDRED_SIZE * other->round_bytes &&
           other->round_bytes < KINDRED_SIZE * one->round_bytes;
}

/* The group's kindred stratum with the latest sample, or NULL. */
static const stratum *lender_for(const population *group, const stratum *kind)
{
    const stratum *lender = NULL;
    for (int i = 0; i < group->strata.count; i++) {
        const stratum *each = group->strata.items[i];
        if (are_kindred(each, kind) && each->last_sample_ps > (lender ? lender->last_sample_ps : 0))
            lender = each;
    }
    return lender;
}

/* Peaks are never borrowed, so they must have been looked for. */
static bool has_seen_kin(const population *group, const stratum *kind)
{
    for (int i = 0; i < group->strata.count; i++)
        if (group->strata.items[i]->is_seen && are_kindred(group->strata.items[i], kind))
            return true;
    return false;
}

/* The sampled peer whose busiest link is most like the group's; NULL if too few have been seen. */
static const population *peer_for(const sampler *self, const population *group, const stratum *kind)
{
    const dry_runs *foresight = self->runtime->pass.foresight;
    const double own_load = dry_runs_find(foresight, group->links->pattern)->link_ps_per_byte;
    const population *nearest = NULL;
    double least_distance = INFINITY;
    int seen_count = 0;
    for (const population *each = self->populations.items; each < LIST_END(&self->populations); each++) {
        const double distance =
            fabs(log(dry_runs_find(foresight, each->links->pattern)->link_ps_per_byte / own_load));
        if (each->links->shape != group->links->shape || distance > log(KINDRED_LOAD))
            continue;
        seen_count += has_seen_kin(each, kind);
        if (distance < least_distance && lender_for(each, kind)) {
            nearest = each;
            least_distance = distance;
        }
    }
    return seen_count >= LEAST_PEERS ? nearest : NULL;
}

/* Where a rough time will do, a segment that needs a sample may go without, for as long as all such since the
 * last could be off by twice their length and stay within one jump's error. */
static bool borrow(sampler *self, const segment *own, double error_ps)
{
    population *group = population_of(self, own);
    stratum *kind = own->kind;
    if (brevity_of(self, group) == 1)
        return false;
    const population *source = has_seen_kin(group, kind) && lender_for(group, kind) ? group
                               : group->is_minor ? peer_for(self, group, kind)
                                                 : NULL;
    if (!source)
        return false;
    const stratum *lender = lender_for(source, kind);
    const series_reading *latest = LIST_END(&lender->history.samples) - 1;
    const double borrowed_ps = group->borrowed_ps + own->bytes * latest->of[SERIES_TIME];
    if (2 * borrowed_ps > error_ps)
        return false;
    if (kind->history.samples.count == 0 && kind->lender != lender) {
        stratum_book(kind, group, &self->book);
        kind->lender = lender;
        if (source == group)
            memcpy(kind->ports, lender->ports, (size_t)group->links->ports.count * sizeof *kind->ports);
        else
            shares_spread(kind->ports, group->links->ports.count, lender->ports, source->links->ports.count);
        kind->transfer_ps_per_byte = lender->transfer_ps_per_byte;
    }
    series_borrow(&kind->history, &lender->history);
    group->borrowed_ps = borrowed_ps;
    self->has_borrowed = true;
    return true;
}

/* ---- Windows ---- */

/* What goes on around a segment as it begins. */
typedef struct {
    bool has_window, has_sample;
    double running_effort;
    sim_ps wait_ps; /* until no neighbour runs off the fabric */
} surroundings;

static surroundings look_around(const sampler *self, const segment *own)
{
    const population *group = population_of(self, own);
    surroundings seen = {0};
    for (int n = 0; n < group->links->neighbours.count; n++) {
        const population *other = neighbour_at(self, group, n);
        seen.has_window |= other->window_effort > 0;
        seen.has_sample |= other->sample_count > 0;
        seen.running_effort += other->running_count * other->running_effort;
    }
    for (const segment *each = self->segments.items; each < LIST_END(&self->segments); each++)
        if (is_off_fabric(self, each) && are_neighbours(self, own, each))
            seen.wait_ps = sim_later(seen.wait_ps, each->until_ps - self->runtime->now_ps);
    return seen;
}

/* Whether a segment is a sample is settled as it begins: samples that were kept for ending in time would be
 * too short. Neighbours that all rejoined at one instant would collide as they never do. So they come back
 * one by one, as they begin, and the samples start once all are there, unless this one cannot wait. */
static segment_role role_of(sampler *self, const segment *own, surroundings seen)
{
    const sim_pass *pass = &self->runtime->pass;
    series *history = &own->kind->history;
    if (self->suspensions > 0 || (seen.has_window && seen.wait_ps == 0))
        return SEGMENT_SAMPLED;
    population *group = population_of(self, own);
    const double error_ps = jump_error_ps(self) * (group->is_minor ? MINOR_LEEWAY : 1);
    if (!series_allows_jump(history, own->bytes, error_ps) && !seen.has_window &&
        !borrow(self, own, error_ps)) {
        group->window_effort =
            greater(pass->window_effort / brevity_of(self, group), WINDOW_OPERATIONS * seen.running_effort);
        seen.has_window = true;
    }
    if (seen.has_window && (seen.wait_ps == 0 || !series_can_wait(history)))
        return SEGMENT_SAMPLED;
    const bool outlasts_wait = (double)seen.wait_ps < own->bytes * history->estimate.of[SERIES_TIME];
    return seen.has_sample || (seen.has_window && outlasts_wait) ? SEGMENT_STAND_IN : SEGMENT_PROJECTED;
}

segment_role schedule_role(sampler *self, const segment *own)
{
    population *group = population_of(self, own);
    const segment_role role = role_of(self, own, look_around(self, own));
    group->running_effort = own->step_count * step_effort(self, own);
    for (int n = 0; role == SEGMENT_SAMPLED && n < group->links->neighbours.count; n++)
        neighbour_at(self, group, n)->window_effort -= group->running_effort;
    return role;
}
