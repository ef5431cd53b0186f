/* Fast-forwarding. While a stream is busy, its stand-in runs whole operations back to back among the
 * stand-ins of the other busy streams. Each step of the stand-in's slowest leg gives a speed, at which the
 * stream earns bytes for the time that the workload has waited. An operation ends when its bytes
 * are earned. */
#include "simcore/driver/state.h"

#include "common/units.h"

#include <math.h>

/* After an arrival the clocks run alike for a step, so that its first, brief upset counts once. Then the
 * dilation grows to the full in so many steps. */
enum { RAMP_STEPS = 3 };

/* Shorter steps cost as much to simulate and meet less congestion, so more of them are skipped. */
static const double FULL_STEP_BYTES = 1.5e6;

/* In a long ring the fast legs run far ahead, and a stand-in would spend all its time in that
 * opening rush. */
enum { MOST_STAND_IN_STEPS = 32 };

static const double MOST_DILATION = 1e6;

/* A stream begins anew after a pause of so many operations, or with a size so many times another. */
static const double LONGEST_PAUSE = 4, LARGEST_SIZE_RATIO = 2.5;

static int allowed_dilation(const sim_driver *driver, const stream *own)
{
    const double step_bytes = own->latest.bytes * own->latest.pattern->legs->share;
    const double most = driver_skip_factor(driver) * greater(FULL_STEP_BYTES / step_bytes, 1);
    const double ramp = lesser(own->steady_steps / (double)(driver->is_measuring ? RAMP_STEPS : 1), 1);
    return (int)round(pow(lesser(most, MOST_DILATION), ramp));
}

/* A short pause, as for the host's overhead, goes unnoticed on the fabric. */
static bool is_running(const sim_driver *driver, const stream *own)
{
    return own->is_busy || (own->stand_in && driver->now_ps - own->idle_from_ps <= own->step_ps);
}

void streams_review_dilation(sim_driver *driver)
{
    int dilation = INT32_MAX;
    for (int i = 0; i < driver->streams.count; i++)
        if (is_running(driver, driver->streams.items[i]))
            dilation = (int)lesser(dilation, allowed_dilation(driver, driver->streams.items[i]));
    clocks_dilate(driver, driver->plain_count > 0 || dilation == INT32_MAX ? 1 : dilation);
}

bool streams_allow_step(sim_driver *driver, stream *own)
{
    if (is_running(driver, own))
        return true;
    if (!own->is_held)
        streams_review_dilation(driver);
    own->is_held = true;
    return false;
}

static void update_busy_time(const sim_driver *driver, stream *own)
{
    const sim_ps now_ps = sim_now_ps(driver);
    own->busy_ps += own->is_busy ? (double)(now_ps - own->changed_ps) : 0;
    own->changed_ps = own->is_busy ? now_ps : own->changed_ps;
}

/* At the latest speed. The next step corrects what that got wrong, in the balance. */
static void plan_end(sim_driver *driver, stream *own)
{
    if (!own->is_busy || own->speed == 0)
        return;
    const double left_ps = (own->latest.bytes - own->balance_bytes) / own->speed - own->busy_ps;
    own->due_ps = sim_now_ps(driver) + (sim_ps)clamped(left_ps, 0, 0x1p60);
    clocks_add_alarm(driver, own->due_ps, EVENT_STREAM_DUE, own->index);
}

void streams_hear_due(sim_driver *driver, int index)
{
    stream *own = driver->streams.items[index];
    if (!own->is_busy || own->due_ps > sim_now_ps(driver))
        return; /* planned before something changed */
    update_busy_time(driver, own);
    own->balance_bytes -= own->latest.bytes;
    own->is_busy = false;
    clocks_count_busy(driver, -1);
    own->idle_from_ps = driver->now_ps;
    sim_set_alarm(driver, sim_later(sim_now_ps(driver), own->earliest_end_ps), own->tag);
}

static void start_stand_in(sim_driver *driver, stream *own)
{
    const int step_count = (int)lesser(own->latest.pattern->step_count, MOST_STAND_IN_STEPS);
    own->stand_in =
        1 + postings_add(driver,
                         (posting){.operation = own->latest, .step_count = step_count, .stands_in_for = own});
    own->stand_in_bytes = own->latest.bytes;
}

void streams_hear_front(sim_driver *driver, stream *own, double step_bytes, bool was_last)
{
    update_busy_time(driver, own);
    if (own->front_ps != SIM_NEVER && !own->is_held) {
        own->step_ps = sim_later(driver->now_ps - own->front_ps, 1);
        own->speed = step_bytes / (double)own->step_ps;
        own->steady_steps++;
    }
    own->balance_bytes += own->speed * own->busy_ps;
    own->busy_ps = 0;
    own->front_ps = driver->now_ps;
    if (was_last)
        start_stand_in(driver, own);
    plan_end(driver, own);
    streams_review_dilation(driver);
}

static stream *stream_for(sim_driver *driver, const sim_pattern *pattern)
{
    for (int i = 0; i < driver->streams.count; i++)
        if (driver->streams.items[i]->latest.pattern == pattern)
            return driver->streams.items[i];
    stream *added = ARENA_NEW(driver->traffic.memory, stream, 1);
    if (!added || !LIST_PUSH(driver->traffic.memory, &driver->streams, added))
        return NULL;
    *added = (stream){.index = driver->streams.count - 1, .latest.pattern = pattern};
    return lone_legs_add_stream(driver, added) ? added : NULL;
}

static bool goes_on(const sim_driver *driver, const stream *own, double bytes)
{
    return own->stand_in &&
           (double)(sim_now_ps(driver) - own->changed_ps) * own->speed < LONGEST_PAUSE * bytes &&
           greater(bytes / own->stand_in_bytes, own->stand_in_bytes / bytes) < LARGEST_SIZE_RATIO;
}

/* A new arrival ends the skip. */
static void begin_anew(sim_driver *driver, stream *own)
{
    if (own->stand_in)
        postings_drop(driver, own->stand_in - 1);
    for (int i = 0; i < driver->streams.count; i++)
        driver->streams.items[i]->steady_steps = 0;
    own->speed = own->balance_bytes = own->busy_ps = 0;
    own->is_held = false;
    own->front_ps = driver->now_ps;
    own->due_ps = SIM_NEVER;
    carry_idle(driver, own->latest.pattern);
    start_stand_in(driver, own);
}

static void count_stream(sim_driver *driver, stream *own)
{
    postings_count(driver, &own->latest, own->uncounted);
    own->uncounted = 0;
}

/* False if the operation has to be simulated in full. */
bool streams_take(sim_driver *driver, sim_operation operation, int64_t tag)
{
    stream *own = stream_for(driver, operation.pattern);
    if (!own || own->is_busy)
        return false;
    const bool is_continued = goes_on(driver, own, operation.bytes);
    if (operation.bytes != own->latest.bytes)
        count_stream(driver, own);
    own->latest = operation;
    own->tag = tag;
    own->uncounted++;
    own->is_busy = true;
    clocks_count_busy(driver, 1);
    own->changed_ps = sim_now_ps(driver);
    own->earliest_end_ps = own->changed_ps + operation.least_ps;
    if (!is_continued) {
        begin_anew(driver, own);
    } else if (own->is_held) {
        own->is_held = false;
        own->front_ps = SIM_NEVER;
        postings_resume(driver, own->stand_in - 1);
    }
    plan_end(driver, own);
    streams_review_dilation(driver);
    return true;
}

void streams_count(sim_driver *driver)
{
    for (int i = 0; i < driver->streams.count; i++)
        count_stream(driver, driver->streams.items[i]);
}
