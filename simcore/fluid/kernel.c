/* The senders' and receivers' half of a step, written once over a vector type. The build compiles it twice:
 * for any processor, and with FLUID_KERNEL_AVX2. No result depends on the width: operations are lane by
 * lane, the one sum is exact, and a minimum has no order.
 *
 * It calls nothing: going from AVX2 code into ordinary code in mid-loop doubles the cost of both. */
#include "simcore/fluid/state.h"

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

#define WIDE(engine, lane, name) (*(wide *)&LANE(engine, lane, name))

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
static inline wide window_room(const fluid_engine *engine, int lane)
{
    const wide window_bytes = WIDE(engine, lane, LANE_WINDOW);
    const wide queued = WIDE(engine, lane, LANE_SENT) - WIDE(engine, lane, LANE_DELIVERED);
    const wide round_trip_ps = WIDE(engine, lane, LANE_ROUND_TRIP_PS);
    const wide draining = WIDE(engine, lane, LANE_ARRIVAL_RATE) * engine->step_ps;
    const wide rate = choose(queued > 0, window_bytes - queued + draining, window_bytes) /
                      choose(queued > 0, round_trip_ps + engine->step_ps, round_trip_ps);
    return wide_max(rate * engine->step_ps, (wide){0});
}

static void pace(fluid_engine *engine)
{
    const double step_ps = engine->step_ps, end_ps = (double)engine->now_ps;
    engine->due.count = 0;
    for (int lane = 0; lane < engine->lane_count; lane += WIDTH) {
        WIDE(engine, lane, LANE_STEP_SENT) = WIDE(engine, lane, LANE_RATE) * step_ps;
        for (unsigned due = true_lanes(WIDE(engine, lane, LANE_DUE_PS) <= end_ps); due; due &= due - 1)
            index_push(&engine->due, lane + __builtin_ctz(due));
    }
}

static void offer(fluid_engine *engine)
{
    const double step_ps = engine->step_ps;
    const bool has_window = engine->traffic->setup->has_windows;
    for (int lane = 0; lane < engine->lane_count; lane += WIDTH) {
        wide bytes = wide_min(WIDE(engine, lane, LANE_STEP_SENT), WIDE(engine, lane, LANE_CEILING) * step_ps);
        if (has_window)
            bytes = wide_min(bytes, window_room(engine, lane));
        bytes = (bytes + GRID_ROUNDER) - GRID_ROUNDER;
        bytes = wide_min(bytes, WIDE(engine, lane, LANE_POSTED) - WIDE(engine, lane, LANE_SENT));

        WIDE(engine, lane, LANE_STEP_SENT) = bytes;
        for (int i = 0; i < WIDTH; i++)
            engine->cells[lane + i] = (parcel){bytes[i], 0};
    }
}

static void collect(fluid_engine *engine)
{
    const parcel *cells = engine->cells + (size_t)(engine->segment_count - 1) * (size_t)engine->lane_capacity;
    const double per_ps = engine->per_step_ps;
    const double now_ps = (double)engine->now_ps;
    const double base_step_ps = (double)engine->base_step_ps;
    wide total = {0};
    wide ending_step_ps = (wide){0} + INFINITY;
    engine->attention.count = 0;
    for (int lane = 0; lane < engine->lane_count; lane += WIDTH) {
        wide bytes = {0}, marked = {0};
#pragma GCC unroll 4
        for (int i = 0; i < WIDTH; i++) {
            bytes[i] = cells[lane + i][BYTES];
            marked[i] = cells[lane + i][MARKED];
        }
        total += bytes;
        const wide sent = WIDE(engine, lane, LANE_SENT) += WIDE(engine, lane, LANE_STEP_SENT);
        const wide delivered = WIDE(engine, lane, LANE_DELIVERED) += bytes;
        const wide until_mark = WIDE(engine, lane, LANE_UNTIL_MARK) -= marked;
        WIDE(engine, lane, LANE_EARLIER_RATE) = WIDE(engine, lane, LANE_ARRIVAL_RATE);
        WIDE(engine, lane, LANE_ARRIVAL_RATE) = bytes * per_ps;
        WIDE(engine, lane, LANE_EARLIER_MARKED_RATE) = WIDE(engine, lane, LANE_MARKED_RATE);
        WIDE(engine, lane, LANE_MARKED_RATE) = marked * per_ps;

        /* A flow that has only begun to arrive is judged by its sender's rate. A short message also needs its
         * own step when it is about to be all sent, to keep its place in the queues. */
        const wide to_deliver = WIDE(engine, lane, LANE_MESSAGE_END) - delivered;
        const wide rate =
            choose(WIDE(engine, lane, LANE_EARLIER_RATE) > 0, bytes * per_ps, WIDE(engine, lane, LANE_RATE));
        const wide own_step_ps = WIDE(engine, lane, LANE_ENDING_STEP_PS);
        const wide to_send = WIDE(engine, lane, LANE_MESSAGE_END) - sent,
                   soon_ps = base_step_ps - own_step_ps;
        const wide_mask is_sent_soon = (to_send > 0) & (to_send < WIDE(engine, lane, LANE_RATE) * soon_ps) &
                                       (own_step_ps < WIDE(engine, lane, LANE_ROUND_TRIP_PS));
        const wide_mask ends_soon = (is_sent_soon | ((to_deliver > 0) & (to_deliver < rate * soon_ps))) &
                                    (WIDE(engine, lane, LANE_BRIEF_UNTIL_PS) > now_ps);
        ending_step_ps = choose(ends_soon & (own_step_ps < ending_step_ps), own_step_ps, ending_step_ps);
        const wide_mask eventful =
            (until_mark < 0) | (to_deliver <= 0) | (sent >= WIDE(engine, lane, LANE_COUNTER_END));
        for (unsigned found = true_lanes(eventful); found; found &= found - 1)
            index_push(&engine->attention, engine->lane_flows[lane + __builtin_ctz(found)]);
    }
    engine->ending_step_ps = least_of(ending_step_ps);
    engine->step_delivered_bytes = 0;
    for (int i = 0; i < WIDTH; i++)
        engine->step_delivered_bytes += total[i];
}

/* The time that `bytes` take at `rate`; infinity at rate zero. */
static inline wide time_for(wide bytes, wide rate)
{
    return choose(rate > 0, bytes / rate, (wide){0} + INFINITY);
}

static double calm_ps(fluid_engine *engine)
{
    const double now_ps = (double)engine->now_ps, per_ps = engine->per_step_ps;
    wide least = (wide){0} + INFINITY;
    for (int lane = 0; lane < engine->lane_count; lane += WIDTH) {
        const wide send_end = wide_min(WIDE(engine, lane, LANE_POSTED), WIDE(engine, lane, LANE_COUNTER_END));
        const wide to_send = send_end - WIDE(engine, lane, LANE_SENT);
        const wide to_deliver = WIDE(engine, lane, LANE_MESSAGE_END) - WIDE(engine, lane, LANE_DELIVERED);
        const wide to_mark = WIDE(engine, lane, LANE_UNTIL_MARK);
        least = wide_min(least, WIDE(engine, lane, LANE_DUE_PS) - now_ps);
        least = wide_min(least, time_for(to_send, WIDE(engine, lane, LANE_STEP_SENT) * per_ps));
        least = wide_min(least, time_for(to_deliver, WIDE(engine, lane, LANE_ARRIVAL_RATE)));
        least = wide_min(least, time_for(to_mark, WIDE(engine, lane, LANE_MARKED_RATE)));
    }
    return least_of(least);
}

const fluid_kernel KERNEL_NAME = {pace, offer, collect, calm_ps};
