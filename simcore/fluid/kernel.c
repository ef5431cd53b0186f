#include "simcore/fluid/kernel.h"

#include <math.h>

#ifdef FLUID_KERNEL_AVX2
#include <immintrin.h>
#define KERNEL_NAME fluid_kernel_avx2
enum { WIDTH = 4 };
#else
#define KERNEL_NAME fluid_kernel_portable
enum { WIDTH = 2 };
#endif

typedef double wide __attribute__((vector_size(WIDTH * sizeof(double)), may_alias));
typedef __typeof__((wide){0} < (wide){0}) wide_mask;

#define WIDE(lanes, lane, name) (*(wide *)&LANE(lanes, lane, name))

static inline wide choose(wide_mask mask, wide yes, wide no)
{
    return (wide)((mask & (wide_mask)yes) | (~mask & (wide_mask)no));
}

static inline wide wide_min(wide a, wide b)
{
#ifdef FLUID_KERNEL_AVX2
    return _mm256_min_pd(a, b);
#else
    return choose(a < b, a, b);
#endif
}

static inline wide wide_max(wide a, wide b)
{
#ifdef FLUID_KERNEL_AVX2
    return _mm256_max_pd(a, b);
#else
    return choose(a > b, a, b);
#endif
}

static inline double least_of(wide values)
{
    double least = values[0];
    for (int i = 1; i < WIDTH; i++)
        least = values[i] < least ? values[i] : least;
    return least;
}

/* Bit i is set where lane i is true. */
static inline unsigned true_lanes(wide_mask mask)
{
#ifdef FLUID_KERNEL_AVX2
    return (unsigned)_mm256_movemask_pd((__m256d)mask);
#else
    return (unsigned)((mask[0] & 1) | (mask[1] & 2));
#endif
}

/* What is unacknowledged is what waits in queues, plus a round trip's worth of the rate. With a queue the
 * step solves that for its end, which is stable at any step length. */
static inline wide window_room(const lane_set *lanes, const step_clock *clock, int lane)
{
    const wide window_bytes = WIDE(lanes, lane, LANE_WINDOW);
    const wide queued = WIDE(lanes, lane, LANE_SENT) - WIDE(lanes, lane, LANE_DELIVERED);
    const wide round_trip_ps = WIDE(lanes, lane, LANE_ROUND_TRIP_PS);
    const wide draining = WIDE(lanes, lane, LANE_ARRIVAL_RATE) * clock->step_ps;
    const wide rate = choose(queued > 0, window_bytes - queued + draining, window_bytes) /
                      choose(queued > 0, round_trip_ps + clock->step_ps, round_trip_ps);
    return wide_max(rate * clock->step_ps, (wide){0});
}

static void pace(lane_part *part)
{
    const lane_set *lanes = part->lanes;
    const step_clock *clock = part->clock;
    const double step_ps = clock->step_ps, end_ps = (double)clock->now_ps;
    part->due.count = 0;
    for (int lane = part->range.first, end = part->range.end; lane < end; lane += WIDTH) {
        WIDE(lanes, lane, LANE_STEP_SENT) = WIDE(lanes, lane, LANE_RATE) * step_ps;
        for (unsigned due = true_lanes(WIDE(lanes, lane, LANE_DUE_PS) <= end_ps); due; due &= due - 1)
            index_push(&part->due, lane + __builtin_ctz(due));
    }
}

static void offer(lane_part *part)
{
    const lane_set *lanes = part->lanes;
    const step_clock *clock = part->clock;
    const double step_ps = clock->step_ps;
    const bool has_window = part->has_windows;
    for (int lane = part->range.first, end = part->range.end; lane < end; lane += WIDTH) {
        wide bytes = wide_min(WIDE(lanes, lane, LANE_STEP_SENT), WIDE(lanes, lane, LANE_CEILING) * step_ps);
        if (has_window)
            bytes = wide_min(bytes, window_room(lanes, clock, lane));
        bytes = (bytes + GRID_ROUNDER) - GRID_ROUNDER;
        bytes = wide_min(bytes, WIDE(lanes, lane, LANE_POSTED) - WIDE(lanes, lane, LANE_SENT));

        WIDE(lanes, lane, LANE_STEP_SENT) = bytes;
        for (int i = 0; i < WIDTH; i++)
            lanes->cells[lane + i] = (parcel){bytes[i], 0};
    }
}

/* A flow that has only begun to arrive is judged by its sender's rate. A short message also needs its own
 * step when it is about to be all sent, to keep its place in the queues. */
static inline wide_mask ends_soon(const lane_set *lanes, int lane, double base_step_ps)
{
    const wide to_deliver = WIDE(lanes, lane, LANE_MESSAGE_END) - WIDE(lanes, lane, LANE_DELIVERED);
    const wide to_send = WIDE(lanes, lane, LANE_MESSAGE_END) - WIDE(lanes, lane, LANE_SENT);
    const wide rate = choose(WIDE(lanes, lane, LANE_EARLIER_RATE) > 0, WIDE(lanes, lane, LANE_ARRIVAL_RATE),
                             WIDE(lanes, lane, LANE_RATE));
    const wide own_step_ps = WIDE(lanes, lane, LANE_ENDING_STEP_PS), soon_ps = base_step_ps - own_step_ps;
    const wide_mask is_sent_soon = (to_send > 0) & (to_send < WIDE(lanes, lane, LANE_RATE) * soon_ps) &
                                   (own_step_ps < WIDE(lanes, lane, LANE_ROUND_TRIP_PS));
    return is_sent_soon | ((to_deliver > 0) & (to_deliver < rate * soon_ps));
}

static void collect(lane_part *part)
{
    const lane_set *lanes = part->lanes;
    const step_clock *clock = part->clock;
    const parcel *cells = lanes->cells + (size_t)(lanes->segment_count - 1) * (size_t)lanes->capacity;
    const double per_ps = clock->per_step_ps;
    const double now_ps = (double)clock->now_ps;
    const double base_step_ps = (double)clock->base_step_ps;
    wide total = {0};
    wide ending_step_ps = (wide){0} + INFINITY;
    part->attention.count = 0;
    for (int lane = part->range.first, end = part->range.end; lane < end; lane += WIDTH) {
        wide bytes = {0}, marked = {0};
#pragma GCC unroll 4
        for (int i = 0; i < WIDTH; i++) {
            bytes[i] = cells[lane + i][BYTES];
            marked[i] = cells[lane + i][MARKED];
        }
        total += bytes;
        const wide sent = WIDE(lanes, lane, LANE_SENT) += WIDE(lanes, lane, LANE_STEP_SENT);
        const wide delivered = WIDE(lanes, lane, LANE_DELIVERED) += bytes;
        const wide until_mark = WIDE(lanes, lane, LANE_UNTIL_MARK) -= marked;
        WIDE(lanes, lane, LANE_EARLIER_RATE) = WIDE(lanes, lane, LANE_ARRIVAL_RATE);
        WIDE(lanes, lane, LANE_ARRIVAL_RATE) = bytes * per_ps;
        WIDE(lanes, lane, LANE_EARLIER_MARKED_RATE) = WIDE(lanes, lane, LANE_MARKED_RATE);
        WIDE(lanes, lane, LANE_MARKED_RATE) = marked * per_ps;

        const wide to_deliver = WIDE(lanes, lane, LANE_MESSAGE_END) - delivered;
        const wide_mask is_brief = WIDE(lanes, lane, LANE_BRIEF_UNTIL_PS) > now_ps;
        if (true_lanes(is_brief))
            ending_step_ps =
                wide_min(ending_step_ps, choose(is_brief & ends_soon(lanes, lane, base_step_ps),
                                                WIDE(lanes, lane, LANE_ENDING_STEP_PS), ending_step_ps));
        const wide_mask eventful =
            (until_mark < 0) | (to_deliver <= 0) | (sent >= WIDE(lanes, lane, LANE_COUNTER_END));
        for (unsigned found = true_lanes(eventful); found; found &= found - 1)
            index_push(&part->attention, lanes->flows[lane + __builtin_ctz(found)]);
    }
    part->ending_step_ps = least_of(ending_step_ps);
    part->delivered_bytes = 0;
    for (int i = 0; i < WIDTH; i++)
        part->delivered_bytes += total[i];
}

/* The time that `bytes` take at `rate`; infinity at rate zero. */
static inline wide time_for(wide bytes, wide rate)
{
    return choose(rate > 0, bytes / rate, (wide){0} + INFINITY);
}

static double calm_ps(const lane_set *lanes, const step_clock *clock)
{
    const double now_ps = (double)clock->now_ps, per_ps = clock->per_step_ps;
    wide least = (wide){0} + INFINITY;
    for (int lane = 0; lane < lanes->count; lane += WIDTH) {
        const wide send_end = wide_min(WIDE(lanes, lane, LANE_POSTED), WIDE(lanes, lane, LANE_COUNTER_END));
        const wide to_send = send_end - WIDE(lanes, lane, LANE_SENT);
        const wide to_deliver = WIDE(lanes, lane, LANE_MESSAGE_END) - WIDE(lanes, lane, LANE_DELIVERED);
        const wide to_mark = WIDE(lanes, lane, LANE_UNTIL_MARK);
        least = wide_min(least, WIDE(lanes, lane, LANE_DUE_PS) - now_ps);
        least = wide_min(least, time_for(to_send, WIDE(lanes, lane, LANE_STEP_SENT) * per_ps));
        least = wide_min(least, time_for(to_deliver, WIDE(lanes, lane, LANE_ARRIVAL_RATE)));
        least = wide_min(least, time_for(to_mark, WIDE(lanes, lane, LANE_MARKED_RATE)));
    }
    return least_of(least);
}

const fluid_kernel KERNEL_NAME = {pace, offer, collect, calm_ps};
