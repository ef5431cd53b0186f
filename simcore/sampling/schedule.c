#include "simcore/sampling/schedule.h"

#include "common/random.h"
#include "common/units.h"
#include "simcore/sampling/borrowing.h"

#include <math.h>

/* Effort is counted in bytes, and a message costs the fluid engine about as much as so many. */
static const double MESSAGE_EFFORT = 512e3;

/* A window covers at least so many operations of each neighbour, since about one more goes to its two ends.
 */
static const double WINDOW_OPERATIONS = 2;

/* A ring's first steps are unlike its others, so only one of many windows' effort is cut, into long segments.
 */
enum { LEAST_SEGMENT_STEPS = 16, SEGMENT_WINDOWS = 4 };

/* Senders count as slowed if their target rates are under this share of the line rate. */
static const double SLOWED_SHARE = 0.9;

/* A neighbour that stops for under this part of an operation still counts as running. */
enum { BRIEF_GAP_PARTS = 8 };

/* A silence is unusual if it is so many times as long as the last silence and operation together. */
enum { RESTED_TIMES = 4 };

/* Traffic that returns after such a silence is in no estimate of the projections that it meets, and may hold
 * them up for so many times what they have left. If that matters, it brings them back onto the fabric. */
static const double NEWCOMER_SLOWDOWN = 4;

/* Sizes that differ by less than this share are sampled together, in proportion to their bytes. */
static const double LIKE_SIZE = 0.1;

/* A communicator is critical if a dry run found more than so many jumps' errors of it on the critical path.
 * The jumps of a minor one may be so many times as far off. */
static const double MINOR_JUMP_ERRORS = 2, MINOR_LEEWAY = 32;

/* Where a rough time will do, windows and segments are so many times as short. */
static const double ROUGH_BREVITY = 4;

static population *neighbour_at(const sampler *self, const population *group, int index)
{
    return &self->populations.items[group->links->neighbours.items[index]];
}

static double brevity_of(const sampler *self, const population *group)
{
    return is_rough(self, group) ? ROUGH_BREVITY : 1;
}

static double step_effort(const sampler *self, const segment *own)
{
    const communicator *links = population_of(self, own)->links;
    return links->route_count * MESSAGE_EFFORT + links->share * own->operation.bytes;
}

/* The error that one jump may add to the time. */
static double jump_error_ps(const sampler *self)
{
    const sim_pass *pass = self->pass;
    return pass->jump_error *
           (double)sim_later(pass->least_span_ps, self->transport->now_ps / 2); /* half is warm-up */
}

/* A communicator is added with its first operation, so the minor ones beside it learn of it only then. */
void schedule_rank(const sampler *self, population *added)
{
    const dry_runs *past_dry_runs = self->pass->past_dry_runs;
    added->is_critical = !past_dry_runs || dry_runs_find(past_dry_runs, added->links->pattern)->critical_ps >
                                               MINOR_JUMP_ERRORS * jump_error_ps(self);
    added->is_minor = true;
    for (int n = 0; n < added->links->neighbours.count; n++) {
        population *other = neighbour_at(self, added, n);
        added->is_minor &= !other->is_critical;
        other->is_minor &= !added->is_critical;
    }
}

/* A segment's end makes all its transfers wait for the last, which costs short messages most. */
static double segment_brevity(const sampler *self, const segment *own)
{
    const population *group = population_of(self, own);
    return 1 + (brevity_of(self, group) - 1) * group->links->share * own->operation.bytes /
                   step_effort(self, own);
}

int schedule_steps(const sampler *self, const segment *own)
{
    const int depth = 1 + own->operation.pattern->lead; /* the steps that are under way together */
    const double least = greater(SEGMENT_WINDOWS * self->pass->window_effort / step_effort(self, own),
                                 LEAST_SEGMENT_STEPS * depth) /
                         segment_brevity(self, own);
    const double segment_count = greater(floor(own->steps_left / least), 1);
    return (int)lesser(ceil(own->steps_left / segment_count / depth) * depth, own->steps_left);
}

bool schedule_meets_restarts(const sampler *self, const segment *own)
{
    const population *group = population_of(self, own);
    for (int n = 0; n < group->links->neighbours.count; n++) {
        const population *other = neighbour_at(self, group, n);
        if (other->running_count > 0 && other->is_segmented && other->level < log(SLOWED_SHARE))
            return true;
    }
    return false;
}

/* ---- Strata ---- */

/* After an unusually long silence the senders have recovered, and collide as they do in no later operation.
 */
static bool is_rested(const sampler *self, const population *group)
{
    return group->running_count == 0 &&
           (self->transport->now_ps - group->ended_ps) / RESTED_TIMES > group->idled_ps + group->lasted_ps;
}

/* The neighbours that run, and the other kinds that have just run and so may join in. They are told apart
 * only by their shape, or a long pipeline would never meet the same company twice. */
static uint64_t company_of(const sampler *self, const population *group)
{
    uint64_t running = self->suspensions > 0, around = 0;
    for (int n = 0; n < group->links->neighbours.count; n++) {
        const population *other = neighbour_at(self, group, n);
        const sim_ps idle_ps = other->running_count > 0 ? -1 : self->transport->now_ps - other->ended_ps;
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
    arena *memory = self->transport->traffic.memory;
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
            seen.wait_ps = sim_later(seen.wait_ps, each->until_ps - self->transport->now_ps);
    return seen;
}

/* Whether a segment is a sample is settled as it begins: samples that were kept for ending in time would be
 * too short. Neighbours that all rejoined at one instant would collide as they never do. So they come back
 * one by one, as they begin, and the samples start once all are there, unless this one cannot wait. */
static segment_role role_of(sampler *self, const segment *own, surroundings seen)
{
    const sim_pass *pass = self->pass;
    series *history = &own->kind->history;
    if (self->suspensions > 0 || (seen.has_window && seen.wait_ps == 0))
        return SEGMENT_SAMPLED;
    population *group = population_of(self, own);
    const double error_ps = jump_error_ps(self) * (group->is_minor ? MINOR_LEEWAY : 1);
    if (own->kind->is_rested && NEWCOMER_SLOWDOWN * (double)seen.wait_ps > error_ps)
        return SEGMENT_SAMPLED;
    if (!series_allows_jump(history, own->bytes, error_ps) && !seen.has_window &&
        !borrow_estimate(self, own, error_ps)) {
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
